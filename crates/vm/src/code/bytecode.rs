//! Copying compiled functions into the heap, where their constants become offsets.

use crate::Vm;
use crate::code::{Code, ScopeInfo, Script};
use crate::execution::Completion;
use crate::execution::ic::Feedback;
use crate::memory::cell::{cell, header};
use crate::memory::{Bytes, Cell, Kind, List, Values};
use crate::object::{Attributes, OBJECT_SIZE, Shape};
use crate::observation::Activity;
use crate::pattern::Pattern;
use crate::realm::{Intrinsic, Realm};
use crate::value::{BigInt, PropertyKey, Value};
use glowplug_bytecode::{
    Body, CompileError, CompiledFunction, Constant, FunctionKind, FunctionTemplate, Opcode, Options, Prologue, Reg,
    Role, Text, instructions,
};

cell! {
    /// Followed by the instructions.
    pub struct Bytecode {
        pub(crate) len: u32,
        /// Keeps alive what the instructions refer to.
        pub(crate) constants: Values,
        pub(crate) positions: Bytes,
        handler_table: Option<Bytes>,
        pub feedback: Option<Feedback>,
        /// See [`crate::execution::ic::CallTarget`].
        pub calls: Option<Feedback>,
        /// The speculations that have failed.
        pub(crate) failures: Option<Bytes>,
        /// For coverage: two 64-bit words for each of the `blocks`, all of the counts first.
        pub counters: Option<Bytes>,
        pub(crate) blocks: Option<Bytes>,
        /// The function's bytecode from before it had counters.
        pub(crate) previous: Option<Bytecode>,
        /// The prologue's registers, or zero.
        arguments: u16,
        rest: u16,
        new_target: u16,
        arguments_has_callee: bool,
    }
}

impl Bytecode {
    /// A debugger has a breakpoint or a step in it, so it runs in the interpreter that looks for those.
    pub const WATCHED: u16 = 1;
    /// It was prepared from a profile in which machine code would not have paid for it.
    pub(crate) const KNOWN_COOL: u16 = 2;
    /// Its machine code has paid, in this run or in the profile that it was prepared from.
    pub(crate) const KNOWN_HOT: u16 = 4;
    /// It was prepared from a profile in which it was optimized.
    pub(crate) const KNOWN_HOTTEST: u16 = 8;

    /// The heap offset of the first instruction.
    #[inline(always)]
    pub fn first_instruction(self) -> u32 {
        self.0 + Bytecode::SIZE
    }

    #[inline]
    pub(crate) fn contains(self, vm: &Vm, pc: u32) -> bool {
        pc.wrapping_sub(self.first_instruction()) < self.len(vm)
    }

    /// See [`Code::position_of`].
    #[inline]
    pub fn first_position(self, vm: &Vm) -> u32 {
        self.previous(vm).map_or(0, |previous| previous.len(vm))
    }

    pub fn bytes(self, vm: &Vm) -> &[u8] {
        vm.heap.region.slice(self.first_instruction(), self.len(vm))
    }

    #[inline]
    pub fn prologue(self, vm: &Vm) -> Prologue {
        let register = |number: u16| (number != 0).then_some(Reg(number));
        Prologue {
            arguments: register(self.arguments(vm)),
            arguments_has_callee: self.arguments_has_callee(vm),
            rest: register(self.rest(vm)),
            new_target: register(self.new_target(vm)),
        }
    }

    /// The position of the `Catch` that takes a throw from the instruction at a position.
    pub fn handler_at(self, vm: &Vm, position: u32) -> Option<u32> {
        super::handlers::find(self.handler_table(vm)?.get(vm), position)
    }

    /// The heap offset of the `Catch` that takes a throw from the instruction at offset `pc`.
    pub(crate) fn handler_for(self, vm: &Vm, pc: u32) -> Option<u32> {
        Some(self.first_instruction() + self.handler_at(vm, pc - self.first_instruction())?)
    }

    /// The position of each operand with this role, with its instruction's opcode.
    pub(crate) fn operands(code: &[u8], role: Role) -> impl Iterator<Item = (u32, Opcode)> {
        instructions(code).filter_map(move |(at, opcode)| Some(((at + opcode.position_of(role)?) as u32, opcode)))
    }

    /// The functions defined directly inside this one.
    pub(crate) fn inner_functions(self, vm: &Vm) -> Vec<Code> {
        self.constants_of_kind(vm, Kind::Code)
    }

    /// Those in lists are included.
    pub(super) fn constants_of_kind<C: Cell>(self, vm: &Vm, kind: Kind) -> Vec<C> {
        let (mut lists, mut found) = (vec![self.constants(vm)], Vec::new());
        while let Some(list) = lists.pop() {
            for cell in (0..list.len(vm)).filter_map(|index| list.get(vm, index).as_cell::<Values>()) {
                if cell.kind(vm) == kind {
                    found.push(C::at(cell.0));
                } else if cell.kind(vm) == Kind::Values {
                    lists.push(cell);
                }
            }
        }
        found
    }
}

impl Code {
    /// `scopes` are those around the function.
    pub fn from_template(
        vm: &mut Vm,
        realm: Realm,
        script: Script,
        template: &FunctionTemplate,
        scopes: Option<ScopeInfo>,
    ) -> Completion<Code> {
        let (shape, name) = (realm.closure_shape(vm, template.kind)?, atom(vm, &template.name)?);
        let code = Code::new(vm, realm, template.kind, shape, name, template.length);
        code.set_script(vm, Some(script));
        code.set_start(vm, template.start);
        code.set_end(vm, template.end);
        code.set_scopes(vm, scopes);
        let appearance = template.appearance;
        code.set_own_start(vm, appearance.start);
        code.set_own_end(vm, appearance.end);
        code.set_assigned_to(vm, appearance.assigned_to);
        let flags = [
            (template.strict, Code::STRICT),
            (appearance.is_unreachable, Code::UNREACHABLE),
            (appearance.is_instance_initializer, Code::INSTANCE_INITIALIZER),
            (appearance.is_static_initializer, Code::STATIC_INITIALIZER),
            (appearance.has_computed_name, Code::COMPUTED_NAME),
        ];
        code.set_flags(vm, flags.into_iter().map(|(is_set, flag)| u16::from(is_set) * flag).sum());
        match &template.body {
            Body::Lazy(saved) => {
                let saved = Bytes::new(vm, saved)?;
                code.set_saved(vm, Some(saved));
            }
            Body::Compiled(compiled) => code.load(vm, script, compiled)?,
        }
        Ok(code)
    }

    /// Compiles a function that was put off, without loading the result. `None` for any other function.
    pub(crate) fn generate_with(self, vm: &Vm, options: Options) -> Option<Result<CompiledFunction, CompileError>> {
        let (script, saved) = self.script(vm).zip(self.saved(vm))?;
        let scopes = ScopeInfo::chain(vm, self.scopes(vm));
        Some(glowplug_bytecode::compile_lazy(script.text(vm), saved.get(vm), &scopes, options))
    }

    fn generate(self, vm: &Vm) -> Option<Result<CompiledFunction, CompileError>> {
        self.generate_with(vm, self.script(vm)?.options(vm))
    }

    /// Whether it was put off, or is the top level of its script.
    pub(crate) fn stands_alone(self, vm: &Vm) -> bool {
        self.saved(vm).is_some() || self.parent(vm).is_none()
    }

    /// For one that stands alone.
    pub(crate) fn generate_again(self, vm: &Vm, options: Options) -> Result<CompiledFunction, CompileError> {
        let top_level =
            || match self.script(vm).map(|script| script.parse_again(vm, self.scopes(vm), options)).transpose()? {
                Some(Body::Compiled(compiled)) => Ok(*compiled),
                _ => Ok(CompiledFunction::default()),
            };
        self.generate_with(vm, options).unwrap_or_else(top_level)
    }

    /// Makes the bytecode of a function that was put off.
    pub(crate) fn compile_lazily(self, vm: &mut Vm) -> Completion<()> {
        let Some(script) = self.script(vm).filter(|_| self.bytecode(vm).is_none()) else { return Ok(()) };
        vm.during(Activity::Compiling, |vm| match self.generate(vm) {
            Some(Ok(compiled)) => {
                self.note_compiled(vm, script, compiled.code.len());
                self.load(vm, script, &compiled)
            }
            Some(Err(error)) => Err(vm.compile_error(&error)),
            None => Ok(()),
        })
    }

    /// Drops the feedback, and the bytecode too if compiling it again would make no difference. No frame is running.
    pub(crate) fn shed(self, vm: &mut Vm) {
        let Some(bytecode) = self.bytecode(vm) else { return };
        self.versions(vm).collect::<Vec<_>>().into_iter().for_each(|version| Feedback::detach(vm, version));
        self.set_compilations(vm, 0);
        let constants = bytecode.constants(vm);
        let has_identity = |index| {
            let cell = constants.get(vm, index).as_cell::<Values>();
            cell.is_some_and(|cell| matches!(cell.kind(vm), Kind::Code | Kind::Values))
        };
        let may_be_suspended = matches!(
            self.function_kind(vm),
            FunctionKind::Generator | FunctionKind::Async | FunctionKind::AsyncGenerator
        );
        let is_needed = may_be_suspended
            || bytecode.counters(vm).is_some()
            || self.saved(vm).is_none()
            || (0..constants.len(vm)).any(has_identity);
        if !is_needed {
            self.set_bytecode(vm, None);
            self.set_budget(vm, 0);
        }
    }

    /// If it already has bytecode, the same source has been compiled with counters, and the constants stay as they are.
    pub(crate) fn load(self, vm: &mut Vm, script: Script, compiled: &CompiledFunction) -> Completion<()> {
        vm.check_stack()?;
        if !script.has(vm, Script::BUILT_IN)
            && let Some(mut listener) = vm.on_bytecode.take()
        {
            vm.call_host(|vm| {
                listener(&self.name(vm).to_rust(vm), &glowplug_bytecode::disassemble_function(compiled))
            })?;
            vm.on_bytecode = Some(listener);
        }
        let mut loader = Loader { code: self, script, scopes: List::new() };
        for scope in &compiled.scopes {
            let info = ScopeInfo::new(vm, loader.scope(vm, scope.parent), &scope.bytes)?;
            loader.scopes.push(vm, Value::cell(info))?;
        }
        let previous = self.bytecode(vm);
        let kept = previous.map_or(Values::EMPTY, |previous| previous.constants(vm));
        let constants = loader.list(vm, kept, compiled.constants.iter().map(Some))?;
        let (mut counters, mut blocks) = (None, None);
        if !compiled.blocks.is_empty() {
            counters = Some(Bytes::new(vm, &vec![0; 16 * compiled.blocks.len()])?);
            blocks = Some(Bytes::new(vm, &borsh::to_vec(&compiled.blocks).unwrap_or_default())?);
        }
        let positions = Bytes::new(vm, &compiled.positions)?;
        let handlers = super::handlers::encode(&compiled.handlers);
        let handlers = (!handlers.is_empty()).then(|| Bytes::new(vm, &handlers)).transpose()?;

        let len = compiled.code.len() as u32;
        let bytecode = Bytecode(
            vm.try_allocate(u64::from(Bytecode::SIZE) + compiled.code.len() as u64, header(len, Kind::Bytecode, 0))?,
        );
        let (first, prologue) = (bytecode.first_instruction(), compiled.prologue);
        vm.heap.region.slice_mut(first, len).copy_from_slice(&compiled.code);
        for (position, _) in Bytecode::operands(&compiled.code, Role::Const) {
            let constant = constants.get(vm, vm.heap.region.read(first + position));
            vm.heap.region.write(first + position, if constant.is_heap() { constant.payload() } else { 0 });
        }
        bytecode.set_constants(vm, constants);
        bytecode.set_positions(vm, positions);
        bytecode.set_handler_table(vm, handlers);
        bytecode.set_feedback(vm, None);
        bytecode.set_calls(vm, None);
        bytecode.set_failures(vm, None);
        bytecode.set_counters(vm, counters);
        bytecode.set_blocks(vm, blocks);
        bytecode.set_previous(vm, previous);
        let [arguments, rest, new_target] = [prologue.arguments, prologue.rest, prologue.new_target]
            .map(|register| register.map_or(0, |register| register.0));
        bytecode.set_arguments(vm, arguments);
        bytecode.set_rest(vm, rest);
        bytecode.set_new_target(vm, new_target);
        bytecode.set_arguments_has_callee(vm, prologue.arguments_has_callee);

        self.set_bytecode(vm, Some(bytecode));
        self.set_parameter_count(vm, compiled.parameter_count);
        self.set_register_count(vm, compiled.register_count.max(self.register_count(vm)));
        self.add_flags(vm, if arguments | rest | new_target == 0 { 0 } else { Code::HAS_PROLOGUE });
        if vm.debugger.is_some() {
            self.watch_if_wanted(vm);
        }
        Ok(())
    }
}

fn atom(vm: &mut Vm, text: &Text) -> Completion<crate::value::JsString> {
    let units = crate::value::Units::from(text);
    if units.len() > glowplug_heap::MAX_SMALL as usize {
        vm.ensure_room(units.byte_len())?;
    }
    Ok(vm.atom_from_units(units))
}

/// The shape of an object literal with these keys.
pub(super) fn literal_shape<T>(
    vm: &mut Vm,
    realm: Realm,
    keys: &[T],
    to_key: impl Fn(&mut Vm, &T) -> Completion<PropertyKey>,
) -> Completion<Shape> {
    if keys.is_empty() {
        return Ok(realm.object_shape(vm));
    }
    // Whatever room the size class has to spare takes properties that are added later.
    let size = glowplug_heap::class_size(glowplug_heap::class_of(OBJECT_SIZE + 8 * keys.len() as u32));
    let prototype = realm.intrinsic(vm, Intrinsic::ObjectPrototype);
    let mut shape = Shape::root(vm, Some(prototype), Kind::Ordinary, ((size - OBJECT_SIZE) / 8) as u8)?;
    for key in keys {
        let key = to_key(vm, key)?;
        shape = shape.with_property(vm, key, Attributes::ALL)?;
    }
    Ok(shape)
}

struct Loader {
    code: Code,
    script: Script,
    scopes: List,
}

impl Loader {
    fn scope(&self, vm: &Vm, index: Option<u32>) -> Option<ScopeInfo> {
        index.map(|index| self.scopes.get(vm, index).assume()).or(self.code.scopes(vm))
    }

    /// The first items are those of `kept`.
    fn list<'a>(
        &self,
        vm: &mut Vm,
        kept: Values,
        items: impl ExactSizeIterator<Item = Option<&'a Constant>>,
    ) -> Completion<Values> {
        let values = Values::filled(vm, items.len() as u32, Value::UNDEFINED)?;
        for (index, item) in (0..).zip(items) {
            let value = match item {
                _ if index < kept.len(vm) => kept.get(vm, index),
                Some(constant) => self.constant(vm, constant)?,
                None => Value::UNDEFINED,
            };
            values.set(vm, index, value);
        }
        Ok(values)
    }

    fn constant(&self, vm: &mut Vm, constant: &Constant) -> Completion {
        let realm = self.code.realm(vm);
        Ok(match constant {
            Constant::String(text) => atom(vm, text)?.into(),
            Constant::Int(integer) => Value::int(*integer),
            Constant::BigInt { digits, radix } => {
                BigInt::from_digits(vm, false, digits.as_bytes(), *radix)?.map_or(Value::UNDEFINED, Value::from)
            }
            Constant::Keys(keys) => {
                Value::cell(literal_shape(vm, realm, keys, |vm, key| Ok(atom(vm, key)?.to_key(vm)))?)
            }
            Constant::RegExp { pattern, flags } => {
                let (source, flags) = (atom(vm, pattern)?, atom(vm, flags)?);
                Value::cell(Pattern::of_literal(vm, source, flags)?)
            }
            Constant::Function(template) => {
                let inner = Code::from_template(vm, realm, self.script, template, self.scope(vm, template.scope))?;
                inner.set_parent(vm, Some(self.code));
                Value::cell(inner)
            }
            Constant::Scope(index) => self.scope(vm, *index).map_or(Value::UNDEFINED, Value::cell),
            Constant::List(items) => Value::cell(self.list(vm, Values::EMPTY, items.iter().map(Option::as_ref))?),
        })
    }
}

impl Vm {
    /// The value of a loaded `Const` operand.
    pub fn constant_at(&self, offset: u32) -> Value {
        match (offset, Values(offset).kind(self)) {
            (0, _) => Value::UNDEFINED,
            (_, Kind::String) => crate::value::JsString(offset).into(),
            (_, Kind::BigInt) => BigInt(offset).into(),
            _ => Value::cell(Values(offset)),
        }
    }
}
