//! The stacks from which the running job or callback was scheduled, and the one before that, and so on.
//!
//! They travel with the async context, which is already passed from whatever schedules work to that work. While they are being
//! tracked, what is passed is a *parcel* of the two, and it is unwrapped when the work starts.

use crate::Vm;
use crate::code::Code;
use crate::execution::Completion;
use crate::memory::{Kind, List, Values};
use crate::object::Object;
use crate::realm::Promise;
use crate::value::{JsString, Value, symbol};

const MOST_FRAMES: usize = 64;

#[derive(Default)]
pub(crate) struct AsyncStacks {
    /// How many stacks are wanted. Zero while none is being tracked.
    pub(crate) depth: u32,
    /// There may be parcels about.
    pub(crate) has_been_on: bool,
}

/// One stack of a chain: its description, its frames, the link before it, and how many links there are from it on. The frames
/// are each one's code and then its position in the bytecode.
#[derive(Clone, Copy)]
struct AsyncLink(Values);

impl AsyncLink {
    fn new(vm: &mut Vm, description: JsString, frames: Values, earlier: Option<AsyncLink>) -> AsyncLink {
        let length = earlier.map_or(0, |earlier| earlier.length(vm)) + 1;
        let earlier = earlier.map_or(Value::UNDEFINED, |earlier| Value::cell(earlier.0));
        AsyncLink(Values::of(vm, [description.into(), Value::cell(frames), earlier, length.into()]))
    }

    fn description(self, vm: &Vm) -> JsString {
        self.0.get(vm, 0).assume()
    }

    fn frames(self, vm: &Vm) -> Values {
        self.0.get(vm, 1).assume()
    }

    fn earlier(self, vm: &Vm) -> Option<AsyncLink> {
        self.0.get(vm, 2).as_cell().map(AsyncLink)
    }

    fn length(self, vm: &Vm) -> u32 {
        self.0.get(vm, 3).payload()
    }

    fn chain(self, vm: &Vm) -> impl Iterator<Item = AsyncLink> {
        std::iter::successors(Some(self), |link| link.earlier(vm))
    }

    /// Keeps a chain of callbacks that never ends from keeping all of its past.
    fn shortened(self, vm: &mut Vm, depth: u32) -> Option<AsyncLink> {
        if self.length(vm) < depth.saturating_mul(2) {
            return Some(self);
        }
        let kept: Vec<AsyncLink> = self.chain(vm).take(depth as usize).collect();
        let copy = |earlier, link: &AsyncLink| Some(AsyncLink::new(vm, link.description(vm), link.frames(vm), earlier));
        kept.iter().rev().fold(None, copy)
    }
}

pub struct AsyncStack {
    pub description: String,
    /// Each with its position in the source.
    pub frames: Vec<(Code, u32)>,
}

impl Vm {
    /// Zero stops it.
    pub fn track_async_stacks(&mut self, depth: u32) {
        self.async_stacks.depth = depth;
        self.async_stacks.has_been_on |= depth > 0;
        self.roots.set_async_stack(self, None);
    }

    /// The latest first.
    pub fn async_stacks(&self) -> Vec<AsyncStack> {
        let read = |link: AsyncLink| {
            let frames = link.frames(self);
            let frame = |index: u32| {
                let code: Code = frames.get(self, index).assume();
                (code, code.source_position(self, frames.get(self, index + 1).payload()).position)
            };
            let frames = (0..frames.len(self)).step_by(2).map(frame).collect();
            AsyncStack { description: link.description(self).to_rust(self), frames }
        };
        let links = self.roots.async_stack(self).into_iter().flat_map(|link| AsyncLink(link).chain(self));
        links.take(self.async_stacks.depth as usize).map(read).collect()
    }

    /// What to keep with work that is being scheduled, for [`Vm::enter_context`].
    #[inline(always)]
    pub fn context_to_pass(&mut self, description: &str, skips_frame: bool) -> Value {
        if self.async_stacks.depth == 0 {
            return self.roots.async_context(self);
        }
        // With no room for it, the stack is lost.
        self.wrap_context(description, skips_frame).unwrap_or_else(|_| {
            self.take_exception();
            self.roots.async_context(self)
        })
    }

    #[cold]
    fn wrap_context(&mut self, description: &str, skips_frame: bool) -> Completion {
        let running = self.all_frames_from(self.frame, self.pc).zip(self.frames_of_job()).map(|(place, _)| place);
        let in_program = |(frame, pc): (crate::execution::Frame, u32)| {
            let code = Some(frame.callee().code(self)).filter(|code| code.is_debuggable(self))?;
            Some([Value::cell(code), code.position_of(self, pc)?.into()])
        };
        let places: Vec<[Value; 2]> =
            running.skip(skips_frame.into()).filter_map(in_program).take(MOST_FRAMES).collect();
        let mut link = self.roots.async_stack(self).map(AsyncLink);
        if !places.is_empty() {
            let mut frames = List::new();
            places.into_iter().flatten().try_for_each(|value| frames.push(self, value))?;
            let (frames, description) = (frames.into_values(self)?, JsString::new(self, description));
            let earlier = link.and_then(|link| link.shortened(self, self.async_stacks.depth));
            link = Some(AsyncLink::new(self, description, frames, earlier));
        }
        let Some(link) = link else { return Ok(self.roots.async_context(self)) };
        let parcel = Object::create(self, Kind::Ordinary, None)?;
        let contents = Values::of(self, [self.roots.async_context(self), Value::cell(link.0)]);
        parcel.set_private(self, symbol::async_parcel, Value::cell(contents)).map(|()| parcel.into())
    }

    /// For the start of work that was scheduled. It takes what `context_to_pass` gave, or a plain context.
    #[inline(always)]
    pub fn enter_context(&mut self, passed: Value) {
        let context = if self.async_stacks.has_been_on { self.unwrap_context(passed) } else { passed };
        self.roots.set_async_context(self, context);
    }

    #[cold]
    fn unwrap_context(&mut self, passed: Value) -> Value {
        let parcel =
            passed.as_kind(self, Kind::Ordinary).and_then(|parcel| parcel.get_private(self, symbol::async_parcel));
        let contents = parcel.and_then(Value::as_cell::<Values>);
        let link = contents.filter(|_| self.async_stacks.depth > 0).map(|contents| contents.get(self, 1).assume());
        self.roots.set_async_stack(self, link);
        contents.map_or(passed, |contents| contents.get(self, 0))
    }

    /// Runs a job that may have a parcel for its context, and that settles `promise`.
    #[cold]
    pub(crate) fn in_debugged_job<T>(
        &mut self,
        passed: Value,
        promise: Option<Promise>,
        job: impl FnOnce(&mut Vm) -> T,
    ) -> T {
        let swap_promise = |vm: &mut Vm, promise| {
            vm.debugger.as_mut().and_then(|debugger| std::mem::replace(&mut debugger.exceptions.job_promise, promise))
        };
        let (outer_stack, outer_promise) = (self.roots.async_stack(self), swap_promise(self, promise));
        self.enter_context(passed);
        let outcome = job(self);
        self.roots.set_async_stack(self, outer_stack);
        swap_promise(self, outer_promise);
        outcome
    }
}
