//! Running modules in order, with top-level `await`. <https://tc39.es/ecma262/#sec-moduleevaluation>

use super::link::for_each_module;
use super::{Module, Status};
use crate::Vm;
use crate::execution::{Call, Completion, Native};
use crate::memory::{List, Table};
use crate::object::Function;
use crate::realm::{Intrinsic, Promise};
use crate::value::Value;

pub(super) static NATIVES: [Native; 2] = [
    Native::method("", 0, |vm, call| waiting_module(vm, call).fulfilled(vm).map(|()| Value::UNDEFINED)),
    Native::method("", 1, |vm, call| waiting_module(vm, call).rejected(vm, call.arg(0)).map(|()| Value::UNDEFINED)),
];

fn waiting_module(vm: &Vm, call: Call) -> Module {
    call.callee().captured(vm, 0).assume()
}

/// One depth-first walk, which finds the cycles as it goes.
#[derive(Default)]
struct Walk {
    stack: List,
    count: u32,
}

impl Module {
    /// The module is linked, and no module is being evaluated further up the stack.
    pub fn evaluate(self, vm: &mut Vm) -> Completion<Promise> {
        let module = self.cycle_root(vm).unwrap_or(self);
        if let Some(promise) = module.promise(vm) {
            return Ok(Promise(promise));
        }
        if !matches!(module.status(vm), Status::Linked | Status::EvaluatingAsync | Status::Evaluated) {
            return Err(vm.type_error("A module that is not linked, or is being evaluated, cannot be evaluated"));
        }
        let (promise, mut walk) = (Promise::new(vm), Walk::default());
        module.set_promise(vm, Some(promise.0));
        let fail = |vm: &mut Vm, walk: &mut Walk, error: Value| {
            while let Some(unfinished) = walk.stack.pop(vm) {
                unfinished.assume::<Module>().finish(vm, error);
            }
            promise.reject(vm, error)
        };
        match vm.attempt(|vm| module.visit(vm, &mut walk)) {
            Ok(Ok(())) if module.status(vm) == Status::Evaluated => promise.resolve(vm, Value::UNDEFINED)?,
            Ok(Ok(())) => {}
            Ok(Err(error)) => fail(vm, &mut walk, error)?,
            // Scripts are being terminated. A later one must not take these modules for loaded.
            Err(termination) => {
                let error = vm.new_error(Intrinsic::ErrorPrototype, "The module was stopped before it had finished");
                promise.mark_handled(vm);
                fail(vm, &mut walk, error.map_or(Value::UNDEFINED, Value::from))?;
                return Err(termination);
            }
        }
        Ok(promise)
    }

    /// `error` is the hole for success.
    fn finish(self, vm: &mut Vm, error: Value) {
        self.set_status(vm, Status::Evaluated);
        self.set_error(vm, error);
        self.set_async_order(vm, 0);
        self.set_function(vm, None);
    }

    fn check_error(self, vm: &mut Vm) -> Completion<()> {
        self.error(vm).present().map_or(Ok(()), |error| Err(vm.rethrow(error)))
    }

    fn has_failed(self, vm: &Vm) -> bool {
        !self.error(vm).is_hole()
    }

    /// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
    fn visit(self, vm: &mut Vm, walk: &mut Walk) -> Completion<()> {
        if self.status(vm) != Status::Linked {
            return self.check_error(vm);
        }
        vm.check_stack()?;
        let index = walk.count;
        walk.stack.push(vm, Value::cell(self))?;
        walk.count += 1;
        self.set_status(vm, Status::Evaluating);
        self.set_ancestor_index(vm, index);
        for request in 0..self.request_count(vm) {
            let mut dependency = self.dependency(vm, request);
            dependency.visit(vm, walk)?;
            if dependency.status(vm) == Status::Evaluating {
                self.set_ancestor_index(vm, self.ancestor_index(vm).min(dependency.ancestor_index(vm)));
            } else {
                dependency = dependency.cycle_root(vm).unwrap_or(dependency);
                dependency.check_error(vm)?;
            }
            if dependency.async_order(vm) != 0 {
                self.wait_for(vm, dependency)?;
            }
        }
        if self.pending_dependencies(vm) > 0 || self.has_top_level_await(vm) {
            let order = vm.realm().async_module_count(vm) + 1;
            vm.realm().set_async_module_count(vm, order);
            self.set_async_order(vm, order);
        }
        if self.pending_dependencies(vm) == 0 {
            self.execute(vm)?;
        }
        while self.ancestor_index(vm) == index
            && let Some(member) = walk.stack.pop(vm).map(Value::assume::<Module>)
        {
            member
                .set_status(vm, if member.async_order(vm) == 0 { Status::Evaluated } else { Status::EvaluatingAsync });
            member.set_cycle_root(vm, Some(self));
            if member == self {
                break;
            }
        }
        Ok(())
    }

    fn wait_for(self, vm: &mut Vm, dependency: Module) -> Completion<()> {
        let parents = dependency.async_parents(vm).unwrap_or_else(|| Table::new(vm, 0));
        dependency.set_async_parents(vm, Some(parents));
        if !parents.contains(vm, Value::cell(self)) {
            self.set_pending_dependencies(vm, self.pending_dependencies(vm) + 1);
        }
        parents.set(vm, Value::cell(self), Value::TRUE)
    }

    fn for_each_parent(self, vm: &mut Vm, visit: impl FnMut(&mut Vm, Module) -> Completion<()>) -> Completion<()> {
        self.async_parents(vm).map_or(Ok(()), |parents| for_each_module(vm, parents, visit))
    }

    /// Runs the body. With a top-level `await`, it only starts.
    fn execute(self, vm: &mut Vm) -> Completion<()> {
        let Some(body) = self.function(vm) else { return Ok(()) };
        self.set_function(vm, None);
        let result = body.call(vm, Value::UNDEFINED, &[])?;
        if let Some(promise) = Promise::from_value(vm, result).filter(|_| self.has_top_level_await(vm)) {
            let on_fulfilled = Function::native(vm, &NATIVES[0], &[Value::cell(self)]);
            let on_rejected = Function::native(vm, &NATIVES[1], &[Value::cell(self)]);
            promise.then(vm, on_fulfilled.into(), on_rejected.into(), None);
        }
        Ok(())
    }

    fn succeed(self, vm: &mut Vm) -> Completion<()> {
        self.finish(vm, Value::HOLE);
        self.promise(vm).map_or(Ok(()), |promise| Promise(promise).resolve(vm, Value::UNDEFINED))
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
    fn fulfilled(self, vm: &mut Vm) -> Completion<()> {
        if self.status(vm) == Status::Evaluated {
            return Ok(());
        }
        self.succeed(vm)?;
        // The `async_parents` of this module, which its reaction holds, keep these alive.
        let (mut ready, mut finishing) = (Vec::new(), vec![self]);
        while let Some(module) = finishing.pop() {
            module.for_each_parent(vm, |vm, parent| {
                if parent.has_failed(vm) || parent.cycle_root(vm).is_some_and(|root| root.has_failed(vm)) {
                    return Ok(());
                }
                parent.set_pending_dependencies(vm, parent.pending_dependencies(vm) - 1);
                if parent.pending_dependencies(vm) == 0 {
                    ready.push(parent);
                    finishing.extend((!parent.has_top_level_await(vm)).then_some(parent));
                }
                Ok(())
            })?;
        }
        ready.sort_by_key(|module: &Module| module.async_order(vm));
        for module in ready {
            if module.status(vm) != Status::Evaluated {
                match vm.attempt(|vm| module.execute(vm))? {
                    Ok(()) if module.has_top_level_await(vm) => {}
                    Ok(()) => module.succeed(vm)?,
                    Err(error) => module.rejected(vm, error)?,
                }
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
    fn rejected(self, vm: &mut Vm, error: Value) -> Completion<()> {
        if self.status(vm) == Status::Evaluated {
            return Ok(());
        }
        vm.check_stack()?;
        self.finish(vm, error);
        self.promise(vm).map_or(Ok(()), |promise| Promise(promise).reject(vm, error))?;
        self.for_each_parent(vm, |vm, parent| parent.rejected(vm, error))
    }
}
