//! Work for later: promise jobs, and slow work that the host runs on another thread.

use glowplug::{Context, IntoValue, Result, Value};

glowplug::bindings! {
    pub(super) static TABLE = {
        "enqueueJob" => |cx, function: Value| cx.enqueue_job(function)?,
    };
}

/// What a binding gives in the place of its result, for the host's `runWork`.
pub struct Work(Box<dyn FnOnce() -> Outcome + Send>);

/// Becomes a value back on the runtime's thread.
pub struct Outcome(Box<dyn for<'s> FnOnce(&mut Context<'s>) -> Result<'s> + Send>);

impl Work {
    pub(crate) fn new<T: for<'s> IntoValue<'s> + Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Work {
        Work(Box::new(|| {
            let found = work();
            Outcome(Box::new(|cx| cx.to_value(found)))
        }))
    }

    pub fn run(self) -> Outcome {
        self.0()
    }
}

impl<'s> IntoValue<'s> for Work {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.wrap("cryptographic work that has not started", Some(self))
    }
}

impl<'s> glowplug::FromValue<'s> for Work {
    fn from_value(cx: &mut Context<'s>, holder: Value<'s>) -> Result<'s, Work> {
        cx.with_wrapped(holder, |cx, work: &mut Option<Work>| {
            work.take().ok_or_else(|| cx.type_error("It has been run"))
        })
    }
}

impl<'s> IntoValue<'s> for Outcome {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        self.0(cx)
    }
}
