//! Scripts that were compiled before the program asked for them.
//!
//! A runtime in which nothing has run compiles what a profile lists, and is saved. A runtime that starts from that finds a
//! *prepared* script by its name, and uses it only if the source and the kind are those that it has been asked to compile. So a
//! prepared script can be of no use, but never wrong.
//!
//! Most scripts are wanted once, in the first realm, and are used where they lie. A *shared* one is wanted again and again, as
//! by a test runner that has a realm for each file. It never runs itself: each use gets a copy (`copy.rs`).

use crate::Vm;
use crate::code::{Bytecode, Code, CodeProfile, Script, ScriptKind, ScriptProfile};
use crate::execution::Completion;
use crate::memory::{Cell, Kind, Table, Values};
use crate::pattern::Pattern;
use crate::realm::module::Module;
use crate::value::{JsString, Value};
use glowplug_bytecode::{Counting, Goal};
use rustc_hash::FxHashSet;

impl Script {
    /// Whether it is the program's own, and compiling it would give just what a fresh runtime gives.
    pub(super) fn may_be_prepared(self, vm: &Vm) -> bool {
        let options = self.options(vm);
        !self.has(vm, Script::BUILT_IN | Script::EVAL | Script::INTERNAL | Script::PROTECTED)
            && !options.eager
            && options.counting == Counting::Nothing
            && vm.debugger.is_none()
            && vm.on_bytecode.is_none()
    }

    fn find_prepared(self, vm: &mut Vm) -> Option<Script> {
        let table = vm.roots.prepared_scripts(vm).filter(|_| self.may_be_prepared(vm))?;
        let namesakes: Values = table.get(vm, self.name(vm).into())?.assume();
        let kind = self.kind_of_source(vm);
        let mut scripts = (0..namesakes.len(vm)).map(|index| namesakes.get(vm, index).assume::<Script>());
        let found = scripts.find(|script| script.kind_of_source(vm) == kind)?;
        found.source(vm).equals(vm, *self.source(vm)).then_some(found)
    }

    /// The script to use in place of this one, which has yet to be compiled. It has its top-level code.
    pub(crate) fn take_prepared(self, vm: &mut Vm) -> Completion<Option<Script>> {
        let Some(prepared) = self.find_prepared(vm) else { return Ok(None) };
        let Some(top_level) = prepared.top_level(vm) else { return Ok(None) };
        let script = if prepared.has(vm, Script::SHARED) {
            let copy = top_level.copy_into(vm, self)?;
            self.set_top_level(vm, Some(copy));
            self.set_source(vm, prepared.source(vm));
            self.set_line_starts(vm, prepared.line_starts(vm));
            self
        } else if prepared.has(vm, Script::LISTED) || top_level.realm(vm) != vm.realm() {
            self.add_flags(vm, Script::SHARED);
            return Ok(None);
        } else {
            prepared.set_id(vm, self.id(vm));
            prepared.set_line_offset(vm, self.line_offset(vm));
            prepared.set_column_offset(vm, self.column_offset(vm));
            prepared.set_importer(vm, self.importer(vm));
            prepared
        };
        script.add_flags(vm, Script::PROFILED);
        script.register(vm)?;
        Ok(Some(script))
    }

    /// Compiles its top level, and makes no closure of it.
    fn prepare_top_level(self, vm: &mut Vm, profile: &ScriptProfile) -> Completion<()> {
        let parameters: Vec<&str>;
        let goal = match &profile.kind {
            ScriptKind::Module => {
                let compiled = Module::parse(vm, self).map_err(|error| vm.compile_error(&error))?;
                return Module::new(vm, self, &compiled).map(drop);
            }
            ScriptKind::Script => Goal::Script,
            ScriptKind::FunctionBody(list) => {
                let text = JsString::from_text(vm, list)?;
                self.set_parameters(vm, text.into());
                parameters = list.split_terminator(',').collect();
                Goal::FunctionBody { parameters: &parameters }
            }
        };
        let template = self.parse(vm, goal).map_err(|error| vm.compile_error(&error))?;
        let code = Code::from_template(vm, vm.realm(), self, &template, None)?;
        self.set_top_level(vm, Some(code));
        self.add_flags(vm, if profile.is_shared { Script::SHARED } else { 0 });
        Ok(())
    }

    fn prepare_functions(self, vm: &mut Vm, profile: &ScriptProfile, all: &CodeProfile) -> Completion<()> {
        let [compiled, hot, hottest] =
            [&profile.compiled, &profile.hot, &profile.hottest].map(FxHashSet::<&u32>::from_iter);
        let mut pending = Vec::from_iter(self.top_level(vm));
        while let Some(code) = pending.pop() {
            if compiled.contains(&code.start(vm)) {
                code.compile_lazily(vm)?;
            }
            let Some(bytecode) = code.bytecode(vm) else { continue };
            bytecode
                .add_flags(vm, if hot.contains(&code.start(vm)) { Bytecode::KNOWN_HOT } else { Bytecode::KNOWN_COOL });
            bytecode.add_flags(vm, if hottest.contains(&code.start(vm)) { Bytecode::KNOWN_HOTTEST } else { 0 });
            pending.extend(bytecode.inner_functions(vm));
            for pattern in bytecode.constants_of_kind::<Pattern>(vm, Kind::Pattern) {
                let hash = pattern.profile_hash(vm);
                for &(_, is_wide) in all.patterns.range((hash, false)..=(hash, true)) {
                    pattern.prepare(vm, is_wide)?;
                }
            }
        }
        Ok(())
    }
}

impl Vm {
    /// Compiles from `source` what the profile lists of one of its scripts. No script runs.
    pub fn prepare_script(&mut self, all: &CodeProfile, profile: &ScriptProfile, source: JsString) -> Completion<()> {
        let name = JsString::from_text(self, &profile.name)?;
        let script = Script::new(self, source, name, Script::PREPARING);
        // It gets its number when a program first uses it.
        self.roots.set_script_count(self, script.id(self).wrapping_sub(1));
        script.prepare_top_level(self, profile)?;
        script.prepare_functions(self, profile, all)?;
        if profile.needs_lines {
            script.line_and_column(self, 0)?;
        }
        script.remove_flags(self, Script::PREPARING);

        let table = self.roots.prepared_scripts(self).unwrap_or_else(|| Table::new(self, Table::BY_CONTENTS));
        self.roots.set_prepared_scripts(self, Some(table));
        let earlier = table.get(self, name.into()).map_or(Values::EMPTY, Value::assume);
        let namesakes = earlier.resized(self, earlier.len(self), earlier.len(self) + 1, Value::cell(script))?;
        table.set(self, name.into(), Value::cell(namesakes))
    }
}
