//! Types, as far as the supported features have them.

use wasmparser::{AbstractHeapType, HeapType, RefType, ValType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    I32,
    I64,
    F32,
    F64,
    V128,
    FuncRef,
    ExternRef,
    ExnRef,
}

impl Type {
    pub(crate) const ALL: [Type; 8] =
        [Type::I32, Type::I64, Type::F32, Type::F64, Type::V128, Type::FuncRef, Type::ExternRef, Type::ExnRef];

    pub(crate) fn is_reference(self) -> bool {
        matches!(self, Type::FuncRef | Type::ExternRef | Type::ExnRef)
    }

    /// What a local starts with.
    pub(crate) fn default_bits(self) -> super::Bits {
        if self.is_reference() { glowplug_vm::for_builtins::Value::NULL.bits().into() } else { 0 }
    }

    /// Whether it has only 32 bits.
    pub(crate) fn is_narrow(self) -> bool {
        matches!(self, Type::I32 | Type::F32)
    }
}

impl From<RefType> for Type {
    fn from(reference: RefType) -> Type {
        match reference.heap_type() {
            HeapType::Abstract { ty: AbstractHeapType::Func, .. } => Type::FuncRef,
            HeapType::Abstract { ty: AbstractHeapType::Exn | AbstractHeapType::NoExn, .. } => Type::ExnRef,
            _ => Type::ExternRef,
        }
    }
}

impl From<ValType> for Type {
    fn from(value: ValType) -> Type {
        match value {
            ValType::I32 => Type::I32,
            ValType::I64 => Type::I64,
            ValType::F32 => Type::F32,
            ValType::F64 => Type::F64,
            ValType::V128 => Type::V128,
            ValType::Ref(reference) => reference.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub(crate) parameters: Box<[Type]>,
    pub(crate) results: Box<[Type]>,
}

impl Signature {
    pub(crate) fn types(&self) -> impl Iterator<Item = Type> {
        self.parameters.iter().chain(&self.results).copied()
    }
}

/// In elements, or in pages.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) initial: u64,
    pub(crate) maximum: Option<u64>,
}

impl Limits {
    /// Whether something with these limits can be imported as having the others.
    pub(crate) fn fit(self, wanted: Limits) -> bool {
        self.initial >= wanted.initial && wanted.maximum.is_none_or(|most| self.maximum.is_some_and(|own| own <= most))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TableType {
    pub(crate) element: Type,
    pub(crate) limits: Limits,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryType {
    pub(crate) limits: Limits,
    pub(crate) is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GlobalType {
    pub(crate) content: Type,
    pub(crate) is_mutable: bool,
}

/// What can be imported and exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Function,
    Table,
    Memory,
    Global,
    Tag,
}

impl Space {
    pub(crate) fn name(self) -> &'static str {
        ["function", "table", "memory", "global", "tag"][self as usize]
    }
}
