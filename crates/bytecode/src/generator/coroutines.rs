//! `await`, `yield`, and the iteration that they need spelled out.

use super::control::Exit;
use super::{Generator, HINT};
use crate::emitter::Label;
use crate::{Reg, Resumption, Runtime, Suspension, op};
use glowplug_syntax::{Name, NodeId};

impl Generator<'_> {
    /// Gives two new registers: the value sent, and how.
    fn suspend(&mut self, src: Reg, reason: Suspension) -> Reg {
        let received = self.code.allocate_many(2);
        self.code.emit(op::Suspend { coroutine: self.function.coroutine, src, received, live: received.0, reason });
        received
    }

    fn branch_on_resumption(&mut self, received: Reg, how: Resumption, expect: bool, label: Label) {
        self.code.branch(label, |target| op::JumpIfStrictEqInt {
            lhs: received.plus(1),
            rhs: how as i32,
            expect,
            target,
        });
    }

    pub(super) fn await_value(&mut self, dst: Reg, src: Reg) {
        let (top, fulfilled) = (self.code.top(), self.code.label());
        // The newest temporary can receive the value itself.
        if dst.plus(1) == top && self.code.variable_in(dst).is_none() {
            self.code.release(dst);
        }
        let received = self.suspend(src, Suspension::Await);
        self.branch_on_resumption(received, Resumption::Next, true, fulfilled);
        self.note_rethrow();
        self.code.emit(op::Throw { src: received });
        self.code.bind(fulfilled);
        self.code.copy(dst, received);
        self.code.release(top);
    }

    /// Suspends a generator, and acts on `throw` and `return`. Gives a new register with the value sent by `next`.
    fn pause(&mut self, src: Reg, reason: Suspension) -> Reg {
        let (received, resumed, returns) = (self.suspend(src, reason), self.code.label(), self.code.label());
        self.branch_on_resumption(received, Resumption::Next, true, resumed);
        self.branch_on_resumption(received, Resumption::Return, true, returns);
        self.code.emit(op::Throw { src: received });
        self.code.bind(returns);
        self.await_if_async(received);
        self.leave(Exit::Return, received);
        self.code.bind(resumed);
        received
    }

    fn await_if_async(&mut self, value: Reg) {
        if self.function.is_async {
            self.await_value(value, value);
        }
    }

    pub(super) fn start_generator(&mut self) {
        let coroutine = self.code.allocate();
        self.function.coroutine = coroutine;
        self.code.emit(op::CreateCoroutine { dst: coroutine });
        let received = self.pause(coroutine, Suspension::Start);
        self.code.release(received);
    }

    pub(super) fn yield_value(&mut self, argument: NodeId, at: u32, dst: Reg) {
        let src = if self.function.is_async { self.temporary(argument) } else { self.value(argument) };
        self.code.at(at);
        self.await_if_async(src);
        let received = self.pause(src, Suspension::Yield);
        self.code.copy(dst, received);
    }

    /// Gets an iterator and its `next`: an async one in an async function.
    pub(super) fn open_iterator(&mut self, iterator: Reg, next: Reg, src: Reg) {
        let function = if self.function.is_async { Runtime::GetAsyncIterator } else { Runtime::GetIterator };
        self.runtime(iterator, function, &[src.into()]);
        self.get_named(next, iterator, Name::NEXT);
    }

    /// Calls a method of such an iterator, and checks its result.
    pub(super) fn call_iterator(&mut self, result: Reg, method: Reg, iterator: Reg, arguments: &[Reg]) {
        let is_object = self.code.label();
        self.call_method(result, method, iterator, arguments);
        self.await_if_async(result);
        self.code.branch(is_object, |target| op::JumpIfObject { src: result, expect: true, target });
        self.throw_new(Runtime::NewIteratorResultError, &[result.into()]);
        self.code.bind(is_object);
    }

    pub(super) fn branch_on_done(&mut self, result: Reg, expect: bool, label: Label) {
        let src = self.code.allocate();
        self.get_named(src, result, Name::DONE);
        self.code.branch(label, |target| op::JumpIfTruthy { src, expect, target, hint: HINT });
        self.code.release(src);
    }

    /// Reads a method, and jumps if there is one.
    fn branch_on_method(&mut self, method: Reg, iterator: Reg, name: Name, expect: bool, label: Label) {
        self.get_named(method, iterator, name);
        self.code.branch(label, |target| op::JumpIfNullish { src: method, expect: !expect, target });
    }

    pub(super) fn close_iterator(&mut self, iterator: Reg) {
        let (method, end) = (self.code.allocate(), self.code.label());
        self.branch_on_method(method, iterator, Name::RETURN, false, end);
        self.call_iterator(method, method, iterator, &[]);
        self.code.bind(end);
        self.code.release(method);
    }

    /// `yield*`
    pub(super) fn yield_all(&mut self, argument: NodeId, at: u32, dst: Reg) {
        let (iterator, next, result) = (self.temporary(argument), self.code.allocate(), self.code.allocate());
        self.at_subject(at, argument);
        self.open_iterator(iterator, next, iterator);
        self.code.at(at);
        let received = self.code.allocate_many(2);
        self.code.emit(op::LoadUndefined { dst: received });
        self.code.emit(op::LoadInt { dst: received.plus(1), value: Resumption::Next as i32 });
        let (head, done) = (self.code.loop_head(), self.code.label());
        self.delegate_method(result, iterator, next, received);
        self.call_iterator(result, result, iterator, &[received]);
        self.branch_on_done(result, true, done);
        self.code.release(received);
        if self.function.is_async {
            self.get_named(result, result, Name::VALUE);
            self.suspend(result, Suspension::Yield);
            self.await_returned_value(received);
        } else {
            self.suspend(result, Suspension::YieldResult);
        }
        self.code.repeat(head);
        self.code.bind(done);
        self.get_named(result, result, Name::VALUE);
        let finished = self.code.label();
        self.branch_on_resumption(received, Resumption::Return, false, finished);
        self.leave(Exit::Return, result);
        self.code.bind(finished);
        self.code.copy(dst, result);
    }

    /// Picks the method of the inner iterator that passes on how the generator was resumed.
    fn delegate_method(&mut self, method: Reg, iterator: Reg, next: Reg, received: Reg) {
        let (found, returns) = (self.code.label(), self.code.label());
        self.code.copy(method, next);
        self.branch_on_resumption(received, Resumption::Next, true, found);
        self.branch_on_resumption(received, Resumption::Return, true, returns);
        self.branch_on_method(method, iterator, Name::THROW, true, found);
        self.close_iterator(iterator);
        self.throw_message(Runtime::NewTypeError, "The iterator does not provide a 'throw' method");
        self.code.bind(returns);
        self.branch_on_method(method, iterator, Name::RETURN, true, found);
        self.await_if_async(received);
        self.leave(Exit::Return, received);
        self.code.bind(found);
    }

    /// Awaits the value of an async generator's `return`. A rejection turns it into a `throw`.
    fn await_returned_value(&mut self, received: Reg) {
        let end = self.code.label();
        self.branch_on_resumption(received, Resumption::Return, false, end);
        self.with_handler(
            received,
            |this| this.await_value(received, received),
            |this| this.code.emit(op::LoadInt { dst: received.plus(1), value: Resumption::Throw as i32 }),
        );
        self.code.bind(end);
    }
}
