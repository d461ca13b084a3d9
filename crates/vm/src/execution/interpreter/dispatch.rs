//! The interpreter's loop.

use super::enter::{first_instruction, prepare, try_enter};
use super::{hint, operations, services};
use crate::Vm;
use crate::execution::frame::Pc;
use crate::execution::ic::{Entry, Site};
use crate::execution::{ArgumentCount, Frame, Scope};
use crate::memory::{Cell, Kind, Values};
use crate::object::{Object, Protector};
use crate::tiers::entry;
use crate::value::{Arithmetic, JsString, Value, string, tag};
use glowplug_bytecode::{Hint, Opcode, Operands, Reg, TypeName, op};

/// `None` leaves it to the operation, which also records the hint.
#[inline(always)]
fn arithmetic(operator: Arithmetic, left: Value, right: Value, seen: Hint) -> Option<Value> {
    if left.is_int()
        && right.is_int()
        && let Some(result) = operator.on_ints(left.payload() as i32, right.payload() as i32)
    {
        return Some(Value::int(result));
    }
    let is_simple = matches!(operator, Arithmetic::Add | Arithmetic::Sub | Arithmetic::Mul | Arithmetic::Div);
    if is_simple && seen.0 & hint::DOUBLE != 0 {
        Some(operator.on_doubles(left.as_number()?, right.as_number()?))
    } else {
        None
    }
}

#[inline(always)]
fn compare(left: Value, right: Value, relation: glowplug_bytecode::Relation, seen: Hint) -> Option<bool> {
    if left.is_int() && right.is_int() {
        let (left, right) = (left.payload() as i32, right.payload() as i32);
        return Some(relation.0 >> (u8::from(left >= right) + u8::from(left > right)) & 1 != 0);
    }
    let numbers = left.as_number().zip(right.as_number()).filter(|_| seen.0 & hint::DOUBLE != 0)?;
    Some(relation.includes(operations::outcome(numbers.0.partial_cmp(&numbers.1))))
}

#[inline(always)]
fn strings_equal(vm: &Vm, left: JsString, right: JsString) -> Option<bool> {
    let surely_differ = || left.flags(vm) & right.flags(vm) & string::ATOM != 0 || left.len(vm) != right.len(vm);
    if left == right { Some(true) } else { surely_differ().then_some(false) }
}

#[inline(always)]
fn strict_equals(vm: &Vm, left: Value, right: Value, seen: Hint) -> Option<bool> {
    match left.tag() {
        tag::OBJECT.. => Some(left == right),
        tag::INT if !right.is_double() => Some(left == right),
        tag::STRING if !right.is_string() => Some(false),
        tag::STRING if seen.0 & hint::STRING != 0 => strings_equal(vm, left.assume(), right.assume()),
        tag::SYMBOL => Some(left == right),
        _ => None,
    }
}

#[inline(always)]
fn has_type(vm: &Vm, value: Value, name: TypeName) -> bool {
    match name {
        TypeName::Undefined => value.is_undefined(),
        TypeName::Boolean => value.as_bool().is_some(),
        TypeName::Number => value.is_number(),
        TypeName::String => value.is_string(),
        TypeName::Symbol => value.tag() == tag::SYMBOL,
        TypeName::BigInt => value.tag() == tag::BIGINT,
        TypeName::Object => value.as_object().map_or(value.is_null(), |object| !object.is_callable(vm)),
        TypeName::Function => value.as_callable(vm).is_some(),
    }
}

/// The site's first entry, if it is for this object and has none of the `unwanted` flags.
#[inline(always)]
fn first_entry(vm: &Vm, site: glowplug_bytecode::Site, value: Value, unwanted: u32) -> Option<(Object, Entry)> {
    let (object, entry) = (value.as_object()?, Entry::read(vm, site.0));
    (object.shape(vm).0 == entry.shape && !entry.has(unwanted) && entry.is_valid(vm)).then_some((object, entry))
}

#[inline(always)]
fn load_named(vm: &Vm, site: glowplug_bytecode::Site, value: Value) -> Option<Value> {
    first_entry(vm, site, value, Entry::ACCESSOR).map(|(object, entry)| entry.contents(vm, object))
}

#[inline(always)]
fn store_named(vm: &mut Vm, site: glowplug_bytecode::Site, target: Value, value: Value) -> Option<()> {
    first_entry(vm, site, target, Entry::ACCESSOR | Entry::GROWS)
        .map(|(object, entry)| entry.store_directly(vm, object, value))
}

#[inline(always)]
fn element_slot(vm: &Vm, target: Value, key: Value, seen: Hint) -> Option<(Object, Value)> {
    let is_expected = seen.0 & hint::TYPED_ARRAYS == 0 || seen.0 & hint::OTHER != 0;
    let object = target.as_object().filter(|_| key.is_int() && is_expected)?;
    Some((object, object.dense(vm, key.payload())?))
}

#[inline(always)]
fn next_own_key(vm: &Vm, frame: Frame, state: Reg) -> Option<Value> {
    let (keys, index): (Values, _) = (frame.get(state.plus(1)).assume(), frame.get(state.plus(2)).payload());
    if index >= keys.len(vm) {
        return Some(Value::HOLE);
    }
    (frame.get(state).assume::<Object>().shape(vm).0 == frame.get(state.plus(3)).payload()).then(|| {
        frame.set(state.plus(2), Value::int(index as i32 + 1));
        keys.get(vm, index)
    })
}

#[inline(always)]
fn next_array_element(vm: &Vm, frame: Frame, state: Reg) -> Option<Value> {
    let (array, index): (Object, _) = (frame.get(state).assume(), frame.get(state.plus(1)).as_int()?);
    let value =
        array.dense(vm, index as u32).or_else(|| (index as u32 >= array.array_length(vm)).then_some(Value::HOLE))?;
    frame.set(state.plus(1), Value::int(index.wrapping_add(1)));
    Some(value)
}

/// Runs until `outermost` returns or throws. Calls to other interpreted functions stay within this one loop.
/// With `hands_over`, it does not call machine code for that frame, but gives it as an [`super::Exit`] does.
#[inline(always)]
pub(super) fn run(vm: &mut Vm, outermost: Frame, start: Pc, hands_over: bool) -> Value {
    match vm.debugger {
        None => run_from::<false>(vm, outermost, outermost, start, hands_over),
        Some(_) => run_from::<true>(vm, outermost, outermost, start, hands_over),
    }
}

/// The `DEBUGGED` loop shows the debugger each instruction of a watched function. The other one changes to it after the calls
/// and polls in which a debugger usually attaches.
#[inline(never)]
fn run_from<const DEBUGGED: bool>(
    vm: &mut Vm,
    outermost: Frame,
    mut frame: Frame,
    mut pc: Pc,
    hands_over: bool,
) -> Value {
    'dispatch: loop {
        let has_left_frame = 'throw: {
            macro_rules! show_debugger {
                ($jumps:literal) => {
                    if DEBUGGED
                        && frame.callee().code(vm).is_watched(vm)
                        && vm.debug_instruction(frame, pc.offset(vm), $jumps).is_err()
                    {
                        break 'throw false;
                    }
                };
            }
            macro_rules! notice_debugger {
                ($next:expr) => {
                    if !DEBUGGED && vm.debugger.is_some() {
                        return run_from::<true>(vm, outermost, frame, $next, hands_over);
                    }
                };
            }
            // The instruction's full definition.
            macro_rules! slow {
                ($name:ident) => {
                    match operations::$name(vm, frame, pc.offset(vm)) {
                        Value::EXCEPTION => break 'throw false,
                        value => value,
                    }
                };
                ($name:ident, $fast:expr) => {
                    match $fast {
                        Some(value) => value,
                        None => slow!($name),
                    }
                };
            }
            macro_rules! jump_if {
                ($condition:expr, $target:expr) => {
                    if $condition {
                        show_debugger!(true);
                        pc = pc.plus($target.0 as isize);
                        continue 'dispatch;
                    }
                };
            }
            macro_rules! holds {
                ($name:ident, $fast:expr) => {
                    match $fast {
                        Some(truth) => truth,
                        None => slow!($name) == Value::TRUE,
                    }
                };
            }
            macro_rules! leave {
                ($result:expr) => {{
                    let (mut result, link): (Value, _) = ($result, frame.link());
                    if frame == outermost {
                        return result;
                    }
                    pc = Pc::at(vm, link.payload());
                    if pc.opcode() == Opcode::Construct && !result.is_object() {
                        result = frame.get(Reg::THIS);
                    }
                    frame = frame.below(link.tag() as usize);
                    frame.set(pc.read::<op::Call>().dst, result);
                    pc = pc.plus(op::Call::SIZE as isize);
                    continue 'dispatch;
                }};
            }
            macro_rules! call {
                ($op:ident, $refusal:ident, $flag:expr, $constructing:literal) => {{
                    let (window, count) =
                        (frame.above($op.window.0.into()), ArgumentCount::new($op.count.into(), $constructing));
                    if !window.get(Reg::CALLEE).as_object().is_some_and(|callee| callee.has(vm, $flag)) {
                        slow!($refusal);
                    }
                    window.set_link($op.window.0.into(), pc.offset(vm));
                    let code = window.callee().code(vm);
                    let mut target = code.entry(vm);
                    if target == entry::INTERPRET && !try_enter(vm, window, code, count) {
                        let Ok(prepared) = prepare(vm, window, count) else { break 'throw false };
                        target = prepared;
                        if !DEBUGGED && target == entry::INTERPRET && vm.debugger.is_some() {
                            return run_from::<true>(vm, outermost, window, first_instruction(vm, code), hands_over);
                        }
                    }
                    let result = match target {
                        entry::INTERPRET => {
                            (frame, pc) = (window, first_instruction(vm, code));
                            continue 'dispatch;
                        }
                        ..entry::FIRST_COMPILED => crate::execution::native::call_native(vm, window, count, code.0),
                        compiled => vm.call_compiled(window, count, compiled),
                    };
                    if result == Value::EXCEPTION {
                        break 'throw false;
                    }
                    let dst = pc.read::<op::Call>().dst;
                    frame.set(dst, if $constructing && !result.is_object() { window.get(Reg::THIS) } else { result });
                    notice_debugger!(pc.plus(op::Call::SIZE as isize));
                }};
            }
            macro_rules! binary {
                ($op:ident, $name:ident, $operator:ident, $right:expr) => {{
                    let value = slow!($name, arithmetic(Arithmetic::$operator, frame.get($op.lhs), $right, $op.hint));
                    frame.set($op.dst, value)
                }};
                ($op:ident, $name:ident) => {
                    binary!($op, $name, $name, frame.get($op.rhs))
                };
            }
            macro_rules! instructions {
                (
                    |$op:ident| $($name:ident => $body:expr,)*
                    @values [$($with_value:ident),*] @effects [$($with_effect:ident),*]
                ) => {
                    match pc.opcode() {
                        $(
                            #[allow(unreachable_code, unused_variables, clippy::diverging_sub_expression)]
                            Opcode::$name => {
                                let $op: op::$name = pc.read();
                                $body;
                                pc = pc.plus(op::$name::SIZE as isize);
                            }
                        )*
                        $(Opcode::$with_value => {
                            let value = slow!($with_value);
                            frame.set(pc.read::<op::$with_value>().dst, value);
                            pc = pc.plus(op::$with_value::SIZE as isize);
                        })*
                        $(Opcode::$with_effect => {
                            slow!($with_effect);
                            pc = pc.plus(op::$with_effect::SIZE as isize);
                        })*
                    }
                };
            }

            show_debugger!(false);
            instructions! { |op|
                Move => frame.set(op.dst, frame.get(op.src)),
                LoadUndefined => frame.set(op.dst, Value::UNDEFINED),
                LoadNull => frame.set(op.dst, Value::NULL),
                LoadHole => frame.set(op.dst, Value::HOLE),
                LoadBool => frame.set(op.dst, op.value),
                LoadInt => frame.set(op.dst, Value::int(op.value)),
                LoadDouble => frame.set(op.dst, Value::double(op.value)),
                LoadString => frame.set(op.dst, JsString(op.string.0)),
                Clear => (0..op.count).for_each(|index| frame.set(op.first.plus(std::hint::black_box(index)), Value::UNDEFINED)),
                CoerceThis => if !frame.get(Reg::THIS).is_object() {
                    frame.set(Reg::THIS, slow!(CoerceThis));
                },
                CheckInitialized => slow!(CheckInitialized, frame.get(op.src).present()),
                Count => {
                    let counters = frame.callee().code(vm).bytecode(vm).and_then(|bytecode| bytecode.counters(vm));
                    let address = counters.map_or(0, Cell::offset) + crate::memory::cell::HEADER_SIZE + 8 * op.counter;
                    vm.heap.region.write(address, vm.heap.region.read::<u64>(address) + 1)
                },

                CloneScope => frame.set(op.scope, slow!(CloneScope)),
                LoadSlot => frame.set(op.dst, frame.get(op.scope).assume::<Scope>().get(vm, op.slot)),
                StoreSlot => frame.get(op.scope).assume::<Scope>().set(vm, op.slot, frame.get(op.src)),
                LoadOuter => frame.set(op.dst, frame.callee().known_scope(vm).ancestor(vm, op.depth).get(vm, op.slot)),
                LoadOuterChecked => {
                    let value = frame.callee().known_scope(vm).ancestor(vm, op.depth).get(vm, op.slot);
                    frame.set(op.dst, slow!(LoadOuterChecked, value.present()))
                },
                StoreOuter => frame.callee().known_scope(vm).ancestor(vm, op.depth).set(vm, op.slot, frame.get(op.src)),
                LoadGlobal => {
                    let cached = Site(op.site.0).global_cell(vm).and_then(|cell| cell.get(vm, 0).present());
                    frame.set(op.dst, slow!(LoadGlobal, cached))
                },
                StoreGlobal => match Site(op.site.0).global_cell(vm).filter(|cell| !cell.get(vm, 0).is_hole()) {
                    Some(cell) => cell.set(vm, 0, frame.get(op.src)),
                    None => _ = slow!(StoreGlobal),
                },

                Add => binary!(op, Add),
                Sub => binary!(op, Sub),
                Mul => binary!(op, Mul),
                Div => binary!(op, Div),
                Rem => binary!(op, Rem),
                BitAnd => binary!(op, BitAnd),
                BitOr => binary!(op, BitOr),
                BitXor => binary!(op, BitXor),
                Shl => binary!(op, Shl),
                Sar => binary!(op, Sar),
                Shr => binary!(op, Shr),
                AddInt => binary!(op, AddInt, Add, Value::int(op.rhs)),
                SubInt => binary!(op, SubInt, Sub, Value::int(op.rhs)),
                BitAndInt => binary!(op, BitAndInt, BitAnd, Value::int(op.rhs)),
                BitOrInt => binary!(op, BitOrInt, BitOr, Value::int(op.rhs)),
                ShlInt => binary!(op, ShlInt, Shl, Value::int(op.rhs)),
                SarInt => binary!(op, SarInt, Sar, Value::int(op.rhs)),
                ShrInt => binary!(op, ShrInt, Shr, Value::int(op.rhs)),
                Increment => {
                    let sum = arithmetic(Arithmetic::Add, frame.get(op.src), Value::int(op.delta), op.hint);
                    frame.set(op.dst, slow!(Increment, sum))
                },
                Negate => {
                    let product = arithmetic(Arithmetic::Mul, frame.get(op.src), Value::int(-1), op.hint);
                    frame.set(op.dst, slow!(Negate, product))
                },
                BitNot => frame.set(op.dst, slow!(BitNot, frame.get(op.src).as_int().map(|bits| Value::int(!bits)))),
                ToNumber => frame.set(op.dst, slow!(ToNumber, Some(frame.get(op.src)).filter(|value| value.is_number()))),
                ToNumeric => frame.set(op.dst, slow!(ToNumeric, Some(frame.get(op.src)).filter(|value| value.is_number()))),
                ToString => frame.set(op.dst, slow!(ToString, Some(frame.get(op.src)).filter(|value| value.is_string()))),
                ToKey => frame.set(op.dst, slow!(ToKey, Some(frame.get(op.src)).filter(|value| !value.is_object()))),

                Jump => jump_if!(true, op.target),
                Loop => {
                    let code = frame.callee().code(vm);
                    code.set_budget(vm, code.budget(vm) - 1);
                    jump_if!(code.budget(vm) >= 0 && !vm.is_interrupted(), op.target);
                    let entry = slow!(Loop).payload();
                    let start = pc.read::<op::Loop>().target;
                    notice_debugger!(pc.plus(start.0 as isize));
                    jump_if!(entry == 0 || (DEBUGGED && code.is_watched(vm)), start);
                    if hands_over && frame == outermost {
                        return Value::tagged(super::Exit::GO_ON.tag(), entry);
                    }
                    match vm.resume_compiled(frame, entry) {
                        Value::EXCEPTION => break 'throw true,
                        result => leave!(result),
                    }
                },
                JumpIfTruthy => {
                    let value = frame.get(op.src);
                    let truth = match value.tag() {
                        tag::OBJECT.. => value.bits() < Value::FALSE.bits(),
                        tag::INT if op.hint.0 & hint::INT != 0 => value.payload() != 0,
                        tag::STRING if op.hint.0 & hint::STRING != 0 => value.to_boolean(vm),
                        _ => slow!(JumpIfTruthy) == Value::TRUE,
                    };
                    jump_if!(truth == op.expect, op.target)
                },
                JumpIfUndefined => jump_if!(frame.get(op.src).is_undefined() == op.expect, op.target),
                JumpIfNull => jump_if!(frame.get(op.src).is_null() == op.expect, op.target),
                JumpIfNullish => jump_if!(frame.get(op.src).is_nullish() == op.expect, op.target),
                JumpIfHole => jump_if!(frame.get(op.src).is_hole() == op.expect, op.target),
                JumpIfObject => jump_if!(frame.get(op.src).is_object() == op.expect, op.target),
                JumpIfType => jump_if!(has_type(vm, frame.get(op.src), op.name) == op.expect, op.target),
                JumpIfStrictEq => {
                    let equal = strict_equals(vm, frame.get(op.lhs), frame.get(op.rhs), op.hint);
                    jump_if!(holds!(JumpIfStrictEq, equal) == op.expect, op.target)
                },
                JumpIfStrictEqInt => {
                    let value = frame.get(op.lhs);
                    let equal = value == Value::int(op.rhs) || (value.is_double() && value.as_number() == Some(op.rhs.into()));
                    jump_if!(equal == op.expect, op.target)
                },
                JumpIfStrictEqBool => jump_if!((frame.get(op.lhs) == op.rhs.into()) == op.expect, op.target),
                JumpIfStrictEqString => {
                    let equal = frame.get(op.lhs).as_string().map_or(Some(false), |string| strings_equal(vm, string, JsString(op.rhs.0)));
                    jump_if!(holds!(JumpIfStrictEqString, equal) == op.expect, op.target)
                },
                JumpIfLooseEq => {
                    let (left, right) = (frame.get(op.lhs), frame.get(op.rhs));
                    let alike = left.tag() == right.tag() && (left.is_int() || left.is_object());
                    jump_if!(holds!(JumpIfLooseEq, alike.then_some(left == right)) == op.expect, op.target)
                },
                JumpIfCompare => {
                    jump_if!(holds!(JumpIfCompare, compare(frame.get(op.lhs), frame.get(op.rhs), op.relation, op.hint)), op.target)
                },
                JumpIfCompareInt => {
                    jump_if!(holds!(JumpIfCompareInt, compare(frame.get(op.lhs), Value::int(op.rhs), op.relation, op.hint)), op.target)
                },
                JumpTable => {
                    let value = frame.get(op.src);
                    let whole = value.as_int().or_else(|| Value::number(value.as_number()? + 0.0).as_int());
                    let index = whole.map_or(op.count, |whole| (whole.wrapping_sub(op.low) as u32).min(op.count));
                    pc = pc.plus((index as usize * op::Jump::SIZE) as isize)
                },

                GetNamed => frame.set(op.dst, slow!(GetNamed, load_named(vm, op.site, frame.get(op.object)))),
                GetLength => {
                    let value = frame.get(op.object);
                    let length = match value.as_string() {
                        Some(string) => (op.hint.0 & hint::STRING != 0).then(|| Value::int(string.len(vm) as i32)),
                        None => value.as_kind(vm, Kind::Array).map(|array| array.array_length(vm).into()),
                    };
                    frame.set(op.dst, slow!(GetLength, length))
                },
                SetNamed => if store_named(vm, op.site, frame.get(op.object), frame.get(op.src)).is_none() {
                    slow!(SetNamed);
                },
                DefineNamed => if store_named(vm, op.site, frame.get(op.object), frame.get(op.src)).is_none() {
                    slow!(DefineNamed);
                },
                GetKeyed => {
                    let element = element_slot(vm, frame.get(op.object), frame.get(op.key), op.hint).map(|(_, value)| value);
                    frame.set(op.dst, slow!(GetKeyed, element))
                },
                SetKeyed => match element_slot(vm, frame.get(op.object), frame.get(op.key), op.hint) {
                    Some((object, _)) if !object.has(vm, Object::FROZEN) => object.set_dense(vm, frame.get(op.key).payload(), frame.get(op.src)),
                    _ => _ = slow!(SetKeyed),
                },

                Call => call!(op, Call, Object::CALLABLE, false),
                CallPlain => {
                    frame.set(op.window.plus(1), Value::UNDEFINED);
                    call!(op, Call, Object::CALLABLE, false)
                },
                Construct => call!(op, Construct, Object::CONSTRUCTOR, true),
                Return => {
                    if vm.wants_attention() {
                        operations::Return(vm, frame, pc.offset(vm));
                    }
                    leave!(frame.get(pc.read::<op::Return>().src))
                },
                ReturnUndefined => {
                    if vm.wants_attention() {
                        operations::ReturnUndefined(vm, frame, pc.offset(vm));
                    }
                    leave!(Value::UNDEFINED)
                },
                Suspend => {
                    let result = slow!(Suspend);
                    if !result.is_hole() {
                        leave!(result)
                    }
                },

                ForInNext => {
                    let key = slow!(ForInNext, next_own_key(vm, frame, op.state));
                    jump_if!(key.is_hole(), op.done);
                    frame.set(op.dst, key)
                },
                IteratorOpen => match frame.get(op.src).as_object() {
                    Some(array) if array.shape(vm) == frame.callee().code(vm).realm(vm).array_shape(vm) && vm.holds(Protector::Iteration) => {
                        frame.set(op.state, array);
                        frame.set(op.state.plus(1), Value::int(0));
                    }
                    _ => _ = slow!(IteratorOpen),
                },
                IteratorNext => {
                    let value = slow!(IteratorNext, next_array_element(vm, frame, op.state));
                    jump_if!(value.is_hole(), op.done);
                    frame.set(op.dst, value)
                },

                @values [
                    LoadConstant, CreateScope, Pow, Concat, TypeOf, InstanceOf, In, Delete, GetPrivate, CreateObject,
                    CreateArray, CreateClosure, CreateRegExp, SpreadAlone, CallSpread, ConstructSpread, CallRuntime, Catch,
                    CreateCoroutine
                ]
                @effects [
                    DefineKeyed, SetPrivate, DefinePrivate, Append, AppendSpread, Throw, Rethrow, ForInOpen,
                    IteratorClose
                ]
            }
            continue 'dispatch;
        };
        match unwind(vm, outermost, frame, pc, has_left_frame) {
            Some(handler) => (frame, pc) = handler,
            None => return Value::EXCEPTION,
        }
    }
}

/// Finds the frame and the handler that take an exception. `skip` passes over the innermost frame's handlers.
#[cold]
#[inline(never)]
fn unwind(vm: &mut Vm, outermost: Frame, mut frame: Frame, pc: Pc, mut skip: bool) -> Option<(Frame, Pc)> {
    let mut pc = pc.offset(vm);
    loop {
        if !std::mem::take(&mut skip)
            && let Some(handler) = services::receive_exception(vm, frame, pc)
        {
            return Some((frame, Pc::at(vm, handler)));
        }
        let caller = frame.caller(vm).filter(|_| frame != outermost)?;
        (frame, pc) = (caller.frame, caller.pc);
    }
}
