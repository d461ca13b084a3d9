//! The `wast` crate does not read the folded form of the legacy `try`, so this spells it out. Lines keep their numbers.
//!
//! `(try (result i32) (do A) (catch $e B))` becomes `(try (result i32)) A (catch $e) B (end)`.

use anyhow::Result;
use wast::lexer::{Lexer, TokenKind};

/// A list that is open, by what takes the place of its closing parenthesis.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Plain,
    Try,
    /// An arm, or a `try` that `delegate` has ended.
    Unclosed,
}

pub fn unfold(lexer: &Lexer) -> Result<String> {
    let (mut output, mut open, mut previous) = (String::new(), Vec::new(), ["", ""]);
    for token in lexer.iter(0) {
        let token = token?;
        let text = token.src(lexer.input());
        if matches!(token.kind, TokenKind::Whitespace | TokenKind::LineComment | TokenKind::BlockComment) {
            output += text;
            continue;
        }
        let written = match (previous, text, &mut open[..]) {
            (_, "(", _) => {
                open.push(List::Plain);
                text
            }
            (_, ")", _) => match open.pop() {
                Some(List::Try) => "(end)",
                Some(List::Unclosed) => "",
                _ => text,
            },
            ([_, "("], "try", [.., list]) => {
                *list = List::Try;
                text
            }
            ([_, "("], "delegate", [.., outer @ List::Try, _]) => {
                *outer = List::Unclosed;
                text
            }
            ([_, "("], "do", [.., List::Try, arm]) => {
                *arm = List::Unclosed;
                output.pop();
                ")"
            }
            ([_, "("], "catch_all", [.., List::Try, arm]) | (["(", "catch"], _, [.., List::Try, arm]) => {
                *arm = List::Unclosed;
                output += text;
                ")"
            }
            _ => text,
        };
        output += written;
        previous = [previous[1], text];
    }
    Ok(output)
}
