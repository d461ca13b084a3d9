//! The names and places of functions in coverage and profiles, which follow V8's.

use crate::Vm;
use crate::code::{Code, Script};
use crate::memory::Cell;
use crate::value::JsString;
use glowplug_bytecode::{Appearance, Opcode, Role};

/// No more of an assignment's target is read.
const LONGEST_TARGET: u32 = 200;

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

/// The parts of `a.b["c"][d]`, of which the last is `<computed>`. It stops at anything else.
fn parts_of_target(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    loop {
        let (name, rest) = text.split_at(text.find(|character| !is_name_character(character)).unwrap_or(text.len()));
        parts.extend(Some(name).filter(|name| !name.is_empty()));
        text = rest.trim_start();
        while let Some((key, rest)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let quoted = key.trim().strip_prefix(['"', '\'']).and_then(|key| key.strip_suffix(['"', '\'']));
            parts.push(quoted.unwrap_or("<computed>"));
            text = rest.trim_start();
        }
        match text.strip_prefix('.') {
            Some(rest) => text = rest.trim_start(),
            None => return parts,
        }
    }
}

impl Script {
    fn excerpt(self, vm: &Vm, start: u32) -> String {
        self.text(vm).display(start, start.saturating_add(LONGEST_TARGET))
    }

    /// `outer` is the function around it, whose name stands for `this` if it looks like a constructor's.
    pub(crate) fn debug_name(self, vm: &Vm, name: String, appearance: Appearance, outer: Option<Code>) -> String {
        match appearance {
            Appearance { is_instance_initializer: true, .. } => "<instance_members_initializer>".into(),
            Appearance { is_static_initializer: true, .. } => "<static_initializer>".into(),
            Appearance { assigned_to: 1.., .. } if name.is_empty() || appearance.has_computed_name => {
                let outer =
                    outer.map(|outer| outer.name(vm).to_rust(vm)).filter(|name| name.starts_with(char::is_uppercase));
                let target = self.excerpt(vm, appearance.assigned_to - 1);
                let parts = parts_of_target(&target).into_iter().filter(|&part| part != "prototype" && part != "this");
                outer.as_deref().into_iter().chain(parts).collect::<Vec<_>>().join(".")
            }
            Appearance { has_computed_name: true, .. } => String::new(),
            _ => name,
        }
    }
}

impl Code {
    /// Its name, or else that of what it was assigned to.
    pub fn debug_name(self, vm: &Vm) -> String {
        let name = self.name(vm).to_rust(vm);
        let Some(script) = self.script(vm) else { return name };
        if let Some(index) = self.foreign_index(vm).filter(|_| name.is_empty()) {
            return format!("wasm-function[{index}]");
        }
        let appearance = Appearance {
            assigned_to: self.assigned_to(vm),
            has_computed_name: self.has(vm, Code::COMPUTED_NAME),
            is_instance_initializer: self.has(vm, Code::INSTANCE_INITIALIZER),
            is_static_initializer: self.has(vm, Code::STATIC_INITIALIZER),
            ..Appearance::default()
        };
        script.debug_name(vm, name, appearance, self.parent(vm))
    }

    /// The name of the property that the instruction at this position reads or writes.
    pub fn property_at(self, vm: &Vm, position: u32) -> Option<String> {
        let (bytecode, within) = self.locate(vm, position)?;
        let instruction = bytecode.bytes(vm).get(within as usize..)?;
        let operand = Opcode::from_byte(*instruction.first()?).position_of(Role::Const)?;
        Some(JsString(u32::from_le_bytes(*instruction.get(operand..)?.first_chunk()?)).to_rust(vm))
    }

    /// Where its parameters start.
    pub fn debug_position(self, vm: &Vm) -> u32 {
        let start = if self.own_end(vm) == 0 { self.start(vm) } else { self.own_start(vm) };
        let Some(script) = self.script(vm).filter(|_| self.parent(vm).is_some() && start < self.end(vm)) else {
            return start;
        };
        let text = script.excerpt(vm, start);
        let rest = text
            .trim_start_matches(|character: char| is_name_character(character) || character == '*' || character == ' ');
        let head = &text[..text.len() - rest.len()];
        let is_whole_module =
            script.top_level(vm) == self.parent(vm) && self.end(vm) - start == script.source(vm).len(vm);
        if rest.starts_with('(') && head.trim_end() != "async" && !is_whole_module {
            start + head.encode_utf16().count() as u32
        } else {
            start
        }
    }
}
