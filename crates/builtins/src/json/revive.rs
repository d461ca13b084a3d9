//! Calling the reviver of `JSON.parse`. <https://tc39.es/ecma262/#sec-internalizejsonproperty>

use super::enumerable_keys;
use glowplug_vm::for_builtins::{Completion, Flat, List, Object, PropertyKey, Value, Vm, name};
use std::collections::HashMap;
use std::ops::Range;

struct Record {
    /// The record of its first descendant, or its own.
    first: u32,
    source: Range<u32>,
}

/// What was parsed, each value after all that is inside it. The reviver may change the values themselves.
#[derive(Default)]
pub struct Records {
    records: Vec<Record>,
    /// For each record, its key if it is an object's member, and its value.
    keys_and_values: List,
}

impl Records {
    pub fn len(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn add(
        &mut self,
        vm: &mut Vm,
        key: Option<Value>,
        value: Value,
        first: u32,
        source: Range<u32>,
    ) -> Completion<()> {
        self.keys_and_values.push(vm, key.unwrap_or(Value::UNDEFINED))?;
        self.keys_and_values.push(vm, value)?;
        self.records.push(Record { first, source });
        Ok(())
    }

    /// Last first.
    fn members(&self, parent: u32) -> impl Iterator<Item = u32> {
        let first = self.records[parent as usize].first;
        let before = move |record: u32| (record > first).then(|| record - 1);
        std::iter::successors(before(parent), move |&member| before(self.records[member as usize].first))
    }
}

struct Reviver<'a> {
    function: Object,
    text: Flat,
    records: &'a Records,
}

impl Reviver<'_> {
    fn visit(&self, vm: &mut Vm, holder: Object, key: PropertyKey, record: Option<u32>) -> Completion {
        vm.check_stack()?;
        let (value, context) = (holder.get(vm, key)?, Object::new(vm));
        let record = record.filter(|record| self.records.keys_and_values.get(vm, 2 * record + 1).same_value(vm, value));
        if let Some(object) = value.as_object() {
            self.visit_members(vm, object, record)?;
        } else if let Some(record) = record {
            let Range { start, end } = self.records.records[record as usize].source;
            let source = self.text.substring(vm, start, end);
            context.create_data_property(vm, name::source, source)?;
        }
        let key = key.to_value(vm);
        self.function.call(vm, holder.into(), &[key, value, context.into()])
    }

    fn visit_members(&self, vm: &mut Vm, object: Object, record: Option<u32>) -> Completion<()> {
        let mut members: Vec<u32> = record.into_iter().flat_map(|record| self.records.members(record)).collect();
        members.reverse();
        if object.is_array(vm)? {
            for index in 0..object.length(vm)? {
                let key = PropertyKey::from_position(vm, index);
                self.replace(vm, object, key, members.get(index as usize).copied())?;
            }
            return Ok(());
        }
        let keys = enumerable_keys(vm, object)?;
        let key_of = |vm: &Vm, member: u32| self.records.keys_and_values.get(vm, 2 * member);
        // Keys are nearly always in the order of the text, and then need no table.
        let in_order = keys.len(vm) as usize == members.len()
            && (0..).zip(&members).all(|(index, &member)| keys.get(vm, index) == key_of(vm, member));
        let by_key: Option<HashMap<_, _>> =
            (!in_order).then(|| members.iter().map(|&member| (key_of(vm, member), member)).collect());
        for index in 0..keys.len(vm) {
            let key = keys.get(vm, index);
            let member = by_key.as_ref().map_or_else(|| members.get(index as usize), |by_key| by_key.get(&key));
            self.replace(vm, object, PropertyKey::from_stored(key), member.copied())?;
        }
        Ok(())
    }

    fn replace(&self, vm: &mut Vm, holder: Object, key: PropertyKey, record: Option<u32>) -> Completion<bool> {
        match self.visit(vm, holder, key, record)? {
            Value::UNDEFINED => holder.delete(vm, key),
            value => holder.try_create_data_property(vm, key, value),
        }
    }
}

pub fn revive(vm: &mut Vm, value: Value, text: Flat, records: &Records, function: Object) -> Completion {
    let root = Object::new(vm);
    root.create_data_property(vm, name::empty, value)?;
    Reviver { function, text, records }.visit(vm, root, name::empty, records.len().checked_sub(1))
}
