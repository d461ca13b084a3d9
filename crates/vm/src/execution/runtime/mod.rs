//! The rare operations behind `CallRuntime`. [`Runtime`] documents the arguments of each.

mod async_from_sync;
mod bindings;
mod classes;
mod disposal;
mod errors;
mod eval;
mod globals;
mod literals;

use crate::Vm;
use crate::execution::{Completion, Coroutine, Native, Scope};
use crate::object::Object;
use crate::realm::Intrinsic;
use crate::realm::module::{Module, import_dynamically};
use crate::value::{PropertyKey, Symbol, Value};
pub use async_from_sync::async_from_sync;
pub(crate) use async_from_sync::get_async_iterator;
pub use disposal::{Resources, suppress};
pub use eval::indirect_eval;
use glowplug_bytecode::Runtime;

pub(crate) static NATIVES: &[&[Native]] = &[&async_from_sync::METHODS, &async_from_sync::REACTIONS];

/// The caller is the running function, `vm.frame.callee()`.
pub(crate) fn call(vm: &mut Vm, function: Runtime, arguments: &[Value]) -> Completion {
    let argument = |index: usize| arguments.get(index).copied().unwrap_or(Value::UNDEFINED);
    let (first, second, third) = (argument(0), argument(1), argument(2));
    let flag = |index: usize| argument(index) == Value::TRUE;
    let nothing = |()| Value::UNDEFINED;
    match function {
        Runtime::AsyncResolve => {
            let promise = Coroutine(first.assume()).promise(vm);
            promise.resolve(vm, second).map(|()| promise.0.into())
        }
        Runtime::AsyncReject => {
            let promise = Coroutine(first.assume()).promise(vm);
            promise.reject(vm, second).map(|()| promise.0.into())
        }

        Runtime::NewTypeError => errors::with_message(vm, Intrinsic::TypeErrorPrototype, first.assume()),
        Runtime::NewReferenceError => errors::with_message(vm, Intrinsic::ReferenceErrorPrototype, first.assume()),
        Runtime::NewClassCallError => errors::class_call(vm, first.assume()),
        Runtime::NewConstructorResultError => errors::constructor_result(vm, first),
        Runtime::NewDestructuringError => errors::destructuring(vm, first, second.as_string()),
        Runtime::NewIteratorResultError => errors::iterator_result(vm, first),

        Runtime::DeclareGlobals => globals::declare(vm, first.assume(), flag(1)).map(nothing),
        Runtime::DefineGlobalFunction => globals::define_function(vm, name(first), second, flag(2)).map(nothing),
        Runtime::InitializeGlobal => Ok(globals::initialize(vm, name(first), second)),
        Runtime::StoreBlockFunction => globals::store_block_function(vm, name(first), second).map(nothing),
        Runtime::DeleteGlobal => globals::delete(vm, name(first)).map(Value::from),

        Runtime::ToObject => first.to_object(vm).map(Value::from),
        Runtime::FindInWith => bindings::find_in_with(vm, first.assume(), name(second)),
        Runtime::FindVariable => bindings::find_variable(vm, first.assume(), name(second)),
        Runtime::GetBinding => bindings::get(vm, first.assume(), name(second), flag(2)),
        Runtime::SetBinding => bindings::set(vm, first.assume(), name(second), third, flag(3)).map(nothing),
        Runtime::DeclareVariable => bindings::declare_variable(vm, first.as_object(), name(second)).map(Value::from),
        Runtime::IsEval => {
            Ok((first.is_object() && first.as_object() == vm.realm().try_intrinsic(vm, Intrinsic::Eval)).into())
        }
        Runtime::DirectEval => eval::direct_eval(vm, first.assume(), scope(vm, second), third.assume()),

        Runtime::MapArguments => {
            first.assume::<Object>().map_arguments(vm, second.assume(), third.assume()).map(Value::from)
        }
        Runtime::SetFunctionName => classes::set_function_name(vm, first.assume(), second, third.assume()).map(nothing),

        Runtime::CreateClass => classes::create(vm, first.assume(), second).map(Value::from),
        Runtime::DefineMethod => classes::define_method(vm, first.assume(), second, third).map(nothing),
        Runtime::DefineGetter | Runtime::DefineSetter => {
            let is_getter = function == Runtime::DefineGetter;
            classes::define_accessor(vm, first.assume(), second, third.assume(), is_getter, flag(3)).map(nothing)
        }
        Runtime::NewPrivateName => Ok(Symbol::new(vm, first.as_string(), Symbol::PRIVATE).into()),
        Runtime::NewBrand => Ok(Symbol::new(vm, first.as_string(), Symbol::PRIVATE | Symbol::BRAND).into()),
        Runtime::HasPrivate => classes::has_private(vm, first.assume(), second).map(Value::from),
        Runtime::PrototypeOf => Ok(classes::prototype_of(vm, first.assume())),
        Runtime::GetSuper => classes::get_super(vm, classes::prototype_of(vm, first.assume()), second, third),
        Runtime::GetWithReceiver => classes::get_super(vm, first, second, third),
        Runtime::SetWithReceiver => classes::set_super(vm, first, second, third, argument(3), flag(4)).map(nothing),

        Runtime::SetLiteralPrototype => literals::set_prototype(vm, first.assume(), second).map(nothing),
        Runtime::CloneObject => literals::clone_object(vm, first).map(Value::from),
        Runtime::CopyProperties => literals::copy_properties(vm, first.assume(), second, &arguments[2..]).map(nothing),
        Runtime::TemplateObject => literals::template_object(vm, first.assume()),

        Runtime::GetIterator => async_from_sync::get_iterator(vm, first).map(Value::from),
        Runtime::GetAsyncIterator => get_async_iterator(vm, first).map(Value::from),

        Runtime::NewResources => Ok(disposal::Resources::new(vm).into()),
        Runtime::AddResource => disposal::Resources::from(first).add(vm, second, flag(2)).map(nothing),
        Runtime::DisposeResources => disposal::Resources::from(first).dispose(vm),
        Runtime::SuppressError => disposal::suppress(vm, first, second),

        Runtime::BindModule => first.assume::<Module>().bind(vm, second.assume()).map(nothing),
        Runtime::Import => {
            let script = third.assume::<crate::object::Function>().code(vm).script(vm);
            import_dynamically(vm, first, second, script).map(|promise| promise.0.into())
        }
        Runtime::ImportMeta => first.assume::<Module>().import_meta(vm).map(Value::from),

        Runtime::Debugger => {
            vm.meet_debugger_statement();
            Ok(Value::UNDEFINED)
        }
    }
}

/// The key for an identifier, which as a constant is an atom, and which is never an index.
fn name(atom: Value) -> PropertyKey {
    PropertyKey::from_stored(atom)
}

fn scope(vm: &Vm, scope_or_function: Value) -> Option<Scope> {
    scope_or_function.as_cell().or_else(|| scope_or_function.assume::<crate::object::Function>().scope(vm))
}
