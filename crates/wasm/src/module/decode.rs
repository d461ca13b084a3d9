//! From a binary to a [`Module`]. `wasmparser` checks each section before it is read here.

use super::types::{GlobalType, Limits, MemoryType, Signature, Space, TableType};
use super::{Binary, Elements, Export, Expression, FEATURES, Global, Import, Module, Placement, Sections, Step};
use std::ops::Range;
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, FuncValidatorAllocations, Operator, Parser, Payload,
    Result, TypeRef, ValidPayload, Validator, WasmFeatures,
};

/// <https://webassembly.github.io/spec/js-api/#limits>
const MAX_MODULE_SIZE: usize = 1 << 30;

/// When functions' bodies are validated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Validation {
    Now,
    /// Each when it is compiled.
    Later,
    LaterIfLarge,
}

pub(crate) fn check_size(size: usize) -> std::result::Result<(), String> {
    if size > MAX_MODULE_SIZE {
        Err(format!("the module has {size} bytes, and the most that is allowed is {MAX_MODULE_SIZE}"))
    } else {
        Ok(())
    }
}

/// The binary's size has been checked. The error is a message.
pub(crate) fn decode(binary: Binary, validation: Validation) -> std::result::Result<Module, String> {
    let bytes = (*binary).as_ref();
    let sections = read(bytes, validation).map_err(|error| explain(bytes, &error))?;
    Ok(Module { binary, sections, names: Default::default() })
}

/// Every module starts with these bytes.
const MAGIC: &[u8; 4] = b"\0asm";

/// If the module is valid given a feature that is absent, the message names that.
fn explain(bytes: &[u8], error: &wasmparser::Error) -> String {
    // The parser's own message for this has a line for each byte.
    if let Some(start) = bytes.first_chunk::<4>().filter(|&start| start != MAGIC) {
        let spell = |word: &[u8; 4]| word.map(|byte| format!("{byte:02x}")).join(" ");
        return format!("expected magic word {}, found {} @+0", spell(MAGIC), spell(start));
    }
    let absent = [
        (WasmFeatures::MEMORY64, "64-bit memories and tables (memory64)"),
        (WasmFeatures::FUNCTION_REFERENCES, "typed function references (function-references)"),
        (WasmFeatures::FUNCTION_REFERENCES | WasmFeatures::GC, "garbage-collected types (gc)"),
        (WasmFeatures::WASM3, "garbage-collected types (gc) and 64-bit memories (memory64)"),
    ];
    let is_valid_with = |more: WasmFeatures| Validator::new_with_features(FEATURES | more).validate_all(bytes).is_ok();
    let needed = is_valid_with(WasmFeatures::WASM3).then(|| absent.into_iter().find(|&(more, _)| is_valid_with(more)));
    match needed.flatten() {
        Some((_, feature)) => format!("the module needs {feature}, which Glowplug does not have"),
        None => format!("{} @+{}", error.message(), error.offset()),
    }
}

fn to_range(Range { start, end }: Range<u64>) -> Range<usize> {
    start as usize..end as usize
}

fn read(bytes: &[u8], validation: Validation) -> Result<Sections> {
    let (mut parser, mut validator) = (Parser::new(0), Validator::new_with_features(FEATURES));
    let (mut sections, mut is_lazy, mut room) = (Sections::default(), false, FuncValidatorAllocations::default());
    parser.set_features(FEATURES);
    for payload in parser.parse_all(bytes) {
        match (validator.payload(payload.as_ref().map_err(Clone::clone)?)?, payload?) {
            (ValidPayload::Func(function, body), _) => {
                let Range { start, end } = body.range();
                sections.bodies.push(start as u32..end as u32);
                if is_lazy {
                    sections.unvalidated.get_or_insert(function.resources);
                } else {
                    let mut validator = function.into_validator(room);
                    validator.validate(&body)?;
                    room = validator.into_allocations();
                }
            }
            (_, Payload::CodeSectionStart { size, count, .. }) => {
                let is_large = size > tuning::wasm::MOST_CODE_VALIDATED_AT_ONCE;
                is_lazy = validation == Validation::Later || (validation == Validation::LaterIfLarge && is_large);
                sections.bodies.reserve_exact(count as usize);
            }
            (_, payload) => sections.add(payload)?,
        }
    }
    Ok(sections)
}

fn expression(source: &ConstExpr) -> Result<Expression> {
    let mut steps = Expression::new();
    for operator in source.get_operators_reader() {
        steps.push(match operator? {
            Operator::I32Const { value } => Step::Constant((value as u32).into()),
            Operator::I64Const { value } => Step::Constant((value as u64).into()),
            Operator::F32Const { value } => Step::Constant(value.bits().into()),
            Operator::F64Const { value } => Step::Constant(value.bits().into()),
            Operator::V128Const { value } => Step::Constant(value.i128() as u128),
            Operator::RefNull { .. } => Step::Null,
            Operator::RefFunc { function_index } => Step::Function(function_index),
            Operator::GlobalGet { global_index } => Step::Global(global_index),
            Operator::I32Add | Operator::I64Add => Step::Arithmetic(u64::wrapping_add),
            Operator::I32Sub | Operator::I64Sub => Step::Arithmetic(u64::wrapping_sub),
            Operator::I32Mul | Operator::I64Mul => Step::Arithmetic(u64::wrapping_mul),
            _ => break,
        });
    }
    Ok(steps)
}

impl From<wasmparser::TableType> for TableType {
    fn from(wasmparser::TableType { element_type, initial, maximum, .. }: wasmparser::TableType) -> TableType {
        TableType { element: element_type.into(), limits: Limits { initial, maximum } }
    }
}

impl From<wasmparser::MemoryType> for MemoryType {
    fn from(wasmparser::MemoryType { shared, initial, maximum, .. }: wasmparser::MemoryType) -> MemoryType {
        MemoryType { limits: Limits { initial, maximum }, is_shared: shared }
    }
}

fn global(declared: wasmparser::GlobalType, initial: Option<Expression>) -> Global {
    let type_ = GlobalType { content: declared.content_type.into(), is_mutable: declared.mutable };
    Global { type_, has_object: initial.is_none() || type_.content.is_reference(), initial }
}

fn push<T>(space: &mut Vec<T>, item: T) -> u32 {
    space.push(item);
    space.len() as u32 - 1
}

impl Sections {
    fn add_import(&mut self, import: wasmparser::Import) {
        let (space, index) = match import.ty {
            TypeRef::Func(signature) | TypeRef::FuncExact(signature) => {
                (Space::Function, push(&mut self.functions, signature))
            }
            TypeRef::Table(table) => (Space::Table, push(&mut self.tables, table.into())),
            TypeRef::Memory(memory) => (Space::Memory, push(&mut self.memories, memory.into())),
            TypeRef::Global(declared) => (Space::Global, push(&mut self.globals, global(declared, None))),
            TypeRef::Tag(tag) => (Space::Tag, push(&mut self.tags, tag.func_type_idx)),
        };
        self.imports.push(Import { module: import.module.into(), name: import.name.into(), space, index });
    }

    fn add_export(&mut self, wasmparser::Export { name, kind, index }: wasmparser::Export) {
        let space = match kind {
            ExternalKind::Func | ExternalKind::FuncExact => Space::Function,
            ExternalKind::Table => Space::Table,
            ExternalKind::Memory => Space::Memory,
            ExternalKind::Global => Space::Global,
            ExternalKind::Tag => Space::Tag,
        };
        if space == Space::Global {
            self.globals[index as usize].has_object = true;
        }
        self.exports.push(Export { name: name.into(), space, index });
    }

    fn add_elements(&mut self, segment: wasmparser::Element) -> Result<()> {
        let placement = match &segment.kind {
            ElementKind::Passive => Placement::Passive,
            ElementKind::Declared => Placement::Declared,
            ElementKind::Active { table_index, offset_expr } => {
                Placement::Active(table_index.unwrap_or(0), expression(offset_expr)?)
            }
        };
        let elements = match segment.items {
            ElementItems::Functions(indices) => Elements::Functions(indices.into_iter().collect::<Result<_>>()?),
            ElementItems::Expressions(_, sources) => {
                let step = |source: Result<ConstExpr>| Ok(expression(&source?)?.pop().unwrap_or(Step::Null));
                Elements::Steps(sources.into_iter().map(step).collect::<Result<_>>()?)
            }
        };
        self.elements.push((placement, elements));
        Ok(())
    }

    fn add_data(&mut self, segment: wasmparser::Data) -> Result<()> {
        let placement = match &segment.kind {
            DataKind::Passive => Placement::Passive,
            DataKind::Active { memory_index, offset_expr } => {
                Placement::Active(*memory_index, expression(offset_expr)?)
            }
        };
        let end = segment.range.end as usize;
        self.data.push((placement, end - segment.data.len()..end));
        Ok(())
    }

    fn add(&mut self, payload: Payload) -> Result<()> {
        let types = |types: &[wasmparser::ValType]| types.iter().map(|&type_| type_.into()).collect();
        match payload {
            Payload::TypeSection(section) => {
                for function in section.into_iter_err_on_gc_types() {
                    let function = function?;
                    self.signatures
                        .push(Signature { parameters: types(function.params()), results: types(function.results()) });
                }
            }
            Payload::ImportSection(section) => {
                section.into_imports().try_for_each(|item| item.map(|item| self.add_import(item)))?
            }
            Payload::ExportSection(section) => {
                section.into_iter().try_for_each(|item| item.map(|item| self.add_export(item)))?
            }
            Payload::ElementSection(section) => section.into_iter().try_for_each(|item| self.add_elements(item?))?,
            Payload::DataSection(section) => section.into_iter().try_for_each(|item| self.add_data(item?))?,
            Payload::FunctionSection(section) => {
                self.functions.extend(section.into_iter().collect::<Result<Vec<_>>>()?)
            }
            Payload::TableSection(section) => {
                section.into_iter().try_for_each(|item| item.map(|table| self.tables.push(table.ty.into())))?
            }
            Payload::MemorySection(section) => {
                section.into_iter().try_for_each(|item| item.map(|memory| self.memories.push(memory.into())))?
            }
            Payload::TagSection(section) => {
                section.into_iter().try_for_each(|item| item.map(|tag| self.tags.push(tag.func_type_idx)))?
            }
            Payload::GlobalSection(section) => {
                for item in section {
                    let wasmparser::Global { ty, init_expr } = item?;
                    self.globals.push(global(ty, Some(expression(&init_expr)?)));
                }
            }
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::CustomSection(section) => {
                self.custom.push((section.name().into(), to_range(section.data_range())))
            }
            _ => {}
        }
        Ok(())
    }
}
