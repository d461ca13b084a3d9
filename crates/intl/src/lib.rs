//! `Intl`, `Temporal` and the `toLocale…` methods, on ICU4X and `temporal_rs`. Knows nothing of tiers or Node.
//!
//! **Nothing is made until it is used.** A new realm gets two lazy namespaces and a handful of methods. The classes are made when a
//! script first looks inside a namespace.
//!
//! **The heap holds plain data.** An `Intl` object keeps its resolved options as one string, its [`settings::Settings`]. The
//! formatter for those settings is built on demand and kept in the runtime's [`cache`], which a snapshot leaves behind. A
//! `Temporal` object keeps numbers, from which each method rebuilds the value that `temporal_rs` works on.
//!
//! **Dates and numbers are laid out here, from ICU4X's data.** Its own formatters offer fewer choices than ECMA-402, and would be
//! compiled once for each set of fields. Collation, plurals, lists, segments and the names of time zones are ICU4X's whole.
//! `supplement.txt` has the few conventions that its data leaves out.

#![forbid(unsafe_code)]

mod ascii_order;
mod cache;
mod case;
mod class;
mod collator;
mod data;
mod date_time;
mod display_names;
mod duration_format;
mod list_format;
mod locale;
mod number;
mod options;
mod parts;
mod plural_rules;
mod relative_time;
mod segmenter;
mod service;
mod settings;
mod supported;
mod temporal;

use class::Class;
use glowplug_builtins::for_extensions::{define_global, define_tag};
use glowplug_vm::for_builtins::{Call, Completion, Function, Intrinsic, JsString, Native, Object, Symbol, Value, Vm};

/// Lists the classes, and the tables to give to `Vm::new`.
macro_rules! tables {
    (classes: [$($class:path,)*], others: [$($table:expr,)*]) => {
        static CLASSES: &[&Class] = &[$(&$class,)*];
        pub static NATIVES: &[&[Native]] = &[$($class.natives,)* $($table,)*];
    };
}

tables! {
    classes: [
        date_time::CLASS,
        number::CLASS,
        collator::CLASS,
        plural_rules::CLASS,
        relative_time::CLASS,
        list_format::CLASS,
        locale::object::CLASS,
        display_names::CLASS,
        segmenter::CLASS,
        duration_format::CLASS,
        temporal::plain_date::CLASS,
        temporal::plain_time::CLASS,
        temporal::plain_date_time::CLASS,
        temporal::zoned_date_time::CLASS,
        temporal::duration::CLASS,
        temporal::instant::CLASS,
        temporal::plain_year_month::CLASS,
        temporal::plain_month_day::CLASS,
    ],
    others: [
        &HELPERS,
        &FUNCTIONS,
        &STRING_METHODS,
        &number::NUMBER_METHODS,
        &number::BIGINT_METHODS,
        &date_time::DATE_METHODS,
        &collator::BOUND,
        &number::BOUND,
        &date_time::BOUND,
        &segmenter::SEGMENTS_METHODS,
        &segmenter::ITERATOR_METHODS,
        &temporal::now::FUNCTIONS,
    ]
}

static HELPERS: [Native; 3] = [
    Native::method("Intl", 0, fill_intl).hidden(),
    Native::method("Temporal", 0, fill_temporal).hidden(),
    Native::method("timeZoneName", 1, date_time::name_system_zone).hidden(),
];

static FUNCTIONS: [Native; 2] = [
    Native::method("getCanonicalLocales", 1, locale::get_canonical_locales),
    Native::method("supportedValuesOf", 1, supported::supported_values_of),
];

static STRING_METHODS: [Native; 3] = [
    Native::method("localeCompare", 1, collator::locale_compare),
    Native::method("toLocaleLowerCase", 0, case::to_lower),
    Native::method("toLocaleUpperCase", 0, case::to_upper),
];

/// Adds the two globals to the current realm, and replaces its `toLocale…` methods.
pub fn install(vm: &mut Vm) -> Completion<()> {
    let [intl, temporal, zone_namer] = &HELPERS;
    for (intrinsic, filler) in [(Intrinsic::Intl, intl), (Intrinsic::Temporal, temporal)] {
        let namespace = Object::lazy(vm, filler)?;
        vm.realm().set_intrinsic(vm, intrinsic, namespace);
        define_global(vm, filler.name, namespace)?;
    }
    let zone_namer = Function::native(vm, zone_namer, &[]).object();
    vm.realm().set_intrinsic(vm, Intrinsic::TimeZoneNamer, zone_namer);
    vm.intrinsic(Intrinsic::StringPrototype).install(vm, &STRING_METHODS)?;
    vm.intrinsic(Intrinsic::NumberPrototype).install(vm, &number::NUMBER_METHODS)?;
    vm.intrinsic(Intrinsic::BigIntPrototype).install(vm, &number::BIGINT_METHODS)?;
    vm.intrinsic(Intrinsic::DatePrototype).install(vm, &date_time::DATE_METHODS)
}

fn define_classes(vm: &mut Vm, namespace: Intrinsic) -> Completion<()> {
    CLASSES.iter().filter(|class| class.namespace == namespace).try_for_each(|class| class.define(vm))
}

fn fill_intl(vm: &mut Vm, _: Call) -> Completion {
    let intl = vm.intrinsic(Intrinsic::Intl);
    intl.install(vm, &FUNCTIONS)?;
    define_tag(vm, intl, "Intl")?;
    define_classes(vm, Intrinsic::Intl)?;
    segmenter::define_prototypes(vm)?;
    let description = JsString::new(vm, "IntlLegacyConstructedSymbol");
    let symbol = Value::from(Symbol::new(vm, Some(description), 0)).to_object(vm)?;
    vm.realm().set_intrinsic(vm, Intrinsic::IntlFallbackSymbol, symbol);
    Ok(Value::UNDEFINED)
}

fn fill_temporal(vm: &mut Vm, _: Call) -> Completion {
    let temporal = vm.intrinsic(Intrinsic::Temporal);
    define_tag(vm, temporal, "Temporal")?;
    temporal::now::define(vm, temporal)?;
    define_classes(vm, Intrinsic::Temporal).map(|()| Value::UNDEFINED)
}
