//! A decoded module. It never changes, and the optimizer's thread and other runtimes share it.

mod decode;
mod types;

pub(crate) use decode::{Validation, check_size, decode};
pub(crate) use types::{GlobalType, Limits, MemoryType, Signature, Space, TableType, Type};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::OnceLock;
use wasmparser::{
    BinaryReader, BlockType, FuncToValidate, FuncValidatorAllocations, FunctionBody, Name, NameSectionReader,
    OperatorsReader, ValidatorResources, WasmFeatures,
};

pub(crate) const FEATURES: WasmFeatures = WasmFeatures::WASM2
    .union(WasmFeatures::EXCEPTIONS)
    .union(WasmFeatures::LEGACY_EXCEPTIONS)
    .union(WasmFeatures::THREADS)
    .union(WasmFeatures::TAIL_CALL)
    .union(WasmFeatures::MULTI_MEMORY)
    .union(WasmFeatures::EXTENDED_CONST)
    .union(WasmFeatures::RELAXED_SIMD);

/// The bits of a value of any type. Those of a reference are a JavaScript value's.
pub(crate) type Bits = u128;

/// An instruction of a constant expression.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Constant(Bits),
    Null,
    Function(u32),
    Global(u32),
    /// It takes two operands, and has the type of the whole expression.
    Arithmetic(fn(u64, u64) -> u64),
}

pub(crate) type Expression = SmallVec<[Step; 1]>;

pub(crate) struct Import {
    pub(crate) module: Box<str>,
    pub(crate) name: Box<str>,
    pub(crate) space: Space,
    pub(crate) index: u32,
}

pub(crate) struct Export {
    pub(crate) name: Box<str>,
    pub(crate) space: Space,
    pub(crate) index: u32,
}

pub(crate) struct Global {
    pub(crate) type_: GlobalType,
    /// `None` if it is imported.
    pub(crate) initial: Option<Expression>,
    /// It is imported, exported or a reference, and so has an object. Any other lives in its instance's context.
    pub(crate) has_object: bool,
}

impl Global {
    /// Its value, if that is a number that is known without an instance.
    pub(crate) fn constant(&self) -> Option<Bits> {
        match self.initial.as_deref() {
            Some(&[Step::Constant(bits)]) if !self.type_.is_mutable => Some(bits),
            _ => None,
        }
    }
}

/// What becomes of a segment when an instance is made.
pub(crate) enum Placement {
    /// It is kept for `table.init` or `memory.init`.
    Passive,
    /// It is written into the table or the memory with this index, at this offset.
    Active(u32, Expression),
    /// Nothing.
    Declared,
}

pub(crate) enum Elements {
    Functions(Vec<u32>),
    /// An expression that gives a reference has only one step.
    Steps(Vec<Step>),
}

impl Elements {
    pub(crate) fn len(&self) -> usize {
        match self {
            Elements::Functions(indices) => indices.len(),
            Elements::Steps(steps) => steps.len(),
        }
    }

    pub(crate) fn get(&self, index: usize) -> Step {
        match self {
            Elements::Functions(indices) => Step::Function(indices[index]),
            Elements::Steps(steps) => steps[index],
        }
    }
}

/// The whole of the binary.
pub(crate) type Binary = Box<dyn AsRef<[u8]> + Send + Sync>;

/// In each index space the imports come first.
#[derive(Default)]
pub(crate) struct Sections {
    pub(crate) signatures: Vec<Signature>,
    pub(crate) imports: Vec<Import>,
    pub(crate) exports: Vec<Export>,
    /// For each function and each tag, the index of its signature.
    pub(crate) functions: Vec<u32>,
    pub(crate) tags: Vec<u32>,
    pub(crate) tables: Vec<TableType>,
    pub(crate) memories: Vec<MemoryType>,
    pub(crate) globals: Vec<Global>,
    pub(crate) start: Option<u32>,
    pub(crate) elements: Vec<(Placement, Elements)>,
    /// These three have ranges of the binary.
    pub(crate) data: Vec<(Placement, Range<usize>)>,
    pub(crate) custom: Vec<(Box<str>, Range<usize>)>,
    bodies: Vec<Range<u32>>,
    /// What validating a body needs, unless that has been done.
    unvalidated: Option<ValidatorResources>,
}

#[derive(Default)]
struct Names {
    module: Option<Box<str>>,
    functions: FxHashMap<u32, Box<str>>,
}

pub(crate) struct Module {
    binary: Binary,
    sections: Sections,
    names: OnceLock<Names>,
}

impl std::ops::Deref for Module {
    type Target = Sections;

    fn deref(&self) -> &Sections {
        &self.sections
    }
}

/// A valid function, ready to be compiled.
pub(crate) struct Body<'a> {
    /// The parameters come first.
    pub(crate) locals: Vec<Type>,
    pub(crate) operators: OperatorsReader<'a>,
}

impl Module {
    pub(crate) fn bytes(&self) -> &[u8] {
        (*self.binary).as_ref()
    }

    pub(crate) fn defined_function_count(&self) -> u32 {
        self.bodies.len() as u32
    }

    pub(crate) fn imported_function_count(&self) -> u32 {
        (self.functions.len() - self.bodies.len()) as u32
    }

    pub(crate) fn signature_of(&self, function: u32) -> &Signature {
        &self.signatures[self.functions[function as usize] as usize]
    }

    /// The types of a tag's payload.
    pub(crate) fn payload_of(&self, tag: u32) -> &[Type] {
        &self.signatures[self.tags[tag as usize] as usize].parameters
    }

    /// A block's parameters and its results.
    pub(crate) fn block_types(&self, block: BlockType) -> (&[Type], &[Type]) {
        match block {
            BlockType::Empty => (&[], &[]),
            BlockType::Type(result) => (&[], std::slice::from_ref(&Type::ALL[Type::from(result) as usize])),
            BlockType::FuncType(index) => {
                let Signature { parameters, results } = &self.signatures[index as usize];
                (parameters, results)
            }
        }
    }

    /// Where a function that is not imported is in the binary.
    pub(crate) fn range_of(&self, function: u32) -> Range<u32> {
        self.bodies[(function - self.imported_function_count()) as usize].clone()
    }

    /// What comes before the first body, which includes the size of them all, and the bodies. Data comes after.
    pub(crate) fn declarations_and_bodies(&self) -> (&[u8], &[u8]) {
        let (start, end) =
            self.bodies.first().zip(self.bodies.last()).map_or((0, 0), |(first, last)| (first.start, last.end));
        self.bytes()[..end as usize].split_at(start as usize)
    }

    fn raw_body(&self, function: u32) -> FunctionBody<'_> {
        let Range { start, end } = self.range_of(function);
        FunctionBody::new(BinaryReader::new_features(
            &self.bytes()[start as usize..end as usize],
            start.into(),
            FEATURES,
        ))
    }

    /// It must come before a function is compiled.
    pub(crate) fn validate_body(&self, index: u32, room: &mut FuncValidatorAllocations) -> wasmparser::Result<()> {
        let Some(resources) = &self.unvalidated else { return Ok(()) };
        let function = FuncToValidate { resources, index, ty: self.functions[index as usize], features: FEATURES };
        let mut validator = function.into_validator(std::mem::take(room));
        let outcome = validator.validate(&self.raw_body(index));
        *room = validator.into_allocations();
        outcome
    }

    pub(crate) fn body(&self, function: u32) -> wasmparser::Result<Body<'_>> {
        let (body, mut locals) = (self.raw_body(function), self.signature_of(function).parameters.to_vec());
        for group in body.get_locals_reader()? {
            let (count, type_) = group?;
            locals.resize(locals.len() + count as usize, type_.into());
        }
        Ok(Body { locals, operators: body.get_operators_reader()? })
    }

    /// A name section that is damaged gives the names before the damage.
    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let (mut names, section) = (Names::default(), self.custom.iter().find(|(name, _)| &**name == "name"));
            let bytes = section.map_or(&[][..], |(_, range)| &self.bytes()[range.clone()]);
            for part in NameSectionReader::new(BinaryReader::new(bytes, 0)).map_while(Result::ok) {
                match part {
                    Name::Module { name, .. } => names.module = Some(name.into()),
                    Name::Function(map) => {
                        names.functions.extend(
                            map.into_iter().map_while(Result::ok).map(|named| (named.index, named.name.into())),
                        );
                    }
                    _ => {}
                }
            }
            names
        })
    }

    pub(crate) fn function_name(&self, function: u32) -> Option<&str> {
        self.names().functions.get(&function).map(|name| &**name)
    }

    /// What stack traces call it, in the form that V8 has.
    pub(crate) fn url(&self) -> String {
        /// Hashing all of a large module would take longer than starting it.
        const HASHED_SIZE: usize = 16 << 10;
        let hash = twox_hash::XxHash64::oneshot(
            self.bytes().len() as u64,
            &self.bytes()[..self.bytes().len().min(HASHED_SIZE)],
        );
        let name = self.names().module.as_ref().map_or(String::new(), |name| format!("{name}-"));
        format!("wasm://wasm/{name}{:08x}", hash as u32)
    }
}
