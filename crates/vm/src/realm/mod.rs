//! Realms, and the cell from which everything else is reached.

mod deferred;
mod intrinsics;
pub(crate) mod module;
pub(crate) mod promise;
mod promise_hooks;

pub use intrinsics::Intrinsic;
pub use promise::{Capability, Promise, PromiseState, Rejection};

use crate::Vm;
use crate::code::Code;
use crate::execution::Completion;
use crate::memory::cell::cell;
use crate::memory::{Bytes, Cell, Kind, Table, Values};
use crate::object::function::{EMPTY_FUNCTION, THROW_TYPE_ERROR};
use crate::object::{Accessor, Attributes, Function, Integrity, Object, PrototypeInfo, Shape};
use crate::pattern::Pattern;
use crate::realm::promise::Job;
use crate::value::{Flat, JsString, PropertyKey, Value, name, symbol};
use glowplug_bytecode::FunctionKind;

cell! {
    /// What all the realms of a runtime share.
    pub struct Roots {
        pub(crate) null_prototype_info: PrototypeInfo,
        pub first_realm: Option<Realm>,
        /// For `Symbol.for`, by contents.
        pub symbol_registry: Table,
        pub(crate) first_job: Option<Job>,
        pub(crate) last_job: Option<Job>,
        /// From each rejected promise that the embedder has yet to hear of to an async context: see `take_rejection`.
        pub(crate) unhandled_rejections: Table,
        /// See [`Vm::set_promise_hooks`].
        pub(crate) promise_hooks: Option<Values>,
        /// Its keys stay alive until the jobs have run, as `WeakRef` requires.
        pub kept_alive: Option<Table>,
        /// From each owner, held weakly, to what to call after a full collection.
        pub(crate) finalizers: Option<Table>,
        /// From each delayed callback to its deadline, of which `next_deadline` is the earliest.
        pub(crate) timers: Option<Table>,
        pub(crate) next_deadline: u64,
        /// From the promise of each `Atomics.waitAsync` that is pending to a record of it.
        pub(crate) async_waits: Option<Table>,
        /// The size of the image's buffers.
        pub(crate) image_buffer_bytes: u32,
        pub(crate) frozen_atoms: Option<Bytes>,
        /// The offset of each [`crate::tiers::MachineCode`] in the image.
        pub(crate) machine_code: Option<Bytes>,
        pub(crate) script_count: u32,
        /// Their keys are the program's scripts: held weakly, and held while a tool wants them.
        pub(crate) scripts: Option<Table>,
        pub(crate) kept_scripts: Option<Table>,
        /// From a name to a list of the scripts that were compiled ahead under it.
        pub(crate) prepared_scripts: Option<Table>,
        /// From a source to its patterns, in two generations.
        pub(crate) recent_patterns: Option<Table>,
        pub(crate) older_patterns: Option<Table>,
        /// Its keys are instances of WebAssembly that may be running, though no table has their functions any longer.
        pub running_instances: Option<Table>,
        /// What a job inherits from the code that created it. Only the embedder gives it a meaning.
        pub async_context: Value,
        /// For a debugger: where the running work was scheduled, and the coroutine that a step is waiting for.
        pub(crate) async_stack: Option<Values>,
        pub(crate) stepped_coroutine: Value,
        /// For the embedder's own use.
        pub host: Value,
    }
}

impl Roots {
    pub(crate) fn new(vm: &mut Vm) -> Roots {
        let roots: Roots = vm.new_cell(Kind::Roots);
        let info = vm.new_cell(Kind::PrototypeInfo);
        roots.set_null_prototype_info(vm, info);
        let (registry, rejections) = (Table::new(vm, Table::BY_CONTENTS), Table::new(vm, Table::BY_CONTENTS));
        roots.set_symbol_registry(vm, registry);
        roots.set_unhandled_rejections(vm, rejections);
        roots.set_async_context(vm, Value::UNDEFINED);
        roots.set_stepped_coroutine(vm, Value::UNDEFINED);
        roots.set_host(vm, Value::UNDEFINED);
        roots
    }
}

cell! {
    pub struct Realm {
        pub(crate) intrinsics: Values,
        pub global: Object,
        /// A linked list of earlier global objects, which the host may still hold with no root of their own.
        pub replaced_globals: Option<Values>,
        /// See `execution/ic/sandbox.rs`.
        pub sandbox: Option<Object>,
        /// Global `let`, `const` and `class` bindings. See [`Realm::declare_lexical`].
        pub lexicals: Table,
        /// Its properties are all the free variables of the library's own JavaScript.
        pub library_scope: Object,
        /// The same for protected code. See [`Realm::protect`].
        pub protected_scope: Option<Object>,
        /// By the native's number.
        pub(crate) native_codes: Values,
        /// The loaded modules, by type and then by name.
        pub(crate) modules: Option<Table>,
        /// How many modules have had to wait, which gives the order in which they go on.
        pub(crate) async_module_count: u32,
        /// See [`Realm::OWNS_JOBS`].
        pub(crate) first_job: Option<Job>,
        pub(crate) last_job: Option<Job>,

        pub object_shape: Shape,
        pub array_shape: Shape,
        /// `{ value, done }`
        pub iterator_result_shape: Shape,
        /// `{ constructor }`
        pub(crate) prototype_shape: Shape,
        /// `{ value, writable, enumerable, configurable }`
        pub(crate) data_descriptor_shape: Shape,
        /// `{ get, set, enumerable, configurable }`
        pub(crate) accessor_descriptor_shape: Shape,
        /// With `length` and `name`.
        pub(crate) bound_function_shape: Shape,
        pub(crate) promise_shape: Shape,
        pub(crate) async_state_shape: Shape,
        pub(crate) function_shape: Shape,
        pub sloppy_arguments_shape: Shape,
        pub strict_arguments_shape: Shape,
        pub(crate) mapped_arguments_shape: Shape,
        pub regexp_shape: Shape,
        /// An array with `index`, `input` and `groups`.
        pub(crate) match_shape: Shape,
        /// The last successful match, for `RegExp.$1` and its kin.
        pub(crate) last_pattern: Option<Pattern>,
        pub(crate) last_subject: Option<Flat>,
        pub(crate) last_match_start: u32,
        /// `RegExp.input`
        pub last_input: Option<JsString>,
        pub throwing_accessor: Accessor,
        /// What each error's own `stack` property is, once the library has said.
        pub stack_accessor: Option<Accessor>,
    }
}

impl Realm {
    /// `eval` and the `Function` constructors throw.
    pub const REFUSES_EVAL: u16 = 1;
    /// Its jobs wait in a queue of its own, until the host runs that.
    pub const OWNS_JOBS: u16 = 2;
    /// Its scripts cannot compile WebAssembly.
    pub const REFUSES_WASM: u16 = 4;

    /// A realm whose prototypes and global object are empty. The library fills them, then calls `finish`.
    pub fn new(vm: &mut Vm) -> Completion<Realm> {
        let realm: Realm = vm.new_cell(Kind::Realm);
        let intrinsics = Values::filled(vm, Intrinsic::COUNT, Value::UNDEFINED)?;
        realm.set_intrinsics(vm, intrinsics);
        let codes = Values::filled(vm, vm.natives.rows.len() as u32, Value::UNDEFINED)?;
        realm.set_native_codes(vm, codes);

        let root = Shape::root(vm, None, Kind::Ordinary, 0)?;
        let object_prototype = Object::with_shape(vm, root);
        object_prototype.add_flags(vm, Object::STANDARD_PROTOTYPE | Object::IMMUTABLE_PROTOTYPE);
        realm.set_intrinsic(vm, Intrinsic::ObjectPrototype, object_prototype);

        let shape = lazy_function_shape(vm, object_prototype)?;
        realm.set_function_shape(vm, shape);
        let code = Code::of_native(vm, realm, vm.natives.number(EMPTY_FUNCTION));
        let function_prototype = Function::closure(vm, code, None).object();
        realm.set_intrinsic(vm, Intrinsic::FunctionPrototype, function_prototype);
        let shape = lazy_function_shape(vm, function_prototype)?;
        realm.set_function_shape(vm, shape);

        vm.in_realm(realm, |vm| realm.make_objects(vm).and_then(|()| realm.make_shapes(vm)))?;
        if vm.roots.first_realm(vm).is_none() {
            vm.roots.set_first_realm(vm, Some(realm));
        }
        Ok(realm)
    }

    fn make_objects(self, vm: &mut Vm) -> Completion<()> {
        let blank = |vm: &mut Vm, parent: Option<Object>, kind| {
            let shape = Shape::root(vm, parent, kind, 0)?;
            Ok(Object::with_shape(vm, shape))
        };
        for &(intrinsic, parent) in Intrinsic::PROTOTYPES {
            let (kind, primitive) = match intrinsic {
                Intrinsic::ArrayPrototype => (Kind::Array, None),
                Intrinsic::BooleanPrototype => (Kind::BooleanObject, Some(Value::FALSE)),
                Intrinsic::NumberPrototype => (Kind::NumberObject, Some(Value::int(0))),
                Intrinsic::StringPrototype => (Kind::StringObject, Some(JsString::EMPTY.into())),
                _ => (Kind::Ordinary, None),
            };
            let prototype = blank(vm, Some(self.intrinsic(vm, parent)), kind)?;
            if let Some(primitive) = primitive {
                prototype.set_internal(vm, 0, primitive);
            }
            if kind == Kind::Array {
                prototype.add_flags(vm, Object::STANDARD_PROTOTYPE);
            }
            self.set_intrinsic(vm, intrinsic, prototype);
        }
        let global = blank(vm, Some(self.intrinsic(vm, Intrinsic::ObjectPrototype)), Kind::Ordinary)?;
        self.set_global(vm, global);
        let library_scope = blank(vm, None, Kind::Ordinary)?;
        self.set_library_scope(vm, library_scope);
        [global, library_scope].into_iter().try_for_each(|object| object.own_shape(vm).map(drop))?;
        let lexicals = Table::new(vm, 0);
        self.set_lexicals(vm, lexicals);

        let thrower = Function::native(vm, THROW_TYPE_ERROR, &[]).object();
        thrower.set_integrity(vm, Integrity::Frozen)?;
        self.set_intrinsic(vm, Intrinsic::ThrowTypeError, thrower);
        let accessor = Accessor::new(vm, Some(thrower), Some(thrower));
        self.set_throwing_accessor(vm, accessor);
        Ok(())
    }

    fn make_shapes(self, vm: &mut Vm) -> Completion<()> {
        use Attributes as A;
        use Intrinsic::{ArrayPrototype, FunctionPrototype, ObjectPrototype, PromisePrototype, RegExpPrototype};
        type Row<'a> = (fn(Realm, &mut Vm, Shape), Intrinsic, Kind, u8, &'a [(PropertyKey, Attributes)]);
        let sloppy = [(name::length, A::HIDDEN), (name::callee, A::HIDDEN), (symbol::iterator, A::HIDDEN)];
        let strict = [sloppy[0], (name::callee, A::ACCESSOR), sloppy[2]];
        let result = [(name::value, A::ALL), (name::done, A::ALL)];
        let matched = [name::index, name::input, name::groups].map(|key| (key, A::ALL));
        let data = [name::value, name::writable, name::enumerable, name::configurable].map(|key| (key, A::ALL));
        let accessor = [(name::get, A::ALL), (name::set, A::ALL), data[2], data[3]];
        let rows: [Row; 12] = [
            (Realm::set_data_descriptor_shape, ObjectPrototype, Kind::Ordinary, 4, &data),
            (Realm::set_accessor_descriptor_shape, ObjectPrototype, Kind::Ordinary, 4, &accessor),
            (Realm::set_object_shape, ObjectPrototype, Kind::Ordinary, tuning::shapes::EMPTY_OBJECT_CAPACITY, &[]),
            (Realm::set_array_shape, ArrayPrototype, Kind::Array, 0, &[]),
            (Realm::set_iterator_result_shape, ObjectPrototype, Kind::Ordinary, 2, &result),
            (Realm::set_prototype_shape, ObjectPrototype, Kind::Ordinary, 6, &[(name::constructor, A::HIDDEN)]),
            (Realm::set_promise_shape, PromisePrototype, Kind::Promise, 0, &[]),
            (Realm::set_regexp_shape, RegExpPrototype, Kind::RegExp, 1, &[(name::lastIndex, A::WRITABLE)]),
            (Realm::set_match_shape, ArrayPrototype, Kind::Array, 3, &matched),
            (Realm::set_sloppy_arguments_shape, ObjectPrototype, Kind::Arguments, 3, &sloppy),
            (Realm::set_strict_arguments_shape, ObjectPrototype, Kind::Arguments, 3, &strict),
            (Realm::set_mapped_arguments_shape, ObjectPrototype, Kind::MappedArguments, 3, &sloppy),
        ];
        for (set, prototype, kind, capacity, properties) in rows {
            let mut shape = Shape::root(vm, Some(self.intrinsic(vm, prototype)), kind, capacity)?;
            for &(key, attributes) in properties {
                shape = shape.with_property(vm, key, attributes)?;
            }
            set(self, vm, shape);
        }
        let shape = Shape::root(vm, None, Kind::AsyncFunctionState, 0)?;
        self.set_async_state_shape(vm, shape);
        let shape = Shape::lazy_root(vm, Some(self.intrinsic(vm, FunctionPrototype)), Kind::BoundFunction)?;
        self.set_bound_function_shape(vm, shape);
        Ok(())
    }

    /// Starts relying on the built-ins as they now are.
    pub fn finish(self, vm: &mut Vm) -> Completion<()> {
        // `Function.prototype[@@hasInstance]` cannot change, and `instanceof` knows what it does.
        let shape = self.intrinsic(vm, Intrinsic::FunctionPrototype).shape(vm);
        shape.remove_flags(vm, crate::object::InterestingKey::HasInstance as u16);
        vm.in_realm(self, Vm::watch_intrinsics)
    }

    #[inline(always)]
    pub fn intrinsic(self, vm: &Vm, intrinsic: Intrinsic) -> Object {
        debug_assert!(self.try_intrinsic(vm, intrinsic).is_some(), "{intrinsic:?} is not set");
        self.intrinsics(vm).get(vm, intrinsic as u32).assume()
    }

    #[inline]
    pub fn try_intrinsic(self, vm: &Vm, intrinsic: Intrinsic) -> Option<Object> {
        self.intrinsics(vm).get(vm, intrinsic as u32).as_object()
    }

    pub fn set_intrinsic(self, vm: &mut Vm, intrinsic: Intrinsic, object: Object) {
        self.intrinsics(vm).set(vm, intrinsic as u32, object.into());
    }

    /// The shape of a new closure.
    pub(crate) fn closure_shape(self, vm: &mut Vm, kind: FunctionKind) -> Completion<Shape> {
        let prototype = match kind {
            FunctionKind::Generator => Intrinsic::GeneratorFunctionPrototype,
            FunctionKind::Async => Intrinsic::AsyncFunctionPrototype,
            FunctionKind::AsyncGenerator => Intrinsic::AsyncGeneratorFunctionPrototype,
            _ => return Ok(self.function_shape(vm)),
        };
        lazy_function_shape(vm, self.intrinsic(vm, prototype))
    }
}

fn lazy_function_shape(vm: &mut Vm, prototype: Object) -> Completion<Shape> {
    Shape::lazy_root(vm, Some(prototype), Kind::Function)
}

impl Vm {
    /// One of the current realm's.
    #[inline(always)]
    pub fn intrinsic(&self, intrinsic: Intrinsic) -> Object {
        self.realm().intrinsic(self, intrinsic)
    }
}
