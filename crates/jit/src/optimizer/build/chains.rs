//! What follows from a known shape and the prototypes above it: `instanceof`, absent keys and conversions.

use super::Builder;
use super::frames::Effects;
use crate::optimizer::ir::{Node, Op, Test, Type};
use crate::stubs::Stub;
use glowplug_bytecode::{Instruction, Reg, instructions, op};
use glowplug_vm::for_compilers::{
    Assumption, Cell, Code, Entry, FunctionKind, InterestingKey, Kind, Object, PropertyKey, Shape, Site, name,
};

/// A way of speculating, which follows those of arithmetic.
const CONVERTING: u32 = 2;

impl Builder<'_> {
    /// The prototypes of an object whose shape is known, as far as `last` or the end, if the code can assume them all.
    fn assume_chain(&mut self, object: Node, last: Option<Object>) -> Option<Vec<Object>> {
        let vm = self.vm;
        // An owned shape may be given another prototype in place.
        let mut shape = self.known_shape(object).map(Shape::at).filter(|shape| !shape.is_owned(vm))?;
        let mut chain = Vec::new();
        loop {
            (shape.object_kind(vm) != Kind::Proxy && chain.len() < tuning::optimizer::MAX_PROTOTYPES).then_some(())?;
            let Some(prototype) = shape.prototype(vm) else { break };
            chain.push(prototype);
            if Some(prototype) == last {
                break;
            }
            Assumption::Properties(prototype).may_be_made(vm).then_some(())?;
            shape = prototype.shape(vm);
        }
        let mut passed = chain.iter().filter(|&&prototype| Some(prototype) != last);
        passed.all(|&prototype| self.assumes(Assumption::Properties(prototype))).then_some(chain)
    }

    /// Exits if anything on the object's chain may have the key.
    pub(super) fn require_absence(&mut self, object: Node, key: InterestingKey) {
        let vm = self.vm;
        let lacks = |shape: Shape| !shape.has(vm, key as u16);
        let is_settled = self.known_shape(object).map(Shape::at).is_some_and(lacks)
            && self.assume_chain(object, None).is_some_and(|chain| chain.iter().all(|each| lacks(each.shape(vm))));
        if !is_settled {
            self.guard(Test::MayHave(key as u16), &[object], false);
        }
    }

    pub(super) fn instance_of(&mut self, op: op::InstanceOf) {
        let (vm, value, constructor) = (self.vm, self.get(op.value), self.get(op.constructor));
        let is_ordinary =
            |function: &Object| function.is(vm, Kind::Function) && !function.may_have(vm, InterestingKey::HasInstance);
        let function = self
            .known_object(constructor)
            .filter(is_ordinary)
            .filter(|function| self.speculates(function.shape(vm).offset()));
        let Some(prototype) = function.and_then(|function| self.load_from_constant(function, name::prototype)) else {
            return self.stub_into(op.dst, Type::BOOLEAN, Stub::InstanceOf, &[op.value, op.constructor], Effects::Any);
        };
        self.guard(Test::MayHave(InterestingKey::HasInstance as u16), &[constructor], false);
        let present = |function: Object| {
            let entry = vm.cached_load(function.shape(vm), name::prototype).filter(|entry| !entry.is_absence())?;
            entry.contents(vm, function).as_object()
        };
        if let Some(wanted) = function.and_then(present)
            && let Some(chain) = self.assume_chain(value, Some(wanted))
        {
            self.keep(wanted.offset());
            self.guard(Test::Is(wanted.into()), &[prototype], true);
            return self.set_constant(op.dst, chain.contains(&wanted).into());
        }
        self.require(prototype, Type::OBJECT);
        let result = self.checked(Op::Inherits, &[value, prototype]);
        self.set(op.dst, result);
    }

    /// The instruction that is all of a function such as `valueOf() { return this.cents; }`.
    fn only_load(&self, code: Code) -> Option<op::GetNamed> {
        let (vm, bytes) = (self.vm, code.bytecode(self.vm)?.bytes(self.vm));
        let is_plain = matches!(code.function_kind(vm), FunctionKind::Normal | FunctionKind::Method);
        (is_plain && !code.has(vm, Code::WANTS_COUNTERS)).then_some(())?;
        let mut all = instructions(bytes)
            .map(|(position, _)| Instruction::decode(&bytes[position..]))
            .filter(|instruction| !matches!(instruction, Instruction::CoerceThis(_)));
        match (all.next()?, all.next()?) {
            (Instruction::GetNamed(load), Instruction::Return(end)) => {
                ([load.object, load.dst] == [Reg::THIS, end.src]).then_some(load)
            }
            _ => None,
        }
    }

    /// For an object whose shape is known and whose inherited `method` only returns one of its own properties: the value of
    /// that. The caller must exit unless it is a primitive. Other methods are not inlined, since an exit from one could not
    /// finish the instruction.
    pub(super) fn converted(&mut self, object: Node, method: PropertyKey) -> Option<Node> {
        let (vm, shape) = (self.vm, self.known_shape(object)?);
        let is_inherited_data = |entry: &Entry| entry.has(Entry::INHERITED) && !entry.has(Entry::ACCESSOR);
        let found =
            vm.cached_load(Shape::at(shape), method).filter(is_inherited_data).filter(|entry| !entry.is_absence())?;
        let holder = Object::at(found.holder);
        let load = self.only_load(found.contents(vm, holder).as_object()?.as_function(vm)?.code(vm))?;
        let is_own_data = |entry: &Entry| !entry.has(Entry::INHERITED | Entry::ACCESSOR) && !entry.is_absence();
        let property = Site(load.site.0).entries(vm).find(|entry| entry.shape == shape).filter(is_own_data)?;
        (self.speculates(CONVERTING) && self.assumes(Assumption::Properties(holder))).then_some(())?;
        self.require_absence(object, InterestingKey::ToPrimitive);
        self.rely_on(found);
        Some(self.contents(property, object, load.key.0))
    }

    /// The operands, if any of them is an object that is `converted` and none is known to be another.
    pub(super) fn converted_to_numbers(&mut self, values: [Node; 2]) -> Option<[Node; 2]> {
        let [left, right] = values.map(|value| match self.known_shape(value) {
            Some(_) => self.converted(value, name::valueOf),
            None => Some(value),
        });
        Some([left?, right?]).filter(|&numbers| numbers != values)
    }
}
