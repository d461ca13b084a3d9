//! The objects of a realm that the engine refers to by name.

macro_rules! intrinsics {
    (
        prototypes { $($prototype:ident: $parent:ident,)* }
        others { $($(#[$doc:meta])* $other:ident,)* }
    ) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Intrinsic { ObjectPrototype, FunctionPrototype, $($prototype,)* $($(#[$doc])* $other,)* }

        impl Intrinsic {
            pub(crate) const COUNT: u32 = 2 + [$(Intrinsic::$prototype,)* $(Intrinsic::$other,)*].len() as u32;
            /// Each with its own prototype, which comes earlier.
            pub(crate) const PROTOTYPES: &'static [(Intrinsic, Intrinsic)] =
                &[$((Intrinsic::$prototype, Intrinsic::$parent),)*];
        }
    };
}

intrinsics! {
    // A new realm has these, empty, for the library to fill.
    prototypes {
        ArrayPrototype: ObjectPrototype,
        BooleanPrototype: ObjectPrototype,
        NumberPrototype: ObjectPrototype,
        StringPrototype: ObjectPrototype,
        SymbolPrototype: ObjectPrototype,
        BigIntPrototype: ObjectPrototype,
        DatePrototype: ObjectPrototype,
        RegExpPrototype: ObjectPrototype,

        ErrorPrototype: ObjectPrototype,
        AggregateErrorPrototype: ErrorPrototype,
        EvalErrorPrototype: ErrorPrototype,
        RangeErrorPrototype: ErrorPrototype,
        ReferenceErrorPrototype: ErrorPrototype,
        SuppressedErrorPrototype: ErrorPrototype,
        SyntaxErrorPrototype: ErrorPrototype,
        TypeErrorPrototype: ErrorPrototype,
        UriErrorPrototype: ErrorPrototype,
        CallSitePrototype: ObjectPrototype,

        IteratorPrototype: ObjectPrototype,
        ArrayIteratorPrototype: IteratorPrototype,
        MapIteratorPrototype: IteratorPrototype,
        SetIteratorPrototype: IteratorPrototype,
        StringIteratorPrototype: IteratorPrototype,
        RegExpStringIteratorPrototype: IteratorPrototype,
        IteratorHelperPrototype: IteratorPrototype,
        WrapForValidIteratorPrototype: IteratorPrototype,
        GeneratorPrototype: IteratorPrototype,
        AsyncIteratorPrototype: ObjectPrototype,
        AsyncGeneratorPrototype: AsyncIteratorPrototype,
        AsyncFromSyncIteratorPrototype: AsyncIteratorPrototype,
        GeneratorFunctionPrototype: FunctionPrototype,
        AsyncFunctionPrototype: FunctionPrototype,
        AsyncGeneratorFunctionPrototype: FunctionPrototype,
        PromisePrototype: ObjectPrototype,

        MapPrototype: ObjectPrototype,
        SetPrototype: ObjectPrototype,
        WeakMapPrototype: ObjectPrototype,
        WeakSetPrototype: ObjectPrototype,
        WeakRefPrototype: ObjectPrototype,
        FinalizationRegistryPrototype: ObjectPrototype,
        DisposableStackPrototype: ObjectPrototype,
        AsyncDisposableStackPrototype: ObjectPrototype,

        ArrayBufferPrototype: ObjectPrototype,
        SharedArrayBufferPrototype: ObjectPrototype,
        DataViewPrototype: ObjectPrototype,
        TypedArrayPrototype: ObjectPrototype,
        Int8ArrayPrototype: TypedArrayPrototype,
        Uint8ArrayPrototype: TypedArrayPrototype,
        Uint8ClampedArrayPrototype: TypedArrayPrototype,
        Int16ArrayPrototype: TypedArrayPrototype,
        Uint16ArrayPrototype: TypedArrayPrototype,
        Int32ArrayPrototype: TypedArrayPrototype,
        Uint32ArrayPrototype: TypedArrayPrototype,
        Float32ArrayPrototype: TypedArrayPrototype,
        Float64ArrayPrototype: TypedArrayPrototype,
        Float16ArrayPrototype: TypedArrayPrototype,
        BigInt64ArrayPrototype: TypedArrayPrototype,
        BigUint64ArrayPrototype: TypedArrayPrototype,

        WasmModulePrototype: ObjectPrototype,
        WasmInstancePrototype: ObjectPrototype,
        WasmMemoryPrototype: ObjectPrototype,
        WasmTablePrototype: ObjectPrototype,
        WasmGlobalPrototype: ObjectPrototype,
        WasmTagPrototype: ObjectPrototype,
        WasmExceptionPrototype: ObjectPrototype,
        WasmCompileErrorPrototype: ErrorPrototype,
        WasmLinkErrorPrototype: ErrorPrototype,
        WasmRuntimeErrorPrototype: ErrorPrototype,
    }
    // The library sets these, but for the first.
    others {
        ThrowTypeError,
        Object,
        Function,
        Array,
        /// `Array.prototype.values`
        ArrayValues,
        Error,
        Promise,
        /// `Promise.prototype.then`
        PromiseThen,
        Iterator,
        ArrayBuffer,
        SharedArrayBuffer,

        Eval,
        RegExp,
        /// `WebAssembly.JSTag`
        WasmJsTag,

        /// A function from a time value to the long name of the system's zone, if the realm has one.
        TimeZoneNamer,
        /// The symbol of ECMA-402's legacy constructors, in a wrapper.
        IntlFallbackSymbol,
        // These two are lazy, and the prototypes after them are set as they are filled.
        Intl,
        Temporal,
        CollatorPrototype,
        DateTimeFormatPrototype,
        DisplayNamesPrototype,
        DurationFormatPrototype,
        ListFormatPrototype,
        LocalePrototype,
        NumberFormatPrototype,
        PluralRulesPrototype,
        RelativeTimeFormatPrototype,
        SegmenterPrototype,
        SegmentsPrototype,
        SegmentIteratorPrototype,
        DurationPrototype,
        InstantPrototype,
        PlainDatePrototype,
        PlainDateTimePrototype,
        PlainMonthDayPrototype,
        PlainTimePrototype,
        PlainYearMonthPrototype,
        ZonedDateTimePrototype,
    }
}
