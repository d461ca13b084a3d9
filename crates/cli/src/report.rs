//! Showing an error that nothing caught.

use crate::console;
use glowplug::{Class, Context, Exception, Location};
use unicode_width::UnicodeWidthChar;

/// A long line is cut to this many characters on each side of the error.
const EXCERPT_REACH: usize = 80;

fn excerpt(Location { script, line, column, text: [before, after] }: &Location) -> String {
    let before = match before.char_indices().nth_back(EXCERPT_REACH) {
        Some((start, _)) => format!("...{}", &before[start..]),
        None => before.clone(),
    };
    let after = match after.char_indices().nth(EXCERPT_REACH) {
        Some((end, _)) => format!("{}...", &after[..end]),
        None => after.clone(),
    };
    let blank =
        |character: char| if character == '\t' { "\t".into() } else { " ".repeat(character.width().unwrap_or(1)) };
    // A binary file's bytes must not reach the terminal as commands.
    let shown =
        format!("{before}{after}").replace(|character: char| character.is_control() && character != '\t', "\u{fffd}");
    format!("{script}:{line}:{column}\n{shown}\n{}^\n\n", before.chars().map(blank).collect::<String>())
}

pub fn describe<'s>(cx: &mut Context<'s>, exception: Exception<'s>) -> String {
    if let Some(reason) = cx.termination() {
        return format!("glowplug: {reason}");
    }
    let (location, value) = (cx.location(exception), exception.value());
    let text = console::format(cx, &[value]).unwrap_or_else(|_| cx.to_error(exception).message);
    let text = match cx.class_of(value) {
        // The console puts brackets around an error whose stack has no frames.
        Some(Class::Error) => text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(&text).into(),
        _ => format!("Uncaught {text}"),
    };
    location.as_ref().map(excerpt).unwrap_or_default() + &text
}
