//! What a node's result can be.

use glowplug_vm::for_compilers::{Value, tag};

/// How a result is held in a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Rep {
    None,
    Tagged,
    /// With zeros in the register's upper half.
    Int32,
    Float64,
    /// A heap offset or an address. An input that is a *cell* may be an offset or a tagged value.
    Word,
}

/// A set of kinds of value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Type(pub(in crate::optimizer) u16);

impl Type {
    pub(crate) const NONE: Type = Type(0);
    pub(crate) const INT: Type = Type(1);
    pub(crate) const DOUBLE: Type = Type(2);
    pub(crate) const NUMBER: Type = Type(3);
    pub(crate) const STRING: Type = Type(4);
    pub(crate) const OBJECT: Type = Type(8);
    pub(crate) const BOOLEAN: Type = Type(16);
    pub(crate) const NULLISH: Type = Type(32);
    pub(crate) const SYMBOL: Type = Type(64);
    pub(crate) const BIGINT: Type = Type(128);
    /// The hole, or a cell of the engine's own.
    pub(crate) const INTERNAL: Type = Type(256);
    pub(crate) const ANY: Type = Type(511);
    /// Those that are equal only if their bits are.
    pub(crate) const UNIQUE: Type = Type::OBJECT.or(Type::BOOLEAN).or(Type::NULLISH).or(Type::SYMBOL);
    /// Those that are not in the heap.
    pub(crate) const IMMEDIATE: Type = Type::NUMBER.or(Type::BOOLEAN).or(Type::NULLISH);

    pub(crate) fn of(value: Value) -> Type {
        match value.tag() {
            ..tag::INT => Type::DOUBLE,
            tag::INT => Type::INT,
            tag::STRING => Type::STRING,
            tag::OBJECT => Type::OBJECT,
            tag::SYMBOL => Type::SYMBOL,
            tag::BIGINT => Type::BIGINT,
            _ if value.is_nullish() => Type::NULLISH,
            _ if value.as_bool().is_some() => Type::BOOLEAN,
            _ => Type::INTERNAL,
        }
    }

    pub(crate) const fn or(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }

    pub(crate) fn is(self, other: Type) -> bool {
        self.0 & !other.0 == 0
    }

    pub(crate) fn may_be(self, other: Type) -> bool {
        self.0 & other.0 != 0
    }
}
