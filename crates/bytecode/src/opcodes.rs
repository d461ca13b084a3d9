//! The opcode table.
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
    Move { dst: Reg, src: Reg }
    LoadUndefined { dst: Reg }
    LoadNull { dst: Reg }
    LoadHole { dst: Reg }
    LoadBool { dst: Reg, value: bool }
    LoadInt { dst: Reg, value: i32 }
    /// `value` is not an int32, and any NaN is the canonical one.
    LoadDouble { dst: Reg, value: f64 }
    LoadString { dst: Reg, string: Const }
    /// A BigInt, or a constant of another kind as an argument for `CallRuntime`.
    LoadConstant { dst: Reg, constant: Const }
    /// Sets `count` registers to `undefined`.
    Clear { first: Reg, count: u16 }
    /// Replaces a sloppy function's `this` with the global object or a wrapper, where it is not an object.
    CoerceThis {}
    /// Throws the ReferenceError for `name` if `src` is the hole. The name `this` gives the error about `super()`.
    CheckInitialized { src: Reg, name: Const }
    /// Adds one to a counter for coverage.
    Count { counter: u32 }

    /// A scope of `size` slots, of which the first `defined` are `undefined` and the rest holes.
    CreateScope { dst: Reg, parent: Reg, size: u32, defined: u32 }
    /// Replaces `scope` with a copy, for the next turn of a `for (let …)` loop.
    CloneScope { scope: Reg }
    /// `scope` is not `r0`, here and in `StoreSlot`.
    LoadSlot { dst: Reg, scope: Reg, slot: u32 }
    StoreSlot { scope: Reg, slot: u32, src: Reg }
    /// Reads from the scope `depth` parents above the one that the function closes over. A `fixed` slot keeps the
    /// first value that it gets, other than the hole and `undefined`.
    LoadOuter { dst: Reg, depth: u16, slot: u32, fixed: bool }
    /// `LoadOuter` and `CheckInitialized` in one.
    LoadOuterChecked { dst: Reg, depth: u16, slot: u32, name: Const, fixed: bool }
    StoreOuter { depth: u16, slot: u32, src: Reg }
    /// A global lexical binding or a property of the global object. Under `typeof`, a missing one is `undefined`.
    LoadGlobal { dst: Reg, name: Const, site: Site, in_typeof: bool }
    StoreGlobal { src: Reg, name: Const, site: Site, strict: bool }

    Add { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Sub { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Mul { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Div { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Rem { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Pow { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    BitAnd { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    BitOr { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    BitXor { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Shl { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Sar { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    Shr { dst: Reg, lhs: Reg, rhs: Reg, hint: Hint }
    AddInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint }
    SubInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint }
    BitAndInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint }
    BitOrInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint }
    ShlInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint }
    /// `>>`
    SarInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint }
    /// `>>>`
    ShrInt { dst: Reg, lhs: Reg, rhs: i32, hint: Hint }
    /// Converts to a Number or BigInt and adds `delta`, which is 1 or -1.
    Increment { dst: Reg, src: Reg, delta: i32, hint: Hint }
    Negate { dst: Reg, src: Reg, hint: Hint }
    BitNot { dst: Reg, src: Reg, hint: Hint }
    ToNumber { dst: Reg, src: Reg }
    ToNumeric { dst: Reg, src: Reg }
    ToString { dst: Reg, src: Reg }
    /// Converts an object with ToPropertyKey, so that using the key twice runs no code. Primitives stay as they are.
    ToKey { dst: Reg, src: Reg }
    /// Joins `count` registers that hold strings.
    Concat { dst: Reg, first: Reg, count: u16 }
    TypeOf { dst: Reg, src: Reg }
    InstanceOf { dst: Reg, value: Reg, constructor: Reg }
    In { dst: Reg, key: Reg, object: Reg }

    /// Jumps forward, as do all but `Loop`.
    Jump { target: Target }
    /// The only backward jump: counts the turn, polls for interruption and enters compiled code.
    Loop { target: Target }
    JumpIfTruthy { src: Reg, expect: bool, target: Target, hint: Hint }
    JumpIfUndefined { src: Reg, expect: bool, target: Target }
    JumpIfNull { src: Reg, expect: bool, target: Target }
    JumpIfNullish { src: Reg, expect: bool, target: Target }
    JumpIfHole { src: Reg, expect: bool, target: Target }
    /// Any object, functions included.
    JumpIfObject { src: Reg, expect: bool, target: Target }
    /// `typeof src === name`
    JumpIfType { src: Reg, name: TypeName, expect: bool, target: Target }
    JumpIfStrictEq { lhs: Reg, rhs: Reg, expect: bool, target: Target, hint: Hint }
    JumpIfStrictEqInt { lhs: Reg, rhs: i32, expect: bool, target: Target }
    JumpIfStrictEqBool { lhs: Reg, rhs: bool, expect: bool, target: Target }
    JumpIfStrictEqString { lhs: Reg, rhs: Const, expect: bool, target: Target }
    JumpIfLooseEq { lhs: Reg, rhs: Reg, expect: bool, target: Target, hint: Hint }
    /// Compares as `<` and its kin do, converting `lhs` first.
    JumpIfCompare { lhs: Reg, rhs: Reg, relation: Relation, target: Target, hint: Hint }
    JumpIfCompareInt { lhs: Reg, rhs: i32, relation: Relation, target: Target, hint: Hint }
    /// Followed by `count` `Jump`s, of which it takes the one numbered `src - low` if `src` is a Number and there is
    /// such a one. Otherwise it goes on after the last.
    JumpTable { src: Reg, low: i32, count: u32 }

    /// `key` is not an array index, here and in the other instructions that name one.
    GetNamed { dst: Reg, object: Reg, key: Const, site: Site }
    /// `object.length`
    GetLength { dst: Reg, object: Reg, site: Site, hint: Hint }
    SetNamed { object: Reg, src: Reg, key: Const, site: Site, strict: bool }
    /// CreateDataPropertyOrThrow, for literals and fields.
    DefineNamed { object: Reg, src: Reg, key: Const, site: Site }
    /// Refuses a nullish `object` before it converts `key`, as does `SetKeyed`.
    GetKeyed { dst: Reg, object: Reg, key: Reg, hint: Hint }
    SetKeyed { object: Reg, key: Reg, src: Reg, strict: bool, hint: Hint }
    DefineKeyed { object: Reg, key: Reg, src: Reg }
    Delete { dst: Reg, object: Reg, key: Reg, strict: bool }
    /// `key` holds a private name. Throws if the object lacks it, so it also checks a class's brand.
    GetPrivate { dst: Reg, object: Reg, key: Reg }
    SetPrivate { object: Reg, key: Reg, src: Reg }
    /// Adds a private field or a brand. Throws if the object has it.
    DefinePrivate { object: Reg, key: Reg, src: Reg }

    /// An object with the `count` keys of a `Constant::Keys`, and the values in the registers from `first`.
    /// `count` is at most `MAX_LITERAL_KEYS`, and may be zero.
    CreateObject { dst: Reg, first: Reg, count: u16, keys: Const, site: Site }
    /// An array of the registers from `first`, in which the hole is an elision.
    CreateArray { dst: Reg, first: Reg, count: u16 }
    /// Appends more registers to an array that `CreateArray` made.
    Append { array: Reg, first: Reg, count: u16 }
    /// Appends all that `iterable` yields.
    AppendSpread { array: Reg, iterable: Reg }
    CreateClosure { dst: Reg, scope: Reg, function: Const }
    CreateRegExp { dst: Reg, pattern: Const }

    Call { dst: Reg, window: Reg, count: u16 }
    /// A call that itself writes `undefined` as `this`.
    CallPlain { dst: Reg, window: Reg, count: u16 }
    /// The window holds `new.target` in the place of `this`. Throws if the callee is not a constructor.
    Construct { dst: Reg, window: Reg, count: u16 }
    /// `Call`, whose one argument is an array of the real ones. No iterator is consulted.
    CallSpread { dst: Reg, window: Reg }
    ConstructSpread { dst: Reg, window: Reg }
    /// A rare operation, on the `count` registers from `first`. It needs no window.
    CallRuntime { dst: Reg, function: Runtime, first: Reg, count: u16 }
    Return { src: Reg }
    ReturnUndefined {}
    Throw { src: Reg }
    /// Throws what a `finally` block held back, keeping the place from which it was first thrown.
    Rethrow { src: Reg }
    /// The first instruction of every handler, and reached in no other way.
    Catch { dst: Reg }

    /// Starts `for (… in src)`, with its state in four registers. A nullish `src` has no keys.
    ForInOpen { state: Reg, src: Reg }
    ForInNext { dst: Reg, state: Reg, done: Target }
    /// GetIterator (sync), with its record in two registers, which only the `Iterator…` instructions may read.
    IteratorOpen { state: Reg, src: Reg, hint: Hint }
    /// IteratorStepValue.
    IteratorNext { dst: Reg, state: Reg, done: Target, hint: Hint }
    /// IteratorClose. With `quietly`, for a throw completion, it discards what `return` gives or throws.
    IteratorClose { state: Reg, quietly: bool }

    /// The running function's generator object, or an async function's state and promise. Generators make it after
    /// binding their parameters, and async functions before.
    CreateCoroutine { dst: Reg }
    /// Saves the first `live` registers and leaves the frame. On resumption `received` holds the value sent and the
    /// next register a `Resumption`; the code that follows acts on it. An `Await` can also throw at once.
    Suspend { coroutine: Reg, src: Reg, received: Reg, live: u16, reason: Suspension }
}

impl Opcode {
    /// Whether it has the operands of `Call`, and runs a frame in its window.
    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::CallPlain | Opcode::Construct)
    }
}
