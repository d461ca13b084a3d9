//! Functions. Closures, natives, bound functions and proxies all have code and a scope, so calling is one path.

use crate::Vm;
use crate::code::Code;
use crate::execution::{Call, Completion, Native, Scope, Thunk};
use crate::memory::cell::header;
use crate::memory::{Cell, Holds, Kind, List, Values};
use crate::object::{Attributes, OBJECT_SIZE, Object, Shape};
use crate::realm::{Intrinsic, Realm};
use crate::value::{JsString, Value, name};
use glowplug_bytecode::FunctionKind;

pub(crate) static NATIVES: [Native; 3] = [
    Native::method("", 0, |_, _| Ok(Value::UNDEFINED)),
    Native::method("", 0, call_bound).with_thunk(Thunk::BoundFunction),
    Native::method("", 0, refuse_restricted_property),
];
pub(crate) static EMPTY_FUNCTION: &Native = &NATIVES[0];
pub(crate) static THROW_TYPE_ERROR: &Native = &NATIVES[2];

/// What a function has in the place of internal slots.
pub mod function_field {
    pub const CODE: u16 = 16;
    pub const SCOPE: u16 = 20;
    /// The shape of the objects made with it as `new.target`, or of its generators, once that is known.
    pub const INSTANCE_SHAPE: u16 = 24;
    /// Two 16-bit numbers that go with that shape: the objects' size class, and that class's size.
    pub const INSTANCE_CLASS: u16 = 28;
    pub const INSTANCE_SIZE: u16 = 30;
    pub const SIZE: u32 = 32;

    /// What a bound function has captured. The arguments are a `Values` cell.
    pub const BOUND_TARGET: u32 = 0;
    pub const BOUND_THIS: u32 = 1;
    pub const BOUND_ARGUMENTS: u32 = 2;
    /// Its `length` and `name` are made from these when they are first needed.
    pub(super) const BOUND_LENGTH: u32 = 3;
    pub(super) const BOUND_TARGET_NAME: u32 = 4;
}
use function_field::*;

/// An object of a kind that has code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Function(pub(crate) u32);

impl Cell for Function {
    type Layout = <Object as Cell>::Layout;

    #[inline(always)]
    fn at(offset: u32) -> Function {
        Function(offset)
    }

    #[inline(always)]
    fn offset(self) -> u32 {
        self.0
    }

    fn fields(mut visit: impl FnMut(u32, Holds)) {
        [CODE, SCOPE, INSTANCE_SHAPE].into_iter().for_each(|field| visit(field.into(), Holds::Reference));
    }
}

impl Function {
    #[inline(always)]
    pub(crate) fn allocate(
        vm: &mut Vm,
        shape: Shape,
        kind: Kind,
        flags: u16,
        code: Code,
        scope: Option<Scope>,
    ) -> Function {
        debug_assert!(shape.instance_size(vm) == SIZE && SIZE == OBJECT_SIZE + 16);
        let cell = vm.allocate(SIZE, header(shape.0, kind, flags));
        vm.heap.region.write_at(cell, 8, 0u64);
        vm.heap.region.write_at(cell, CODE, u64::from(code.0) | u64::from(scope.map_or(0, Cell::offset)) << 32);
        vm.heap.region.write_at(cell, INSTANCE_SHAPE, 0u64);
        Function(cell)
    }

    #[inline]
    pub fn closure(vm: &mut Vm, code: Code, scope: Option<Scope>) -> Function {
        if !code.has(vm, Code::MANY_CLOSURES) {
            code.note_closure(vm, scope);
        }
        Function::allocate(vm, code.closure_shape(vm), Kind::Function, code.closure_flags(vm), code, scope)
    }

    /// A native function of the current realm. It reads `captured` back with [`Function::captured`].
    pub fn native(vm: &mut Vm, native: &'static Native, captured: &[Value]) -> Function {
        let scope = (!captured.is_empty()).then(|| Scope::of(vm, captured));
        let code = vm.native_code(native);
        Function::closure(vm, code, scope)
    }

    /// <https://tc39.es/ecma262/#sec-boundfunctioncreate>. `describe` gives its `length`, and the target's name.
    #[inline]
    pub fn bound(
        vm: &mut Vm,
        target: Object,
        this: Value,
        arguments: &[Value],
        describe: impl FnOnce(&mut Vm) -> Completion<(Value, JsString)>,
    ) -> Completion<Function> {
        let prototype = target.get_prototype_of(vm)?;
        let (length, target_name) = describe(vm)?;
        let mut shape = vm.realm().bound_function_shape(vm);
        if shape.prototype(vm) != prototype {
            shape = Shape::lazy_root(vm, prototype, Kind::BoundFunction)?;
        }
        let mut values = Values::EMPTY;
        if !arguments.is_empty() {
            values = Values::filled(vm, arguments.len() as u32, Value::UNDEFINED)?;
            (0..).zip(arguments).for_each(|(index, &value)| values.set(vm, index, value));
        }
        let scope = Scope::of(vm, &[target.into(), this, Value::cell(values), length, target_name.into()]);
        let (code, flags) = (vm.native_code(&NATIVES[1]), target.flags(vm) & (Object::CALLABLE | Object::CONSTRUCTOR));
        Ok(Function::allocate(vm, shape, Kind::BoundFunction, flags, code, Some(scope)))
    }

    /// A bound function's target, `this` and arguments.
    pub fn bound_parts(self, vm: &Vm) -> (Object, Value, Values) {
        let [target, this, arguments] =
            [BOUND_TARGET, BOUND_THIS, BOUND_ARGUMENTS].map(|index| self.captured(vm, index));
        (target.assume(), this, arguments.assume())
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    #[inline(always)]
    pub fn code(self, vm: &Vm) -> Code {
        Code(vm.heap.region.read_at(self.0, CODE as i16))
    }

    #[inline(always)]
    pub fn scope(self, vm: &Vm) -> Option<Scope> {
        Some(self.known_scope(vm)).filter(|scope| scope.0 != 0)
    }

    /// For a function that is known to have a scope.
    #[inline(always)]
    pub(crate) fn known_scope(self, vm: &Vm) -> Scope {
        Scope(vm.heap.region.read_at(self.0, SCOPE as i16))
    }

    #[inline]
    pub fn captured(self, vm: &Vm, index: u32) -> Value {
        self.known_scope(vm).get(vm, index)
    }

    #[inline]
    pub fn set_captured(self, vm: &mut Vm, index: u32, value: Value) {
        self.known_scope(vm).set(vm, index, value);
    }

    #[inline(always)]
    pub fn instance_shape(self, vm: &Vm) -> Option<Shape> {
        Some(Shape(vm.heap.region.read_at(self.0, INSTANCE_SHAPE as i16))).filter(|shape| shape.0 != 0)
    }

    /// The shape of the objects that calling a generator function gives.
    #[inline]
    pub(crate) fn generator_shape(self, vm: &mut Vm, kind: Kind, fallback: Intrinsic) -> Completion<Shape> {
        if let Some(known) = self.instance_shape(vm) {
            return Ok(known);
        }
        let prototype = self.object().prototype_from_constructor(vm, fallback)?;
        let shape = Shape::root(vm, Some(prototype), kind, 0)?;
        self.object().remember_instance_shape(vm, shape).map(|()| shape)
    }

    pub(crate) fn set_instance_shape(self, vm: &mut Vm, shape: Option<Shape>) {
        vm.heap.region.write_at(self.0, INSTANCE_SHAPE, shape.map_or(0, Cell::offset));
        let class = glowplug_heap::class_of(shape.map_or(0, |shape| shape.instance_size(vm)));
        vm.heap.region.write_at(self.0, INSTANCE_CLASS, class as u16);
        vm.heap.region.write_at(self.0, INSTANCE_SIZE, glowplug_heap::class_size(class) as u16);
        vm.heap.barrier(self.0);
    }
}

impl Object {
    /// The function, if this is a closure or a native one.
    #[inline]
    pub fn as_function(self, vm: &Vm) -> Option<Function> {
        self.is(vm, Kind::Function).then_some(Function(self.0))
    }

    /// The `this` of a base constructor, for which this object is `new.target`.
    #[inline]
    pub(crate) fn new_instance(self, vm: &mut Vm) -> Completion<Object> {
        let shape = Function(self.0).instance_shape(vm).map_or_else(|| self.find_instance_shape(vm), Ok)?;
        Ok(Object::allocate(vm, shape, Kind::Ordinary, 0))
    }

    #[inline(never)]
    fn find_instance_shape(self, vm: &mut Vm) -> Completion<Shape> {
        let prototype = self.prototype_from_constructor(vm, Intrinsic::ObjectPrototype)?;
        let shape = Shape::learning_root(vm, Some(prototype))?;
        shape.note_construction(vm);
        if shape.countdown(vm) == 0 {
            self.remember_instance_shape(vm, shape)?;
        }
        Ok(shape)
    }

    /// A function's `prototype` cannot be reconfigured, and each write to it forgets the shape.
    fn remember_instance_shape(self, vm: &mut Vm, shape: Shape) -> Completion<()> {
        let is_fixed = |vm: &Vm, slot: crate::object::Slot| {
            !slot.attributes.configurable() && self.slot(vm, slot.index).as_object() == shape.prototype(vm)
        };
        if let Some(function) = self.as_function(vm)
            && self.lookup(vm, name::prototype)?.is_some_and(|slot| is_fixed(vm, slot))
        {
            function.set_instance_shape(vm, Some(shape));
        }
        Ok(())
    }

    /// Gives a function the `length`, `name` and `prototype` that it has so far only seemed to have. Fills a lazy namespace.
    #[inline(always)]
    pub fn materialize(self, vm: &mut Vm) -> Completion<()> {
        if self.shape(vm).has(vm, Shape::LAZY) { self.make_lazy_properties(vm) } else { Ok(()) }
    }

    #[inline(never)]
    fn make_lazy_properties(self, vm: &mut Vm) -> Completion<()> {
        if self.is(vm, Kind::Lazy) {
            return self.fill(vm);
        }
        let (function, kind) = (Function(self.0), self.kind(vm));
        let code = function.code(vm);
        let realm = code.realm(vm);
        let inheriting = |vm: &mut Vm, parent| Object::create(vm, Kind::Ordinary, Some(realm.intrinsic(vm, parent)));
        let prototype = match code.function_kind(vm) {
            FunctionKind::Normal => {
                let prototype = Object::with_shape(vm, realm.prototype_shape(vm));
                prototype.set_slot(vm, 0, self.into());
                Some(prototype)
            }
            FunctionKind::Generator => Some(inheriting(vm, Intrinsic::GeneratorPrototype)?),
            FunctionKind::AsyncGenerator => Some(inheriting(vm, Intrinsic::AsyncGeneratorPrototype)?),
            _ => None,
        };
        let mut shape = Shape::root(vm, self.shape(vm).prototype(vm), kind, 0)?;
        shape = shape.with_property(vm, name::length, Attributes::CONFIGURABLE)?;
        shape = shape.with_property(vm, name::name, Attributes::CONFIGURABLE)?;
        if prototype.is_some() {
            shape = shape.with_property(vm, name::prototype, Attributes::WRITABLE)?;
        }
        let (length, function_name) = if kind == Kind::BoundFunction {
            let target_name = function.captured(vm, BOUND_TARGET_NAME).assume();
            (function.captured(vm, BOUND_LENGTH), name::bound_prefix.atom().concat(vm, target_name)?)
        } else {
            (code.length(vm).into(), code.function_name(vm))
        };
        let values = [length, function_name.into(), prototype.map_or(Value::UNDEFINED, Value::from)];
        let slots = Values::of(vm, values);
        self.set_slots(vm, Some(slots));
        self.set_shape(vm, shape);
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>
    pub fn function_realm(self, vm: &mut Vm) -> Completion<Realm> {
        let mut object = self;
        loop {
            object = match object.kind(vm) {
                Kind::Function => return Ok(Function(object.0).code(vm).realm(vm)),
                Kind::BoundFunction => Function(object.0).captured(vm, BOUND_TARGET).assume(),
                Kind::Proxy => object.live_proxy_parts(vm, "GetFunctionRealm")?.0,
                _ => return Ok(vm.realm()),
            };
        }
    }
}

/// <https://tc39.es/ecma262/#sec-bound-function-exotic-objects>
fn call_bound(vm: &mut Vm, call: Call) -> Completion {
    let bound = call.callee();
    let (target, leading): (Object, Values) =
        (bound.captured(vm, BOUND_TARGET).assume(), bound.captured(vm, BOUND_ARGUMENTS).assume());
    let this = match call.new_target() {
        Some(new_target) => (if new_target == bound.object() { target } else { new_target }).into(),
        None if leading == Values::EMPTY => return target.call(vm, bound.captured(vm, BOUND_THIS), call.args()),
        None => bound.captured(vm, BOUND_THIS),
    };
    let mut arguments = List::with_capacity(vm, leading.len(vm) + call.args().len() as u32)?;
    (0..leading.len(vm)).try_for_each(|index| arguments.push(vm, leading.get(vm, index)))?;
    call.args().iter().try_for_each(|&argument| arguments.push(vm, argument))?;
    target.call_with_list(vm, this, &arguments, call.new_target().is_some())
}

/// <https://tc39.es/ecma262/#sec-%throwtypeerror%>. Old code reads a sloppy function's `caller` and `arguments`, and
/// takes `undefined` to mean that the engine has no such extension.
fn refuse_restricted_property(vm: &mut Vm, call: Call) -> Completion {
    let code = call.this().as_object().and_then(|receiver| receiver.as_function(vm)).map(|function| function.code(vm));
    if code.is_some_and(|code| code.function_kind(vm) == FunctionKind::Normal && !code.has(vm, Code::STRICT)) {
        return Ok(Value::UNDEFINED);
    }
    Err(vm.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments \
         objects for calls to them",
    ))
}
