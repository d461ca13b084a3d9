//! JavaScript can neither pass a vector nor see the bits of a NaN. So each action is carried out by a small module, its *probe*,
//! which gives every result as one or two 64-bit integers.

use anyhow::{Result, bail};
use std::fmt::Write;
use wasmparser::ValType;
use wast::WastArg;
use wast::core::{NanPattern, V128Pattern, WastArgCore, WastRetCore};

/// What a null reference comes out as.
const NULL: u64 = u64::MAX;

/// The type of an export.
#[derive(Clone)]
pub enum Target {
    Function(wasmparser::FuncType),
    Global(wasmparser::GlobalType),
}

pub fn encode(text: &str) -> Result<Vec<u8>> {
    Ok(wast::parser::parse::<wast::Wat>(&wast::parser::ParseBuffer::new(text)?)?.encode()?)
}

fn constant(argument: &WastArg, type_: ValType) -> Result<String> {
    let WastArg::Core(argument) = argument else { bail!("an argument is not a core value") };
    Ok(match argument {
        WastArgCore::I32(value) => format!("i32.const {value}"),
        WastArgCore::I64(value) => format!("i64.const {value}"),
        WastArgCore::F32(value) => format!("i32.const {} f32.reinterpret_i32", value.bits),
        WastArgCore::F64(value) => format!("i64.const {} f64.reinterpret_i64", value.bits),
        WastArgCore::V128(value) => {
            format!("v128.const i8x16 {}", value.to_le_bytes().map(|byte| byte.to_string()).join(" "))
        }
        WastArgCore::RefNull(_) => format!("ref.null {}", type_.to_string().trim_end_matches("ref")),
        WastArgCore::RefExtern(number) | WastArgCore::RefHost(number) => format!("i32.const {number} call $extern"),
    })
}

/// The instructions that give a local's words.
fn words_of(local: usize, type_: ValType) -> Vec<String> {
    let conversions: &[&str] = match type_ {
        ValType::I32 => &["i64.extend_i32_u"],
        ValType::I64 => &[""],
        ValType::F32 => &["i32.reinterpret_f32 i64.extend_i32_u"],
        ValType::F64 => &["i64.reinterpret_f64"],
        ValType::V128 => &["i64x2.extract_lane 0", "i64x2.extract_lane 1"],
        ValType::EXTERNREF => &["call $number"],
        ValType::Ref(_) => &["ref.is_null i64.extend_i32_u i64.const -1 i64.mul"],
    };
    conversions.iter().map(|conversion| format!("local.get {local} {conversion}")).collect()
}

pub fn module_for(target: &Target, arguments: &[WastArg]) -> Result<Vec<u8>> {
    let list = |types: &[ValType]| types.iter().map(ValType::to_string).collect::<Vec<_>>().join(" ");
    let (import, mut body, results) = match target {
        Target::Function(type_) => {
            let constants = arguments.iter().zip(type_.params()).map(|(argument, &type_)| constant(argument, type_));
            let import = format!("func $target (param {}) (result {})", list(type_.params()), list(type_.results()));
            (import, constants.collect::<Result<Vec<_>>>()?.join(" ") + " call $target", type_.results().to_vec())
        }
        &Target::Global(wasmparser::GlobalType { content_type, mutable, .. }) => {
            let import =
                if mutable { format!("global (mut {content_type})") } else { format!("global {content_type}") };
            (import, "global.get 0".into(), vec![content_type])
        }
    };
    (0..results.len()).rev().try_for_each(|local| write!(body, " local.set {local}"))?;
    let words: Vec<String> = results.iter().enumerate().flat_map(|(local, &type_)| words_of(local, type_)).collect();
    encode(&format!(
        r#"(import "" "target" ({import}))
        (import "" "extern" (func $extern (param i32) (result externref)))
        (import "" "number" (func $number (param externref) (result i64)))
        (func (export "run") (result {}) (local {}) {body} {})"#,
        list(&vec![ValType::I64; words.len()]),
        list(&results),
        words.join(" "),
    ))
}

fn float_matches<T>(
    pattern: &NanPattern<T>,
    bits_of: impl Fn(&T) -> u64,
    quiet_nan: u64,
    sign: u64,
    bits: u64,
) -> bool {
    match pattern {
        NanPattern::CanonicalNan => bits & !sign == quiet_nan,
        NanPattern::ArithmeticNan => bits & quiet_nan == quiet_nan,
        NanPattern::Value(value) => bits == bits_of(value),
    }
}

fn single_matches(pattern: &NanPattern<wast::token::F32>, bits: u64) -> bool {
    float_matches(pattern, |value| value.bits.into(), f32::NAN.to_bits().into(), (-0f32).to_bits().into(), bits)
}

fn double_matches(pattern: &NanPattern<wast::token::F64>, bits: u64) -> bool {
    float_matches(pattern, |value| value.bits, f64::NAN.to_bits(), (-0f64).to_bits(), bits)
}

fn vector_matches(pattern: &V128Pattern, words: [u64; 2]) -> bool {
    let bytes = words.map(u64::to_le_bytes).concat();
    match pattern {
        V128Pattern::I8x16(lanes) => lanes.map(i8::to_le_bytes).concat() == bytes,
        V128Pattern::I16x8(lanes) => lanes.map(i16::to_le_bytes).concat() == bytes,
        V128Pattern::I32x4(lanes) => lanes.map(i32::to_le_bytes).concat() == bytes,
        V128Pattern::I64x2(lanes) => lanes.map(i64::to_le_bytes).concat() == bytes,
        V128Pattern::F32x4(lanes) => lanes
            .iter()
            .zip(bytes.as_chunks().0)
            .all(|(lane, &bytes)| single_matches(lane, u32::from_le_bytes(bytes).into())),
        V128Pattern::F64x2(lanes) => lanes.iter().zip(words).all(|(lane, bits)| double_matches(lane, bits)),
    }
}

/// If the first of the words are what is expected, this gives the rest.
pub fn take_match<'a>(expected: &WastRetCore, words: &'a [u64]) -> Option<&'a [u64]> {
    let (&word, rest) = words.split_first()?;
    let matches = match expected {
        WastRetCore::Either(choices) => return choices.iter().find_map(|choice| take_match(choice, words)),
        WastRetCore::V128(pattern) => return vector_matches(pattern, [word, *rest.first()?]).then(|| &rest[1..]),
        &WastRetCore::I32(value) => word == u64::from(value as u32),
        &WastRetCore::I64(value) => word == value as u64,
        WastRetCore::F32(pattern) => single_matches(pattern, word),
        WastRetCore::F64(pattern) => double_matches(pattern, word),
        WastRetCore::RefNull(_) => word == NULL,
        &WastRetCore::RefExtern(Some(number)) => word == u64::from(number),
        _ => word != NULL,
    };
    matches.then_some(rest)
}
