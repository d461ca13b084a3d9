//! Turns TypeScript into JavaScript by writing spaces over its types, so that every position stays as it was written.
//!
//! The *eraser* walks the grammar with the parser's own lexer, builds nothing, and notes the ranges to blank. It is a
//! pass of its own so that the parser has no test for types in it. It checks only as much as it needs to find its way:
//! the parser then finds the early errors in the result.
//!
//! Two places are ambiguous: `(` may start an arrow function, and `<` may start type arguments. There the eraser tries
//! the TypeScript reading, and rewinds if that fails.
//!
//! Blanking can join what a type kept apart, so a few characters are also written:
//!
//! ```text
//! a as T        a ;           (x):            (x
//! (b)      ->   (b)           T => x     ->   ) => x
//! ```

mod classes;
mod declarations;
mod expressions;
mod functions;
mod modules;
mod statements;
mod types;

use crate::lexer::Lexer;
use crate::token::{Token, TokenKind};
use crate::{Source, StackLimit};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StripProblem {
    /// It is not TypeScript.
    Invalid,
    /// It is TypeScript that has a meaning at run time, such as an `enum`.
    Unsupported,
    TooDeep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StripError {
    pub problem: StripProblem,
    pub message: &'static str,
    pub start: u32,
    pub end: u32,
}

/// JavaScript, with the width and the length of the source that it came from.
#[derive(Debug, PartialEq, Eq)]
pub enum Stripped {
    Latin1(Vec<u8>),
    Utf16(Vec<u16>),
}

pub fn strip_types(source: Source, stack_limit: StackLimit) -> Result<Stripped, StripError> {
    let mut lexer = Lexer::new(source);
    lexer.allows_html_comments = false;
    lexer.start(true);
    let mut eraser =
        Eraser { lexer, stack_limit, edits: Vec::new(), is_ambient: false, dead_ends: FxHashSet::default() };
    eraser.statements_until(TokenKind::End)?;
    Ok(match source {
        Source::Latin1(text) => Stripped::Latin1(apply(text, &eraser.edits)),
        Source::Utf16(text) => Stripped::Utf16(apply(text, &eraser.edits)),
    })
}

enum Edit {
    Blank { start: u32, end: u32 },
    Write { at: u32, character: u8 },
}

fn is_line_end(unit: u16) -> bool {
    matches!(unit, 0x0a | 0x0d | 0x2028 | 0x2029)
}

fn apply<U: Copy + From<u8> + Into<u16>>(text: &[U], edits: &[Edit]) -> Vec<U> {
    let mut result = text.to_vec();
    for edit in edits {
        match *edit {
            Edit::Blank { start, end } => {
                for unit in &mut result[start as usize..end as usize] {
                    if !is_line_end((*unit).into()) && (*unit).into() != u16::from(b'\t') {
                        *unit = b' '.into();
                    }
                }
            }
            Edit::Write { at, character } => result[at as usize] = character.into(),
        }
    }
    result
}

type Step<T = ()> = Result<T, StripError>;

struct Eraser<'a> {
    lexer: Lexer<'a>,
    stack_limit: StackLimit<'a>,
    edits: Vec<Edit>,
    /// Inside a `declare`, where nothing runs and so anything may be erased.
    is_ambient: bool,
    /// Where an arrow function or type arguments have been tried in vain. Without it, nesting would take exponential time.
    dead_ends: FxHashSet<u32>,
}

impl Eraser<'_> {
    fn kind(&self) -> TokenKind {
        self.lexer.token.kind
    }

    fn start(&self) -> u32 {
        self.lexer.token.start
    }

    fn is_on_new_line(&self) -> bool {
        self.lexer.token.after_newline
    }

    fn advance(&mut self) {
        self.lexer.advance();
    }

    /// The token's text if it is an identifier, which may be one of TypeScript's contextual keywords.
    fn word_of(&self, token: Token) -> &[u8] {
        if token.kind != TokenKind::Identifier || token.escaped {
            return b"";
        }
        let spelling = self.lexer.names.spelling(token.name);
        if spelling.wide { b"" } else { spelling.bytes }
    }

    fn word(&self) -> &[u8] {
        self.word_of(self.lexer.token)
    }

    /// The kind of the next token, unless a line ends before it.
    fn next_on_line(&mut self) -> Option<TokenKind> {
        let next = self.lexer.peek();
        (!next.after_newline).then_some(next.kind)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.kind() == kind;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn eat_word(&mut self, word: &[u8]) -> bool {
        self.word() == word && self.eat(TokenKind::Identifier)
    }

    fn expect(&mut self, kind: TokenKind) -> Step {
        if self.eat(kind) { Ok(()) } else { self.unexpected() }
    }

    /// Any word, reserved or not.
    fn expect_name(&mut self) -> Step {
        if self.kind().is_word() { self.expect(self.kind()) } else { self.unexpected() }
    }

    fn can_end_statement(&self) -> bool {
        matches!(self.kind(), TokenKind::Semicolon | TokenKind::RightBrace | TokenKind::End) || self.is_on_new_line()
    }

    fn end_statement(&mut self) -> Step {
        if self.eat(TokenKind::Semicolon) || self.can_end_statement() { Ok(()) } else { self.unexpected() }
    }

    /// Items with commas between them, and then `close`.
    fn list(&mut self, close: TokenKind, mut item: impl FnMut(&mut Self) -> Step) -> Step {
        while !self.eat(close) {
            item(self)?;
            if self.kind() != close {
                self.expect(TokenKind::Comma)?;
            }
        }
        Ok(())
    }

    /// A template, with `substitution` for what is in each `${}`.
    fn template(&mut self, substitution: fn(&mut Self) -> Step) -> Step {
        loop {
            match self.lexer.template_part() {
                None => return self.invalid("Unterminated template"),
                Some(part) if part.is_last => return Ok(()),
                Some(_) => substitution(self)?,
            }
            if self.kind() != TokenKind::RightBrace {
                return self.unexpected();
            }
        }
    }

    fn invalid<T>(&self, message: &'static str) -> Step<T> {
        Err(StripError { problem: StripProblem::Invalid, message, start: self.start(), end: self.lexer.token.end })
    }

    fn unexpected<T>(&self) -> Step<T> {
        self.invalid(match self.kind() {
            TokenKind::End => "Unexpected end of input",
            TokenKind::Invalid => self.lexer.problem,
            _ => "Unexpected token",
        })
    }

    /// For what has just been read, from `start` on.
    fn refusal(&self, start: u32, message: &'static str) -> StripError {
        StripError { problem: StripProblem::Unsupported, message, start, end: self.lexer.previous_end }
    }

    fn refuse_unless_ambient(&self, start: u32, message: &'static str) -> Step {
        if self.is_ambient { Ok(()) } else { Err(self.refusal(start, message)) }
    }

    fn check_stack(&self) -> Step {
        if !self.stack_limit.is_reached() {
            return Ok(());
        }
        let (start, message) = (self.start(), "Maximum call stack size exceeded");
        Err(StripError { problem: StripProblem::TooDeep, message, start, end: start })
    }

    /// Reads with `reading`, and rewinds if the source is not valid that way.
    fn attempt<T>(&mut self, reading: impl FnOnce(&mut Self) -> Step<T>) -> Step<Option<T>> {
        let (token, previous_end, edit_count) = (self.lexer.token, self.lexer.previous_end, self.edits.len());
        match reading(self) {
            Err(StripError { problem: StripProblem::Invalid, .. }) => {
                (self.lexer.token, self.lexer.previous_end) = (token, previous_end);
                self.edits.truncate(edit_count);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Asks a question about what comes next, and rewinds.
    fn look_ahead(&mut self, question: impl FnOnce(&mut Self) -> Step<bool>) -> Step<bool> {
        let mut answer = false;
        self.attempt(|this| -> Step {
            answer = question(this)?;
            this.unexpected()
        })?;
        Ok(answer)
    }

    /// Blanks all that has been read from `start` on.
    fn erase_from(&mut self, start: u32) {
        if start < self.lexer.previous_end {
            self.edits.push(Edit::Blank { start, end: self.lexer.previous_end });
        }
    }

    /// Blanks what `reading` reads.
    fn erase(&mut self, reading: impl FnOnce(&mut Self) -> Step) -> Step {
        let start = self.start();
        reading(self)?;
        self.erase_from(start);
        Ok(())
    }

    fn erase_token(&mut self) {
        let start = self.start();
        self.advance();
        self.erase_from(start);
    }

    fn write(&mut self, at: u32, character: u8) {
        self.edits.push(Edit::Write { at, character });
    }

    fn has_line_end(&self, start: u32, end: u32) -> bool {
        (start..end).any(|at| self.lexer.source.get(at).is_some_and(is_line_end))
    }
}
