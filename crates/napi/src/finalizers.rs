//! What addons want called when a value has gone. Each finalizer runs once: after its value, or else at the shutdown.

use crate::abi::Data;
use crate::env::{Env, EnvPointer};
use glowplug::{Context, Result, Value};
use std::cell::RefCell;

/// `napi_finalize`, of the data and a hint.
pub(crate) type Finalize = extern "C" fn(EnvPointer, Data, Data);

pub(crate) struct Finalizer {
    pub(crate) env: &'static Env,
    pub(crate) function: Finalize,
    pub(crate) data: Data,
    pub(crate) hint: Data,
}

impl Finalizer {
    pub(crate) fn run<'s>(self, cx: &mut Context<'s>) -> Result<'s, ()> {
        self.env.call_addon(cx, || (self.function)(self.env.pointer(), self.data, self.hint))
    }

    /// Gives the number by which it is run or cancelled.
    pub(crate) fn register(self) -> usize {
        let (addons, serial) = (self.env.addons, self.env.addons.new_id());
        let Table { rows, free, .. } = &mut *addons.finalizers.0.borrow_mut();
        let id = free.pop().unwrap_or_else(|| {
            rows.push(None);
            rows.len() - 1
        });
        rows[id % NEXT_USE] = Some(Row { id, serial, finalizer: self });
        id
    }

    /// Registers it to run when the object has been collected.
    pub(crate) fn attach<'s>(self, cx: &mut Context<'s>, object: Value<'s>) -> Result<'s, usize> {
        let (addons, env, id) = (self.env.addons, self.env.pointer(), self.register());
        // After a failure the data is still the addon's to free.
        cx.on_collected(object, move |cx| env.finalize(cx, id))
            .map(|()| id)
            .inspect_err(|_| _ = addons.finalizers.take(id))
    }
}

impl EnvPointer {
    fn finalize<'s>(self, cx: &mut Context<'s>, id: usize) -> Result<'s, ()> {
        self.0.map_or(Ok(()), |env| env.addons.finalizers.run(cx, id))
    }
}

/// A finalizer's number is its row's, plus this for each earlier use of the row. So a stale number finds nothing.
const NEXT_USE: usize = 1 << 32;

struct Row {
    id: usize,
    /// A newer finalizer has a higher one.
    serial: usize,
    finalizer: Finalizer,
}

#[derive(Default)]
struct Table {
    rows: Vec<Option<Row>>,
    /// The next number of each empty row.
    free: Vec<usize>,
    /// During the shutdown: the serials and numbers of those to run, the newest last.
    ending: Vec<(usize, usize)>,
}

#[derive(Default)]
pub(crate) struct Finalizers(RefCell<Table>);

impl Finalizers {
    /// `None` if it has already run, or been taken.
    pub(crate) fn take(&self, id: usize) -> Option<Finalizer> {
        let Table { rows, free, .. } = &mut *self.0.borrow_mut();
        let row = rows.get_mut(id % NEXT_USE)?.take_if(|row| row.id == id)?;
        free.extend(id.checked_add(NEXT_USE));
        Some(row.finalizer)
    }

    pub(crate) fn run<'s>(&self, cx: &mut Context<'s>, id: usize) -> Result<'s, ()> {
        self.take(id).map_or(Ok(()), |finalizer| finalizer.run(cx))
    }

    /// The shutdown starts with the newest, since what was made later may depend on what was made before.
    pub(crate) fn take_newest(&self) -> Option<Finalizer> {
        std::iter::from_fn(|| self.next_to_end()).find_map(|id| self.take(id))
    }

    fn next_to_end(&self) -> Option<usize> {
        let Table { rows, ending, .. } = &mut *self.0.borrow_mut();
        if ending.is_empty() {
            ending.extend(rows.iter().flatten().map(|row| (row.serial, row.id)));
            ending.sort_unstable();
        }
        ending.pop().map(|(_, id)| id)
    }
}
