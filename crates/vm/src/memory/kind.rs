//! Every kind of cell.

use crate::value::{PropertyKey, name};

macro_rules! kinds {
    (
        cells { $($(#[$cell_doc:meta])* $cell:ident,)* }
        objects { $($(#[$object_doc:meta])* $object:ident: $slots:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Kind { $($(#[$cell_doc])* $cell,)* $($(#[$object_doc])* $object,)* }

        impl Kind {
            pub const ALL: &'static [Kind] = &[$(Kind::$cell,)* $(Kind::$object,)*];

            /// How many internal slots an object of this kind has, before its inline properties.
            #[inline(always)]
            pub const fn internal_slots(self) -> u32 {
                match self {
                    $(Kind::$cell => 0,)*
                    $(Kind::$object => $slots,)*
                }
            }

            #[inline(always)]
            pub fn from_byte(byte: u8) -> Kind {
                match byte {
                    $(byte if byte == Kind::$cell as u8 => Kind::$cell,)*
                    $(byte if byte == Kind::$object as u8 => Kind::$object,)*
                    _ => Kind::Bytes,
                }
            }
        }
    };
}

kinds! {
    cells {
        Bytes,
        /// Laid out as `Bytes`, for the contents of a buffer.
        BufferBytes,
        String,
        Symbol,
        BigInt,
        Values,
        Scope,
        Shape,
        PrototypeInfo,
        Validity,
        Accessor,
        Described,
        Table,
        TableStore,
        Script,
        ScopeInfo,
        Code,
        Bytecode,
        Feedback,
        MoreEntries,
        MachineCode,
        SavedRegisters,
        Job,
        Pattern,
        Module,
        Realm,
        Roots,
    }
    // An object's internal slots hold values, so a new kind of object needs nothing but its row.
    objects {
        Ordinary: 0,
        Array: 1,
        Arguments: 0,
        MappedArguments: 3,
        Function: 2,
        BoundFunction: 2,
        Proxy: 2,
        Namespace: 2,
        Error: 0,
        CallSite: 2,
        BooleanObject: 1,
        NumberObject: 1,
        StringObject: 1,
        SymbolObject: 1,
        BigIntObject: 1,
        Date: 1,
        RegExp: 1,
        RawJson: 1,
        Map: 1,
        Set: 1,
        WeakMap: 1,
        WeakSet: 1,
        /// The collector replaces its slot with `undefined` when the target dies.
        WeakRef: 1,
        FinalizationRegistry: 3,
        DisposableStack: 1,
        AsyncDisposableStack: 1,
        Promise: 2,
        Generator: 2,
        AsyncGenerator: 4,
        AsyncFunctionState: 3,
        ArrayIterator: 3,
        MapIterator: 4,
        SetIterator: 4,
        StringIterator: 2,
        RegExpStringIterator: 4,
        AsyncFromSyncIterator: 2,
        IteratorHelper: 8,
        IteratorWrapper: 2,
        /// A namespace whose properties are made on first use: see `Object::lazy`.
        Lazy: 1,
        IntlObject: 4,
        TemporalValue: 5,
        TemporalDuration: 10,
        WasmModule: 2,
        WasmInstance: 4,
        WasmMemory: 3,
        WasmTable: 4,
        WasmGlobal: 3,
        WasmTag: 1,
        WasmException: 3,
        // From here on, only the first slot holds a value: see `Kind::is_binary`.
        ArrayBuffer: 5,
        SharedArrayBuffer: 5,
        DataView: 6,
        Int8Array: 6,
        Uint8Array: 6,
        Uint8ClampedArray: 6,
        Int16Array: 6,
        Uint16Array: 6,
        Int32Array: 6,
        Uint32Array: 6,
        Float32Array: 6,
        Float64Array: 6,
        Float16Array: 6,
        BigInt64Array: 6,
        BigUint64Array: 6,
    }
}

impl Kind {
    #[inline(always)]
    pub fn is_object(self) -> bool {
        self >= Kind::Ordinary
    }

    #[inline(always)]
    pub fn is_typed_array(self) -> bool {
        (Kind::Int8Array..=Kind::BigUint64Array).contains(&self)
    }

    /// What `Object.prototype.toString` gives for an object with no tag. A proxy's depends on its target.
    pub const fn untagged_description(self) -> PropertyKey {
        match self {
            Kind::Array => name::object_Array,
            Kind::Arguments | Kind::MappedArguments => name::object_Arguments,
            Kind::Function | Kind::BoundFunction => name::object_Function,
            Kind::Error => name::object_Error,
            Kind::BooleanObject => name::object_Boolean,
            Kind::NumberObject => name::object_Number,
            Kind::StringObject => name::object_String,
            Kind::Date => name::object_Date,
            Kind::RegExp => name::object_RegExp,
            _ => name::object_Object,
        }
    }

    /// Whether objects of this kind are laid out as a [`crate::object::Function`].
    #[inline(always)]
    pub fn has_code(self) -> bool {
        (Kind::Function..=Kind::Proxy).contains(&self)
    }
}
