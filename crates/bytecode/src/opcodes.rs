//! The opcode table. A row has an instruction's operands, then the registers that it reads, and then those that it writes if it
//! goes on to the next instruction.
//!
//! **Frames.** `r0` is the callee, `r1` is `this`, and the parameters follow. Other registers start with stale
//! contents and are written before they are read. `r0` is never written, and `r1` only by `CoerceThis` and in a
//! derived constructor, since a `Construct` whose callee returns a primitive takes its result from there.
//!
//! **Windows.** A call's `window` register holds the callee, the next one `this`, and the arguments follow. It becomes
//! the callee's `r0`, and the register *before* it takes the link to the caller. So a call destroys every register
//! from `window - 1` up, although `dst` may be one of them. No other instruction destroys an input.
//!
//! **Results.** `dst` is written last, and not at all by an instruction that throws, so it may also be an input.
//!
//! **Booleans.** Comparisons and `!` exist only as jumps. The hole marks a binding that is not yet initialized.

use crate::encoding::{Operands, opcodes};
use crate::{Const, Hint, Operand, Reg, Relation, Role, Runtime, Site, Suspension, Target, TypeName};

opcodes! {
    Move { dst: Reg, src: Reg } [src] -> [dst]
    LoadUndefined { dst: Reg } [] -> [dst]
    LoadNull { dst: Reg } [] -> [dst]
    LoadHole { dst: Reg } [] -> [dst]
    LoadBool { dst: Reg, value: bool } [] -> [dst]
    LoadInt { dst: Reg, value: i32 } [] -> [dst]
    /// `value` is not an int32, and any NaN is the canonical one.
    LoadDouble { dst: Reg, value: f64 } [] -> [dst]
    LoadString { dst: Reg, string: Const } [] -> [dst]
    /// A BigInt, or a constant of another kind as an argument for `CallRuntime`.
    LoadConstant { dst: Reg, constant: Const } [] -> [dst]
    /// Sets `count` registers to `undefined`.
    Clear { first: Reg, count: u16 } [] -> [first.run(count)]
    /// Replaces a sloppy function's `this` with the global object or a wrapper, where it is not an object.
    CoerceThis {} [Reg::THIS] -> [Reg::THIS]
    /// Throws the ReferenceError for `name` if `src` is the hole. The name `this` gives the error about `super()`.
    CheckInitialized { src: Reg, name: Const } [src] -> []
    /// Adds one to a counter for coverage.
    Count { counter: u32 } [] -> []

    /// A scope of `size` slots, of which the first `defined` are `undefined` and the rest holes.
    CreateScope { dst: Reg, parent: Reg, size: u32, defined: u32 } [parent] -> [dst]
    /// Replaces `scope` with a copy, for the next turn of a `for (let …)` loop.
    CloneScope { scope: Reg } [scope] -> [scope]
    /// `scope` is not `r0`, here and in `StoreSlot`.
    LoadSlot { dst: Reg, scope: Reg, slot: u32 } [scope] -> [dst]
    StoreSlot { scope: Reg, slot: u32, src: Reg } [scope, src] -> []
    /// Reads from the scope `depth` parents above the one that the function closes over. A `fixed` slot keeps the
    /// first value that it gets, other than the hole and `undefined`.
    LoadOuter { dst: Reg, depth: u16, slot: u32, fixed: bool } [] -> [dst]
    /// `LoadOuter` and `CheckInitialized` in one.
    LoadOuterChecked { dst: Reg, depth: u16, slot: u32, name: Const, fixed: bool } [] -> [dst]
    StoreOuter { depth: u16, slot: u32, src: Reg } [src] -> []
    /// A global lexical binding or a property of the global object. Under `typeof`, a missing one is `undefined`.
    LoadGlobal { dst: Reg, name: Const, site: Site, in_typeof: bool } [] -> [dst]
    StoreGlobal { src: Reg, name: Const, site: Site, strict: bool } [src] -> []

    Add { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Sub { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Mul { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Div { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Rem { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Pow { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    BitAnd { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    BitOr { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    BitXor { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Shl { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Sar { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    Shr { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint } [lhs, rhs] -> [dst]
    AddInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint } [lhs] -> [dst]
    SubInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint } [lhs] -> [dst]
    BitAndInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint } [lhs] -> [dst]
    BitOrInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint } [lhs] -> [dst]
    ShlInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint } [lhs] -> [dst]
    /// `>>`
    SarInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint } [lhs] -> [dst]
    /// `>>>`
    ShrInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint } [lhs] -> [dst]
    /// Converts to a Number or BigInt and adds `delta`, which is 1 or -1.
    Increment { dst: Reg, src: Reg, delta: i32, hint: Hint } [src] -> [dst]
    Negate { dst: Reg, src: Reg, hint: Hint } [src] -> [dst]
    BitNot { dst: Reg, src: Reg, hint: Hint } [src] -> [dst]
    ToNumber { dst: Reg, src: Reg } [src] -> [dst]
    ToNumeric { dst: Reg, src: Reg } [src] -> [dst]
    ToString { dst: Reg, src: Reg } [src] -> [dst]
    /// Converts an object with ToPropertyKey, so that using the key twice runs no code. Primitives stay as they are.
    ToKey { dst: Reg, src: Reg } [src] -> [dst]
    /// Joins `count` registers that hold strings.
    Concat { dst: Reg, first: Reg, count: u16 } [first.run(count)] -> [dst]
    TypeOf { dst: Reg, src: Reg } [src] -> [dst]
    InstanceOf { dst: Reg, value: Reg, constructor: Reg } [value, constructor] -> [dst]
    In { dst: Reg, key: Reg, object: Reg } [key, object] -> [dst]

    /// Jumps forward, as do all but `Loop`.
    Jump { target: Target } [] -> []
    /// The only backward jump: counts the turn, polls for interruption and enters compiled code.
    Loop { target: Target } [] -> []
    JumpIfTruthy { src: Reg, expect: bool, target: Target, hint: Hint } [src] -> []
    JumpIfUndefined { src: Reg, expect: bool, target: Target } [src] -> []
    JumpIfNull { src: Reg, expect: bool, target: Target } [src] -> []
    JumpIfNullish { src: Reg, expect: bool, target: Target } [src] -> []
    JumpIfHole { src: Reg, expect: bool, target: Target } [src] -> []
    /// Any object, functions included.
    JumpIfObject { src: Reg, expect: bool, target: Target } [src] -> []
    /// `typeof src === name`
    JumpIfType { src: Reg, name: TypeName, expect: bool, target: Target } [src] -> []
    JumpIfStrictEq { lhs: Reg, rhs: Reg, expect: bool, target: Target, hint: Hint } [lhs, rhs] -> []
    JumpIfStrictEqInt { lhs: Reg, rhs: i32, expect: bool, target: Target } [lhs] -> []
    JumpIfStrictEqBool { lhs: Reg, rhs: bool, expect: bool, target: Target } [lhs] -> []
    JumpIfStrictEqString { lhs: Reg, rhs: Const, expect: bool, target: Target } [lhs] -> []
    JumpIfLooseEq { lhs: Reg, rhs: Reg, expect: bool, target: Target, hint: Hint } [lhs, rhs] -> []
    /// Compares as `<` and its kin do, converting `lhs` first.
    JumpIfCompare { lhs: Reg, rhs: Reg, relation: Relation, target: Target, hint: Hint } [lhs, rhs] -> []
    JumpIfCompareInt { lhs: Reg, rhs: i32, relation: Relation, target: Target, hint: Hint } [lhs] -> []
    /// Followed by `count` `Jump`s, of which it takes the one numbered `src - low` if `src` is a Number and there is
    /// such a one. Otherwise it goes on after the last.
    JumpTable { src: Reg, low: i32, count: u32 } [src] -> []

    /// `key` is not an array index, here and in the other instructions that name one.
    GetNamed { dst: Reg, object: Reg, key: Const, site: Site } [object] -> [dst]
    /// `object.length`
    GetLength { dst: Reg, object: Reg, site: Site, hint: Hint } [object] -> [dst]
    SetNamed { object: Reg, src: Reg, key: Const, site: Site, strict: bool } [object, src] -> []
    /// CreateDataPropertyOrThrow, for literals and fields.
    DefineNamed { object: Reg, src: Reg, key: Const, site: Site } [object, src] -> []
    /// Refuses a nullish `object` before it converts `key`, as does `SetKeyed`.
    GetKeyed { dst: Reg, object: Reg, key: Reg, hint: Hint } [object, key] -> [dst]
    SetKeyed { object: Reg, key: Reg, src: Reg, strict: bool, hint: Hint } [object, key, src] -> []
    DefineKeyed { object: Reg, key: Reg, src: Reg } [object, key, src] -> []
    Delete { dst: Reg, object: Reg, key: Reg, strict: bool } [object, key] -> [dst]
    /// `key` holds a private name. Throws if the object lacks it, so it also checks a class's brand.
    GetPrivate { dst: Reg, object: Reg, key: Reg } [object, key] -> [dst]
    SetPrivate { object: Reg, key: Reg, src: Reg } [object, key, src] -> []
    /// Adds a private field or a brand. Throws if the object has it.
    DefinePrivate { object: Reg, key: Reg, src: Reg } [object, key, src] -> []

    /// An object with the `count` keys of a `Constant::Keys`, and the values in the registers from `first`.
    /// `count` is at most `MAX_LITERAL_KEYS`, and may be zero.
    CreateObject { dst: Reg, first: Reg, count: u16, keys: Const, site: Site } [first.run(count)] -> [dst]
    /// An array of the registers from `first`, in which the hole is an elision.
    CreateArray { dst: Reg, first: Reg, count: u16 } [first.run(count)] -> [dst]
    /// Appends more registers to an array that `CreateArray` made.
    Append { array: Reg, first: Reg, count: u16 } [array, first.run(count)] -> []
    /// Appends all that `iterable` yields.
    AppendSpread { array: Reg, iterable: Reg } [array, iterable] -> []
    /// An array of all that `iterable` yields, for the call that comes next. It may be `iterable` itself.
    SpreadAlone { dst: Reg, iterable: Reg } [iterable] -> [dst]
    CreateClosure { dst: Reg, scope: Reg, function: Const } [scope] -> [dst]
    CreateRegExp { dst: Reg, pattern: Const } [] -> [dst]

    Call { dst: Reg, window: Reg, count: u16 } [window.run(2 + count)] -> [dst]
    /// A call that itself writes `undefined` as `this`.
    CallPlain { dst: Reg, window: Reg, count: u16 } [window, window.plus(2).run(count)] -> [dst]
    /// The window holds `new.target` in the place of `this`. Throws if the callee is not a constructor.
    Construct { dst: Reg, window: Reg, count: u16 } [window.run(2 + count)] -> [dst]
    /// `Call`, whose one argument is an array of the real ones. No iterator is consulted.
    CallSpread { dst: Reg, window: Reg } [window.run(3)] -> [dst]
    ConstructSpread { dst: Reg, window: Reg } [window.run(3)] -> [dst]
    /// A rare operation, on the `count` registers from `first`. It needs no window.
    CallRuntime { dst: Reg, function: Runtime, first: Reg, count: u16 } [first.run(count)] -> [dst]
    Return { src: Reg } [src] -> []
    ReturnUndefined {} [] -> []
    Throw { src: Reg } [src] -> []
    /// Throws what a `finally` block held back, keeping the place from which it was first thrown.
    Rethrow { src: Reg } [src] -> []
    /// The first instruction of every handler, and reached in no other way.
    Catch { dst: Reg } [] -> [dst]

    /// Starts `for (… in src)`, with its state in four registers. A nullish `src` has no keys.
    ForInOpen { state: Reg, src: Reg } [src] -> [state.run(4)]
    ForInNext { dst: Reg, state: Reg, done: Target } [state.run(4)] -> [state.plus(2), dst]
    /// GetIterator (sync), with its record in two registers, which only the `Iterator…` instructions may read.
    IteratorOpen { state: Reg, src: Reg, hint: Hint } [src] -> [state.run(2)]
    /// IteratorStepValue.
    IteratorNext { dst: Reg, state: Reg, done: Target, hint: Hint } [state.run(2)] -> [state.plus(1), dst]
    /// IteratorClose. With `quietly`, for a throw completion, it discards what `return` gives or throws.
    IteratorClose { state: Reg, quietly: bool } [state.run(2)] -> []

    /// The running function's generator object, or an async function's state and promise. Generators make it after
    /// binding their parameters, and async functions before.
    CreateCoroutine { dst: Reg } [] -> [dst]
    /// Saves the first `live` registers and leaves the frame. On resumption `received` holds the value sent and the
    /// next register a `Resumption`; the code that follows acts on it. An `Await` can also throw at once, or go on
    /// at once: its operation then writes those two registers, and gives the hole.
    Suspend { coroutine: Reg, src: Reg, received: Reg, live: u16, reason: Suspension } [coroutine, src] -> [received.run(2)]
}

impl Opcode {
    /// Whether it has the operands of `Call`, and runs a frame in its window.
    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::CallPlain | Opcode::Construct)
    }

    /// Whether it starts with the operands of `Call`. The optimizer runs a frame in the window of any of these.
    pub fn has_window(self) -> bool {
        self.is_call() || matches!(self, Opcode::CallSpread | Opcode::ConstructSpread)
    }

    pub fn constructs(self) -> bool {
        matches!(self, Opcode::Construct | Opcode::ConstructSpread)
    }

    /// Whether the next instruction can run after it.
    pub fn falls_through(self) -> bool {
        use Opcode::*;
        !matches!(self, Jump | Loop | Return | ReturnUndefined | Throw | Rethrow)
    }
}
