//! Property keys that are constants: `name::length`, `symbol::iterator`.
//!
//! A name that is not hot needs no row here: use `vm.key("…")`. Strings of one character are already constants.

use crate::memory::prefix;
use crate::value::{PropertyKey, Value, tag};

macro_rules! names {
    ($($name:ident $(= $text:literal)?),* $(,)?) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Name { $($name,)* }

        pub(crate) const NAMES: &[&str] = &[$([$($text,)? stringify!($name)][0],)*];

        #[allow(non_upper_case_globals)]
        pub mod name {
            use super::*;
            $(pub const $name: PropertyKey =
                PropertyKey(Value::tagged(tag::STRING, prefix::FIRST_NAME + Name::$name as u32 * prefix::NAME_SIZE));)*
        }
    };
}

names! {
    empty = "", r#return = "return", r#true = "true", r#false = "false", r#async = "async",
    length, prototype, constructor, name, message, stack, cause, errors, callee, caller, arguments, this,
    value, done, next, throw, then, resolve, reject, get, set, writable, enumerable, configurable,
    toString, valueOf, toJSON, toISOString, toLocaleString, join, default, raw, add, has, keys, size, proto = "__proto__",
    undefined, null, boolean, number, string, symbol, bigint, object, function, NaN, Infinity, anonymous, eval,
    lastIndex, index, input, groups, indices, exec, flags, source, global, ignoreCase, multiline, dotAll, unicode,
    unicodeSets, sticky, hasIndices, status, reason, fulfilled, rejected, stackTraceLimit, prepareStackTrace,
    apply, construct, defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys,
    preventExtensions, setPrototypeOf, promise, bound_prefix = "bound ",
    object_Undefined = "[object Undefined]", object_Null = "[object Null]", object_Object = "[object Object]",
    object_Array = "[object Array]", object_Arguments = "[object Arguments]", object_Function = "[object Function]",
    object_Error = "[object Error]", object_Boolean = "[object Boolean]", object_Number = "[object Number]",
    object_String = "[object String]", object_Date = "[object Date]", object_RegExp = "[object RegExp]",
}

macro_rules! symbols {
    (well_known { $($known:ident $(= $text:literal)?),* } private { $($(#[$doc:meta])* $private:ident),* }) => {
        #[allow(non_camel_case_types)]
        enum SymbolName { $($known,)* $($private,)* }

        /// Each symbol's description, and whether it is private.
        pub(crate) const SYMBOLS: &[(&str, bool)] = &[
            $(([$(concat!("Symbol.", $text),)? concat!("Symbol.", stringify!($known))][0], false),)*
            $((concat!("#", stringify!($private)), true),)*
        ];

        #[allow(non_upper_case_globals)]
        pub mod symbol {
            use super::*;

            const fn key(name: SymbolName) -> PropertyKey {
                PropertyKey(Value::tagged(tag::SYMBOL, prefix::FIRST_SYMBOL + name as u32 * prefix::SYMBOL_SIZE))
            }
            $(pub const $known: PropertyKey = key(SymbolName::$known);)*
            $($(#[$doc])* pub const $private: PropertyKey = key(SymbolName::$private);)*

            /// The properties of `Symbol`.
            pub const WELL_KNOWN: &[(&str, PropertyKey)] = &[$(([$($text,)? stringify!($known)][0], $known),)*];
        }
    };
}

symbols! {
    well_known {
        asyncDispose, asyncIterator, dispose, hasInstance, isConcatSpreadable, iterator, r#match = "match", matchAll, replace,
        search, species, split, toPrimitive, toStringTag, unscopables
    }
    private {
        /// An error's stack: a `Values` cell from `Vm::capture_stack` until it is first read or written.
        stack_trace,
        /// See `observation/debugger/async_stacks.rs`.
        async_parcel,
        /// A host object's place in the runtime's table.
        host_data,
        /// How an object, and what inherits from it, is cloned.
        clone_mark,
        /// An error is a trap, which WebAssembly cannot catch.
        trap,
        /// The module that an object stands for.
        module,
        /// Which intrinsic an object is, if a protector relies on it.
        intrinsic,
        /// A standard object's table of the properties that protected code sees.
        originals
    }
}
