//! Property keys and symbols.

use crate::Vm;
use crate::memory::cell::cell;
use crate::memory::{Cell, Kind};
use crate::value::string::INDEX;
use crate::value::{JsString, Value, tag};

cell! {
    pub struct Symbol {
        pub description: Option<JsString>,
    }
}

impl Symbol {
    /// A class's private name, or the engine's own. It is never listed, inherited or shown to a proxy.
    pub const PRIVATE: u16 = 1;
    /// Made by `Symbol.for`.
    pub const REGISTERED: u16 = 2;
    /// The private name that stands for a class's private methods; its description is the class's name.
    pub const BRAND: u16 = 4;

    pub fn new(vm: &mut Vm, description: Option<JsString>, flags: u16) -> Symbol {
        let symbol: Symbol = vm.new_cell(Kind::Symbol);
        symbol.set_description(vm, description);
        symbol.set_flags(vm, flags);
        symbol
    }

    /// `Symbol(description)`
    pub fn display(self, vm: &Vm) -> String {
        let description = self.description(vm).map_or(String::new(), |text| text.to_rust(vm));
        if self.has(vm, Symbol::PRIVATE) { description } else { format!("Symbol({description})") }
    }
}

/// An array index, an atom that is not one, or a symbol. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct PropertyKey(pub(crate) Value);

impl PropertyKey {
    /// For an atom that spells no index.
    pub fn of_atom_at(offset: u32) -> PropertyKey {
        PropertyKey(JsString(offset).into())
    }

    /// For a symbol or a private name.
    pub fn of_symbol(symbol: Value) -> PropertyKey {
        PropertyKey(symbol)
    }

    pub const MAX_INDEX: u32 = u32::MAX - 1;

    /// `index` is at most `MAX_INDEX`.
    #[inline(always)]
    pub const fn index(index: u32) -> PropertyKey {
        PropertyKey(Value::tagged(tag::INT, index))
    }

    /// The key for any position in an array-like object.
    #[inline]
    pub fn from_position(vm: &mut Vm, position: u64) -> PropertyKey {
        match u32::try_from(position) {
            Ok(index) if index <= PropertyKey::MAX_INDEX => PropertyKey::index(index),
            _ => vm.key(itoa::Buffer::new().format(position)),
        }
    }

    #[inline(always)]
    pub(crate) fn from_atom(vm: &Vm, atom: JsString) -> PropertyKey {
        if atom.has(vm, INDEX)
            && let Some(index) = crate::value::Flat(atom).units(vm).array_index()
        {
            return PropertyKey::index(index);
        }
        PropertyKey(atom.into())
    }

    /// The key at a heap offset, which is an atom's or a symbol's.
    #[inline]
    pub(crate) fn at(vm: &Vm, offset: u32) -> PropertyKey {
        let is_symbol = Symbol(offset).kind(vm) == Kind::Symbol;
        PropertyKey(Value::tagged(if is_symbol { tag::SYMBOL } else { tag::STRING }, offset))
    }

    /// The heap offset of a key that is not an index.
    #[inline(always)]
    pub const fn offset(self) -> u32 {
        self.0.payload()
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.is_int().then_some(self.0.payload())
    }

    #[inline(always)]
    pub fn as_atom(self) -> Option<JsString> {
        self.0.as_string()
    }

    /// The string of a key from [`crate::value::name`].
    #[inline(always)]
    pub const fn atom(self) -> JsString {
        JsString(self.0.payload())
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.as_symbol()
    }

    #[inline]
    pub fn is_private(self, vm: &Vm) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.has(vm, Symbol::PRIVATE))
    }

    /// The key as scripts see it: a string or a symbol.
    #[inline]
    pub fn to_value(self, vm: &mut Vm) -> Value {
        self.as_index().map_or(self.0, |index| JsString::from_integer(vm, index.into()).into())
    }

    /// The key in a form that a slot or a `List` can keep. Not for scripts' eyes.
    #[inline(always)]
    pub const fn to_stored(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub const fn from_stored(value: Value) -> PropertyKey {
        PropertyKey(value)
    }

    /// For messages.
    pub fn display(self, vm: &Vm) -> String {
        match (self.as_index(), self.as_symbol()) {
            (Some(index), _) => index.to_string(),
            (_, Some(symbol)) => symbol.display(vm),
            _ => self.0.display(vm),
        }
    }
}

impl From<Symbol> for PropertyKey {
    fn from(symbol: Symbol) -> PropertyKey {
        PropertyKey(symbol.into())
    }
}
