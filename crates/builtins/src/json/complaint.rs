//! The messages for text that is not JSON, worded as V8's are.

use glowplug_vm::for_builtins::Units;

/// How much of the text a message quotes on each side of an unexpected character.
const CONTEXT: usize = 10;

pub const TRAILING_TEXT: &str = "Unexpected non-whitespace character after JSON";

/// `problem` is empty if all there is to say is that the character at `position` was not expected.
#[cold]
pub fn message(text: Units, position: usize, problem: &str) -> String {
    let problem = match text.get(position).map(|unit| u8::try_from(unit).unwrap_or(0)) {
        _ if !problem.is_empty() => problem,
        None => return "Unexpected end of JSON input".into(),
        Some(b'"') => "Unexpected string",
        Some(b'-' | b'0'..=b'9') => "Unexpected number",
        Some(_) => return unexpected_token(text, position),
    };
    let ends_line = |index: usize| {
        text.at(index) == 0x0a || (text.at(index) == 0x0d && (index + 1 == position || text.at(index + 1) != 0x0a))
    };
    let (line, line_start) =
        (0..position).filter(|&index| ends_line(index)).fold((1, 0), |(line, _), end| (line + 1, end + 1));
    let place = if problem == TRAILING_TEXT { "at" } else { "in JSON at" };
    format!("{problem} {place} position {position} (line {line} column {})", position - line_start + 1)
}

fn unexpected_token(text: Units, position: usize) -> String {
    let len = text.len();
    if ["undefined", "NaN", "Infinity", "[object Object]"].iter().any(|common| text == Units::Latin1(common.as_bytes()))
    {
        return format!("\"{}\" is not valid JSON", text.to_rust());
    }
    let (cut_before, cut_after) =
        (len > 2 * CONTEXT && position >= CONTEXT, len > 2 * CONTEXT && position + CONTEXT < len);
    let quoted =
        text.slice(if cut_before { position - CONTEXT } else { 0 }, if cut_after { position + CONTEXT } else { len });
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let token = text.slice(position, position + 1).to_rust();
    format!(
        "Unexpected token '{token}', {}\"{}\"{} is not valid JSON",
        dots(cut_before),
        quoted.to_rust(),
        dots(cut_after)
    )
}
