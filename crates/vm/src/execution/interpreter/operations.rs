//! What each instruction means, in full, for every tier. These also record the hints.

use super::hint;
use crate::Vm;
use crate::buffer::View;
use crate::code::Code;
use crate::execution::frame::Pc;
use crate::execution::ic::{Site, Store};
use crate::execution::{Completion, Coroutine, Frame, Scope, Throw, ic};
use crate::memory::{Cell, Kind};
use crate::object::{Function, IteratorRecord, Object, Shape, for_in};
use crate::pattern::Pattern;
use crate::value::{Arithmetic, JsString, PropertyKey, Symbol, Value, name};
use glowplug_bytecode::{Const, Opcode, Reg, Relation, op};
use std::cmp::Ordering;

pub(super) type Operation = extern "C" fn(&mut Vm, Frame, u32) -> Value;

macro_rules! operations {
    (|$vm:ident, $frame:ident, $op:ident| $($name:ident => $body:expr,)*) => {
        $(
            #[allow(non_snake_case, unused_variables)]
            #[inline(never)]
            pub(super) extern "C" fn $name($vm: &mut Vm, $frame: Frame, pc: u32) -> Value {
                ($vm.frame, $vm.pc) = ($frame, pc);
                let $op: op::$name = Pc::at($vm, pc).read();
                #[allow(unused_mut)]
                let mut body = || -> Completion<_> { $body };
                body().map_or(Value::EXCEPTION, Outcome::into_value)
            }
        )*

        pub(super) const ALL: &[(Opcode, Operation)] = &[$((Opcode::$name, $name),)*];
    };
}

trait Outcome {
    fn into_value(self) -> Value;
}

macro_rules! outcomes {
    ($($type:ty => $convert:expr,)*) => {$(
        impl Outcome for $type {
            #[inline(always)]
            fn into_value(self) -> Value {
                $convert(self)
            }
        }
    )*};
}

outcomes! {
    Value => Value::from,
    bool => Value::from,
    Object => Value::from,
    JsString => Value::from,
    Scope => Value::cell,
    () => |()| Value::UNDEFINED,
    Option<Value> => |value: Option<Value>| value.unwrap_or(Value::HOLE),
}

operations! { |vm, frame, op|
    LoadConstant => Ok(vm.constant_at(op.constant.0)),
    CoerceThis => {
        let this = frame.get(Reg::THIS);
        if this.is_nullish() { Ok(vm.realm().global(vm)) } else { this.to_object(vm) }
    },
    CheckInitialized => Err::<(), _>(vm.uninitialized(JsString(op.name.0))),
    LoadOuterChecked => Err::<(), _>(vm.uninitialized(JsString(op.name.0))),
    CreateScope => Scope::new(vm, scope(vm, frame, op.parent), op.size, op.defined),
    CloneScope => frame.get(op.scope).assume::<Scope>().copy(vm),
    LoadGlobal => {
        let site = Site(op.site.0).used(vm);
        vm.load_global(site, key(op.name), op.in_typeof)
    },
    StoreGlobal => vm.store_global(Site(op.site.0), key(op.name), frame.get(op.src), op.strict),

    Add => arithmetic(vm, Arithmetic::Add, frame.get(op.lhs), frame.get(op.rhs)),
    Sub => arithmetic(vm, Arithmetic::Sub, frame.get(op.lhs), frame.get(op.rhs)),
    Mul => arithmetic(vm, Arithmetic::Mul, frame.get(op.lhs), frame.get(op.rhs)),
    Div => arithmetic(vm, Arithmetic::Div, frame.get(op.lhs), frame.get(op.rhs)),
    Rem => arithmetic(vm, Arithmetic::Rem, frame.get(op.lhs), frame.get(op.rhs)),
    Pow => arithmetic(vm, Arithmetic::Pow, frame.get(op.lhs), frame.get(op.rhs)),
    BitAnd => arithmetic(vm, Arithmetic::BitAnd, frame.get(op.lhs), frame.get(op.rhs)),
    BitOr => arithmetic(vm, Arithmetic::BitOr, frame.get(op.lhs), frame.get(op.rhs)),
    BitXor => arithmetic(vm, Arithmetic::BitXor, frame.get(op.lhs), frame.get(op.rhs)),
    Shl => arithmetic(vm, Arithmetic::Shl, frame.get(op.lhs), frame.get(op.rhs)),
    Sar => arithmetic(vm, Arithmetic::Sar, frame.get(op.lhs), frame.get(op.rhs)),
    Shr => arithmetic(vm, Arithmetic::Shr, frame.get(op.lhs), frame.get(op.rhs)),
    AddInt => arithmetic(vm, Arithmetic::Add, frame.get(op.lhs), Value::int(op.rhs)),
    SubInt => arithmetic(vm, Arithmetic::Sub, frame.get(op.lhs), Value::int(op.rhs)),
    BitAndInt => arithmetic(vm, Arithmetic::BitAnd, frame.get(op.lhs), Value::int(op.rhs)),
    BitOrInt => arithmetic(vm, Arithmetic::BitOr, frame.get(op.lhs), Value::int(op.rhs)),
    ShlInt => arithmetic(vm, Arithmetic::Shl, frame.get(op.lhs), Value::int(op.rhs)),
    SarInt => arithmetic(vm, Arithmetic::Sar, frame.get(op.lhs), Value::int(op.rhs)),
    ShrInt => arithmetic(vm, Arithmetic::Shr, frame.get(op.lhs), Value::int(op.rhs)),
    Increment => note_operand(vm, frame.get(op.src)).apply_unary(vm, Arithmetic::Add, op.delta),
    Negate => note_operand(vm, frame.get(op.src)).negate(vm),
    BitNot => note_operand(vm, frame.get(op.src)).apply_unary(vm, Arithmetic::BitXor, -1),
    ToNumber => frame.get(op.src).to_number(vm).map(Value::number),
    ToNumeric => frame.get(op.src).to_numeric(vm),
    ToString => frame.get(op.src).to_string(vm),
    ToKey => frame.get(op.src).to_primitive(vm, crate::value::PreferredType::String),
    Concat => JsString::join(vm, frame.slice(op.first, op.count.into())),
    TypeOf => Ok(frame.get(op.src).type_of(vm)),
    InstanceOf => frame.get(op.value).instance_of(vm, frame.get(op.constructor)),
    In => has(vm, frame.get(op.object), frame.get(op.key)),

    Loop => {
        let (code, start) = (frame.callee().code(vm), vm.pc.wrapping_add_signed(op.target.0));
        frame.callee().tier_up(vm, Some(start))?;
        if code.is_watched(vm) {
            vm.pc = start;
            return Ok(Value::int(vm.tiers.gateway.hand_over as i32));
        }
        Ok(Value::int(code.optimized_from(vm, start).or_else(|| code.machine_entry_at(vm, start)).unwrap_or(0) as i32))
    },
    JumpIfTruthy => {
        let value = frame.get(op.src);
        note(vm, if value.is_int() { hint::INT } else { kind_of_operands(value, value) });
        Ok(value.to_boolean(vm))
    },
    JumpIfStrictEq => Ok(note_operands(vm, frame.get(op.lhs), frame.get(op.rhs)).strict_equals(vm, frame.get(op.rhs))),
    JumpIfStrictEqString => Ok(frame.get(op.lhs).strict_equals(vm, JsString(op.rhs.0).into())),
    JumpIfLooseEq => note_operands(vm, frame.get(op.lhs), frame.get(op.rhs)).loose_equals(vm, frame.get(op.rhs)),
    JumpIfCompare => compare(vm, frame.get(op.lhs), frame.get(op.rhs), op.relation),
    JumpIfCompareInt => compare(vm, frame.get(op.lhs), Value::int(op.rhs), op.relation),

    GetNamed => {
        let site = Site(op.site.0).used(vm);
        vm.missing(|vm| ic::load_at_site(vm, site, frame.get(op.object), key(op.key)))
    },
    GetLength => {
        let object = frame.get(op.object);
        if let Some(array) = object.as_kind(vm, Kind::Array) {
            return Ok(array.array_length(vm).into());
        }
        note(vm, if object.is_string() { hint::STRING } else { hint::OTHER });
        ic::load_at_site(vm, Site(op.site.0), object, name::length)
    },
    SetNamed => {
        let (target, key, value, site) = (frame.get(op.object), key(op.key), frame.get(op.src), Site(op.site.0).used(vm));
        let Some(object) = target.as_object() else { return target.put(vm, key, value, op.strict) };
        if key == name::length && object.try_truncate(vm, value)? {
            return Ok(());
        }
        let done = vm.missing(|vm| ic::store_at_site(vm, site, object, key, value, Store::Assign))?;
        if done || !op.strict { Ok(()) } else { Err(target.refused_assignment(vm, key)) }
    },
    DefineNamed => {
        let (object, key): (Object, _) = (frame.get(op.object).assume(), key(op.key));
        let done = vm.missing(|vm| ic::store_at_site(vm, Site(op.site.0), object, key, frame.get(op.src), Store::Define))?;
        if done { Ok(()) } else { Err(object.refused_definition(vm, key)) }
    },
    GetKeyed => get_keyed(vm, frame.get(op.object), frame.get(op.key)),
    SetKeyed => set_keyed(vm, frame.get(op.object), frame.get(op.key), frame.get(op.src), op.strict),
    DefineKeyed => {
        let key = frame.get(op.key).to_key(vm)?;
        frame.get(op.object).assume::<Object>().create_data_property(vm, key, frame.get(op.src))
    },
    Delete => {
        let (object, key) = (frame.get(op.object).to_object(vm)?, frame.get(op.key).to_key(vm)?);
        if op.strict { object.delete_or_throw(vm, key).map(|()| true) } else { object.delete(vm, key) }
    },
    GetPrivate => {
        let (object, entry) = private(vm, frame.get(op.object), frame.get(op.key), "read", "from")?;
        Ok(entry.contents(vm, object))
    },
    SetPrivate => {
        let (object, entry) = private(vm, frame.get(op.object), frame.get(op.key), "write", "to")?;
        entry.store_directly(vm, object, frame.get(op.src));
        Ok(())
    },
    DefinePrivate => {
        let (object, key): (Object, _) = (frame.get(op.object).assume(), PropertyKey(frame.get(op.key)));
        if ic::define_private(vm, object, key, frame.get(op.src))? {
            return Ok(());
        }
        let is_brand = Symbol(key.offset()).has(vm, Symbol::BRAND);
        let what = if is_brand { "private methods".into() } else { key.display(vm) };
        Err(vm.type_error(&format!("Cannot initialize {what} twice on the same object")))
    },

    CreateObject => {
        let object = Object::allocate(vm, Shape(op.keys.0), Kind::Ordinary, 0);
        for index in 0..op.count {
            vm.init_value(object.0 + crate::object::OBJECT_SIZE + 8 * u32::from(index), frame.get(op.first.plus(index)));
        }
        Ok(object)
    },
    CreateArray => Object::array_of(vm, frame.slice(op.first, op.count.into())),
    Append => {
        let array: Object = frame.get(op.array).assume();
        frame.slice(op.first, op.count.into()).iter().try_for_each(|&value| array.push(vm, value))
    },
    AppendSpread => frame.get(op.array).assume::<Object>().append_all(vm, frame.get(op.iterable)),
    SpreadAlone => frame.get(op.iterable).spread_alone(vm),
    CreateClosure => Ok(Function::closure(vm, Code(op.function.0), scope(vm, frame, op.scope)).object()),
    CreateRegExp => Ok(Pattern::at(op.pattern.0).instantiate(vm)),

    Call => Err::<(), _>(refuse_callee(vm, frame.get(op.window), "function")),
    CallPlain => Err::<(), _>(refuse_callee(vm, frame.get(op.window), "function")),
    Construct => Err::<(), _>(refuse_callee(vm, frame.get(op.window), "constructor")),
    CallSpread => {
        let callee = frame.get(op.window);
        let callee = callee.as_callable(vm).ok_or_else(|| refuse_callee(vm, callee, "function"))?;
        callee.apply(vm, frame.get(op.window.plus(1)), frame.get(op.window.plus(2)).assume(), false)
    },
    ConstructSpread => {
        let callee = frame.get(op.window);
        let callee = callee.as_constructor(vm).ok_or_else(|| refuse_callee(vm, callee, "constructor"))?;
        callee.apply(vm, frame.get(op.window.plus(1)), frame.get(op.window.plus(2)).assume(), true)
    },
    CallRuntime => crate::execution::runtime::call(vm, op.function, frame.slice(op.first, op.count.into())),
    Return => before_leaving(vm),
    ReturnUndefined => before_leaving(vm),
    Throw => Err::<(), _>(vm.throw(frame.get(op.src))),
    Rethrow => Err::<(), _>(vm.rethrow(frame.get(op.src))),
    Catch => Value::EXCEPTION.into_completion().or_else(|throw| vm.catch(throw)),

    ForInOpen => for_in::open(vm, frame, op.state, frame.get(op.src)),
    ForInNext => for_in::next(vm, frame, op.state),
    IteratorOpen => {
        note(vm, hint::OTHER);
        let [iterator, next] = IteratorRecord::open(vm, frame.get(op.src))?.to_stored();
        frame.set(op.state, iterator);
        frame.set(op.state.plus(1), next);
        Ok(())
    },
    IteratorNext => {
        note(vm, hint::OTHER);
        let mut record = iterator(frame, op.state);
        let value = record.step(vm)?;
        frame.set(op.state.plus(1), record.next);
        Ok(value)
    },
    IteratorClose => if op.quietly { iterator(frame, op.state).close_quietly(vm) } else { iterator(frame, op.state).close(vm) },
    CreateCoroutine => Coroutine::create(vm, frame.callee()).map(|coroutine| coroutine.0),
    Suspend => before_leaving(vm).and_then(|()| Coroutine::suspend(vm, frame, op)),
}

#[inline(always)]
fn before_leaving(vm: &mut Vm) -> Completion<()> {
    vm.sample();
    Ok(())
}

#[inline(always)]
fn key(constant: Const) -> PropertyKey {
    PropertyKey(JsString(constant.0).into())
}

#[inline(always)]
fn scope(vm: &Vm, frame: Frame, register: Reg) -> Option<Scope> {
    if register == Reg::CALLEE { frame.callee().scope(vm) } else { Some(frame.get(register).assume()) }
}

#[inline(always)]
fn iterator(frame: Frame, state: Reg) -> IteratorRecord {
    IteratorRecord::from_stored([frame.get(state), frame.get(state.plus(1))])
}

/// The running instruction's hint is its last byte.
#[inline(always)]
fn hint_address(vm: &Vm) -> u32 {
    vm.pc + Pc::at(vm, vm.pc).opcode().size() as u32 - 1
}

/// Adds to the running instruction's hint.
#[inline(always)]
fn note(vm: &mut Vm, bits: u8) {
    let address = hint_address(vm);
    let old = vm.heap.region.read::<u8>(address);
    let kinds_differ = old >> 4 != 0 && bits >> 4 != 0 && old >> 4 != bits >> 4;
    let new = old | bits | if kinds_differ { hint::TYPED_ARRAYS } else { 0 };
    if new != old {
        change_hint(vm, address, new);
    }
}

#[inline(never)]
fn change_hint(vm: &mut Vm, address: u32, hint: u8) {
    // Writing copies a page of the image, so like feedback it waits until the function has had some use.
    if !vm.heap.is_immortal(address) || vm.frame.callee().code(vm).has_feedback(vm) {
        vm.heap.region.write(address, hint);
        vm.note_feedback_change();
    }
}

#[inline(always)]
fn kind_of_operands(left: Value, right: Value) -> u8 {
    match (left.is_number() && right.is_number(), left.is_string() || right.is_string()) {
        (true, _) => hint::DOUBLE,
        (_, true) => hint::STRING,
        _ => hint::OTHER,
    }
}

/// Gives `left` back.
#[inline(always)]
fn note_operands(vm: &mut Vm, left: Value, right: Value) -> Value {
    note(vm, kind_of_operands(left, right));
    left
}

#[inline(always)]
fn note_operand(vm: &mut Vm, value: Value) -> Value {
    note_operands(vm, value, value)
}

#[inline(always)]
fn arithmetic(vm: &mut Vm, operator: Arithmetic, left: Value, right: Value) -> Completion {
    if let Some((left, right)) = left.as_bigint().zip(right.as_bigint()) {
        note(vm, hint::BIGINT);
        return left.apply(vm, operator, right).map(Value::from);
    }
    note_operands(vm, left, right);
    operator.apply(vm, left, right)
}

fn compare(vm: &mut Vm, left: Value, right: Value, relation: Relation) -> Completion<bool> {
    Ok(relation.includes(outcome(note_operands(vm, left, right).compare(vm, right)?)))
}

#[inline(always)]
pub(super) fn outcome(order: Option<Ordering>) -> Relation {
    match order {
        Some(Ordering::Less) => Relation::LESS,
        Some(Ordering::Equal) => Relation::EQUAL,
        Some(Ordering::Greater) => Relation::GREATER,
        None => Relation::UNORDERED,
    }
}

fn has(vm: &mut Vm, object: Value, key: Value) -> Completion<bool> {
    let Some(object) = object.as_object() else {
        let message = format!("Cannot use 'in' operator to search for '{}' in {}", key.display(vm), object.display(vm));
        return Err(vm.type_error(&message));
    };
    let key = key.to_key(vm)?;
    if key.is_private(vm) { Ok(ic::locate_private(vm, object, key).is_some()) } else { object.has_key(vm, key) }
}

/// Records a keyed access, and gives the typed array and index if it is to one.
#[inline(always)]
fn note_access(vm: &mut Vm, target: Value, key: PropertyKey, was_int: bool) -> Option<(View, u64)> {
    let view = View::typed_array(vm, target).zip(key.as_index().map(u64::from));
    let has_met_views = vm.heap.region.read::<u8>(hint_address(vm)) & hint::TYPED_ARRAYS != 0;
    let bits = match view {
        _ if key.as_index().is_none() => hint::NAMED,
        Some((view, index)) if index < view.len(vm) => hint::of_typed_array(view.0.kind(vm)),
        Some((view, _)) => hint::of_typed_array(view.0.kind(vm)) | hint::HOLE,
        None if target.is_string() => hint::STRING,
        None if has_met_views
            && target
                .as_object()
                .zip(key.as_index())
                .is_some_and(|(object, index)| object.dense(vm, index).is_some()) =>
        {
            hint::OTHER
        }
        None if has_met_views => hint::OTHER | hint::HOLE,
        None if was_int => hint::HOLE,
        None => hint::OTHER,
    };
    note(vm, bits);
    view
}

/// The key, for a target that is to be refused if it is nullish: then no script may run first.
#[inline(always)]
fn key_for(vm: &mut Vm, target: Value, key: Value) -> Completion<PropertyKey> {
    if target.is_nullish() && key.is_object() { Ok(vm.key(&key.display(vm))) } else { key.to_key(vm) }
}

#[inline(always)]
fn get_keyed(vm: &mut Vm, target: Value, operand: Value) -> Completion {
    let key = key_for(vm, target, operand)?;
    match note_access(vm, target, key, operand.is_int()) {
        Some((view, index)) => Ok(view.get(vm, index).unwrap_or(Value::UNDEFINED)),
        None => target.get(vm, key),
    }
}

#[inline(always)]
fn set_keyed(vm: &mut Vm, target: Value, operand: Value, value: Value, strict: bool) -> Completion<()> {
    let key = key_for(vm, target, operand)?;
    match note_access(vm, target, key, operand.is_int()) {
        Some((view, index)) => view.set(vm, index, value),
        None => target.put(vm, key, value, strict),
    }
}

#[inline(always)]
fn private(vm: &mut Vm, target: Value, key: Value, verb: &str, preposition: &str) -> Completion<(Object, ic::Entry)> {
    let key = PropertyKey(key);
    let found = target.as_object().and_then(|object| Some((object, ic::locate_private(vm, object, key)?)));
    found.ok_or_else(|| {
        let name = key.display(vm);
        vm.type_error(&match Symbol(key.offset()).has(vm, Symbol::BRAND) {
            true => format!("Receiver must be an instance of class {name}"),
            false => {
                format!("Cannot {verb} private member {name} {preposition} an object whose class did not declare it")
            }
        })
    })
}

#[cold]
fn refuse_callee(vm: &mut Vm, callee: Value, wanted: &str) -> Throw {
    let subject = vm.describe_subject(callee);
    vm.type_error(&format!("{subject} is not a {wanted}"))
}
