//! Functions written in Rust. They stand in static tables, and the heap knows each by its number.

use crate::Vm;
use crate::code::Code;
use crate::execution::{ArgumentCount, Completion, Frame};
use crate::memory::{Cell, Kind};
use crate::object::{Attributes, Descriptor, Function, Object};
use crate::value::{PropertyKey, Value};
use glowplug_bytecode::Reg;
use std::cell::OnceCell;

pub(crate) type NativeFn = fn(&mut Vm, Call) -> Completion;
pub(crate) type StepFn = fn(&mut Vm, Object) -> Completion<Option<Value>>;

/// A native function's view of its frame. It is valid until the function returns.
#[derive(Clone, Copy)]
pub struct Call {
    frame: Frame,
    count: ArgumentCount,
}

impl Call {
    /// Meaningless in a construction.
    #[inline(always)]
    pub fn this(self) -> Value {
        self.frame.get(Reg::THIS)
    }

    #[inline(always)]
    pub fn callee(self) -> Function {
        self.frame.callee()
    }

    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        self.count.is_constructing().then(|| self.this().assume())
    }

    #[inline(always)]
    pub fn args(&self) -> &[Value] {
        self.frame.slice(Reg::FIRST_PARAMETER, self.count.get())
    }

    /// `undefined` if it is missing.
    #[inline(always)]
    pub fn arg(self, index: usize) -> Value {
        self.args().get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    /// The arguments from `first` on, if there are any.
    #[inline(always)]
    pub fn rest(&self, first: usize) -> &[Value] {
        self.args().get(first..).unwrap_or(&[])
    }
}

macro_rules! thunks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A built-in whose common cases a compiler may run without entering Rust. Unless a comment says otherwise,
        /// it is the standard function of that name.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Thunk { $($(#[$doc])* $name,)* }

        impl Thunk {
            pub const ALL: &'static [Thunk] = &[$(Thunk::$name,)*];
        }
    };
}

thunks! {
    FunctionCall, FunctionApply,
    /// What a bound function runs.
    BoundFunction,
    ObjectToString, ObjectHasOwnProperty,
    ArrayIsArray, ArrayPush, ArrayPop,
    StringCharCodeAt, StringCharAt, StringCodePointAt, StringFromCharCode,
    MathAbs, MathFloor, MathCeil, MathRound, MathTrunc, MathSqrt, MathMin, MathMax, MathImul, MathClz32,
    /// These keep a `Table` in internal slot 0.
    MapGet, MapHas, SetHas, WeakMapGet, WeakMapHas, WeakSetHas,
    GeneratorNext, ArrayIteratorNext, MapIteratorNext, SetIteratorNext, StringIteratorNext,
    /// The getter.
    TypedArrayLength,
    /// What a function of WebAssembly runs. See `foreign.rs`.
    Foreign,
}

/// What a built-in does, for those that know a shorter way to do it than a call.
#[derive(Clone, Copy)]
pub enum Shortcut {
    /// An iterator's `next`: loops over an object of this kind call the function instead, and make no result objects.
    Step(Kind, StepFn),
    /// It converts its first argument to a number, and gives this function of that.
    OfNumber(fn(f64) -> f64),
    /// Given one argument that is of this type already, it gives that back.
    KeepsInt,
    KeepsNumber,
    KeepsString,
    KeepsObject,
    /// Given an int32, it gives this answer.
    SaysOfInt(bool),
    /// The function of that name.
    Array,
    Boolean,
    MathPow,
    MathRandom,
    ReflectApply,
    /// The getter of typed arrays.
    ByteLength,
    /// The methods of a `DataView`, for the elements of this kind of typed array.
    ViewGet(Kind),
    ViewSet(Kind),
    /// The function of that name.
    BigInt,
    /// `BigInt.asIntN` or `asUintN`.
    WrapBigInt {
        is_signed: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Method,
    Getter,
    Setter,
    Constructor,
}

/// FNV-1a. A table has its names' hashes ready, since the names lie on many pages that a start need not touch.
pub const fn hash_of_name(name: &str) -> u32 {
    let (mut hash, mut rest) = (0x811c_9dc5_u32, name.as_bytes());
    while let [byte, others @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), others);
    }
    hash
}

/// A row of a table that is given to [`Vm::new`]. It must be in a `static`, since it is known by its address.
pub struct Native {
    pub name: &'static str,
    pub(crate) name_hash: u32,
    pub(crate) length: u16,
    pub(crate) function: NativeFn,
    pub(crate) role: Role,
    symbol: Option<PropertyKey>,
    pub thunk: Option<Thunk>,
    pub shortcut: Option<Shortcut>,
    pub(crate) is_hidden: bool,
}

impl Native {
    pub const fn method(name: &'static str, length: u16, function: NativeFn) -> Native {
        Native {
            name,
            name_hash: hash_of_name(name),
            length,
            function,
            role: Role::Method,
            symbol: None,
            thunk: None,
            shortcut: None,
            is_hidden: false,
        }
    }

    /// It returns an object whenever it is constructing.
    pub const fn constructor(name: &'static str, length: u16, function: NativeFn) -> Native {
        Native { role: Role::Constructor, ..Native::method(name, length, function) }
    }

    /// `name` is the property's, with no "get".
    pub const fn getter(name: &'static str, function: NativeFn) -> Native {
        Native { role: Role::Getter, ..Native::method(name, 0, function) }
    }

    pub const fn setter(name: &'static str, function: NativeFn) -> Native {
        Native { role: Role::Setter, ..Native::method(name, 1, function) }
    }

    /// Installs under a well-known symbol. The name is then like "[Symbol.iterator]".
    #[must_use]
    pub const fn keyed(self, symbol: PropertyKey) -> Native {
        Native { symbol: Some(symbol), ..self }
    }

    #[must_use]
    pub const fn with_thunk(self, thunk: Thunk) -> Native {
        Native { thunk: Some(thunk), ..self }
    }

    /// For a function that only passes a call on or helps the engine: stack traces leave it out.
    #[must_use]
    pub const fn hidden(self) -> Native {
        Native { is_hidden: true, ..self }
    }

    #[must_use]
    pub const fn with_shortcut(self, shortcut: Shortcut) -> Native {
        Native { shortcut: Some(shortcut), ..self }
    }
}

#[derive(Clone)]
pub(crate) struct Natives {
    pub(crate) rows: Vec<&'static Native>,
    /// Each table's address and the number of its first row.
    tables: Vec<(usize, u32)>,
    /// The same, by address. A run from an image may never need it.
    sorted: OnceCell<Vec<(usize, u32)>>,
    /// By a row's address: the number that was last found. A few rows make closures all the time.
    recent: [std::cell::Cell<u32>; 32],
}

/// Their rows are numbered first. Functions are made from them all the time, so finding a number must be quick.
#[inline(always)]
fn first_tables() -> [&'static [Native]; 4] {
    [
        &crate::object::function::NATIVES,
        &crate::object::proxy::NATIVES,
        &crate::realm::promise::NATIVES,
        &crate::buffer::NATIVES,
    ]
}

impl Natives {
    pub(crate) fn new(library: &[&'static [Native]]) -> Natives {
        let own = first_tables();
        let mut natives = Natives {
            rows: Vec::with_capacity(1536),
            tables: Vec::with_capacity(128),
            sorted: OnceCell::new(),
            recent: Default::default(),
        };
        let all =
            own.iter().chain(crate::execution::runtime::NATIVES).chain(crate::realm::module::NATIVES).chain(library);
        for table in all.filter(|table| !table.is_empty()) {
            natives.tables.push((table.as_ptr() as usize, natives.rows.len() as u32));
            natives.rows.extend(*table);
        }
        natives
    }

    /// # Panics
    /// If the row's table was not given to `Vm::new`, which is a bug in the embedder.
    #[inline(always)]
    pub(crate) fn number(&self, native: &'static Native) -> u32 {
        let mut first = 0;
        for table in first_tables() {
            if let Some(row) = table.element_offset(native) {
                return (first + row) as u32;
            }
            first += table.len();
        }
        let recent = &self.recent[std::ptr::from_ref(native) as usize / size_of::<Native>() % self.recent.len()];
        if !std::ptr::eq(self.rows[recent.get() as usize], native) {
            recent.set(self.search_number(native));
        }
        recent.get()
    }

    fn search_number(&self, native: &'static Native) -> u32 {
        let address = std::ptr::from_ref(native) as usize;
        let tables = self.sorted.get_or_init(|| {
            let mut tables = self.tables.clone();
            tables.sort_unstable();
            tables
        });
        let before = &tables[..tables.partition_point(|&(start, _)| start <= address)];
        let number = before.last().map(|&(start, first)| first as usize + (address - start) / size_of::<Native>());
        let is_native = |&number: &usize| self.rows.get(number).is_some_and(|&row| std::ptr::eq(row, native));
        number.filter(is_native).unwrap_or_else(|| panic!("the table of `{}` is not registered", native.name)) as u32
    }
}

#[inline]
pub(crate) extern "C" fn call_native(vm: &mut Vm, frame: Frame, count: ArgumentCount, code: u32) -> Value {
    (vm.frame, vm.pc, vm.argument_count) = (frame, 0, count.get());
    let function = vm.natives.rows[Code(code).start(vm) as usize].function;
    if vm.recording.is_some() || vm.is_interrupted() {
        return call_attentively(vm, function, Call { frame, count });
    }
    function(vm, Call { frame, count }).unwrap_or(Value::EXCEPTION)
}

#[cold]
fn call_attentively(vm: &mut Vm, function: NativeFn, call: Call) -> Value {
    vm.sample_caller();
    let result = vm.poll().and_then(|()| function(vm, call)).unwrap_or(Value::EXCEPTION);
    vm.sample();
    result
}

impl Vm {
    /// The current realm's code for a native function.
    #[inline]
    pub(crate) fn native_code(&mut self, native: &'static Native) -> Code {
        let (realm, number) = (self.realm(), self.natives.number(native));
        realm.native_codes(self).get(self, number).as_cell().unwrap_or_else(|| Code::of_native(self, realm, number))
    }
}

impl Object {
    /// Adds a table's functions as properties, with the attributes that built-ins usually have.
    pub fn install(self, vm: &mut Vm, table: &'static [Native]) -> Completion<()> {
        // A few more properties usually follow.
        let shape = self.own_shape(vm)?;
        shape.owned_table(vm).reserve(vm, shape.count(vm) + table.len() as u32 + 2)?;
        for native in table {
            let key = native.symbol.unwrap_or_else(|| vm.key(native.name));
            let function = Function::native(vm, native, &[]).object();
            let accessor = Descriptor { enumerable: Some(false), configurable: Some(true), ..Descriptor::default() };
            let descriptor = match native.role {
                Role::Method | Role::Constructor => Descriptor::data(function, Attributes::HIDDEN),
                Role::Getter => Descriptor { get: Some(Some(function)), ..accessor },
                Role::Setter => Descriptor { set: Some(Some(function)), ..accessor },
            };
            self.define_or_throw(vm, key, &descriptor)?;
        }
        Ok(())
    }

    /// Whether this is a function, of any realm, made from this row.
    #[inline]
    pub fn is_native(self, vm: &Vm, native: &'static Native) -> bool {
        self.is(vm, Kind::Function)
            && Function::at(self.0).code(vm).native(vm).is_some_and(|row| std::ptr::eq(row, native))
    }
}
