//! Bytecode as text, for `--print-bytecode` and the golden tests.

use crate::{Body, CompiledFunction, Constant, FunctionTemplate, Instruction, Operand, Role, Text, instructions};

/// A function, followed by those of its inner functions that are compiled.
pub fn disassemble(template: &FunctionTemplate) -> String {
    let (mut sections, mut pending) = (Vec::new(), vec![template]);
    while let Some(template) = pending.pop() {
        let Body::Compiled(function) = &template.body else { continue };
        sections.push(format!(
            "{:?} function {}\n{}",
            template.kind,
            quoted(&template.name),
            disassemble_function(function)
        ));
        pending.extend(function.constants.iter().rev().filter_map(|constant| match constant {
            Constant::Function(inner) => Some(inner),
            _ => None,
        }));
    }
    sections.join("\n")
}

pub fn disassemble_function(function: &CompiledFunction) -> String {
    let mut text = format!("  parameters {}, registers {}", function.parameter_count, function.register_count);
    let prologue = function.prologue;
    for (what, register) in
        [("arguments", prologue.arguments), ("rest", prologue.rest), ("new.target", prologue.new_target)]
    {
        text.extend(register.map(|register| format!(", {what} {register:?}")));
    }
    text.push('\n');
    for (position, opcode) in instructions(&function.code) {
        let bytes = &function.code[position..];
        text += &format!("{position:6}  {}", Instruction::decode(bytes).disassemble(position));
        let constant =
            opcode.position_of(Role::Const).and_then(|at| function.constants.get(u32::read(&bytes[at..]) as usize));
        text.extend(constant.map(|constant| format!("  ; {}", show(constant))));
        text.push('\n');
    }
    for handler in &function.handlers {
        text += &format!("  handler {}..{} at {}\n", handler.start, handler.end, handler.target);
    }
    text
}

fn plain(text: &Text) -> String {
    match text {
        Text::Narrow(bytes) => bytes.iter().copied().map(char::from).collect(),
        Text::Wide(units) => String::from_utf16_lossy(units),
    }
}

fn quoted(text: &Text) -> String {
    format!("{:?}", plain(text))
}

fn show(constant: &Constant) -> String {
    match constant {
        Constant::String(text) => quoted(text),
        Constant::BigInt { digits, radix } => format!("BigInt {digits} in radix {radix}"),
        Constant::Keys(keys) => format!("{{{}}}", keys.iter().map(quoted).collect::<Vec<_>>().join(", ")),
        Constant::RegExp { pattern, flags } => format!("/{}/{}", plain(pattern), plain(flags)),
        Constant::Function(template) => format!("function {}", quoted(&template.name)),
        Constant::Scope(_) => "scopes".into(),
        Constant::List(items) => {
            let items: Vec<String> = items.iter().map(|item| item.as_ref().map_or("undefined".into(), show)).collect();
            format!("[{}]", items.join(", "))
        }
        Constant::Int(value) => value.to_string(),
    }
}
