//! Runs a pattern in every engine and encoding, and holds them to one answer.

use glowplug_asm::{CodeSpace, Masm};
use glowplug_regexp::*;
use std::sync::atomic::AtomicUsize;

pub fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

pub fn compile(pattern: &[u16], flags: Flags) -> Result<Compiled, Error> {
    glowplug_regexp::compile(pattern, flags, &AtomicUsize::new(0))
}

pub fn validate(pattern: &[u16], flags: Flags) -> Result<(), Error> {
    glowplug_regexp::validate(pattern, flags, &AtomicUsize::new(0))
}

pub fn flags(text: &str) -> Flags {
    Flags::parse(text.as_bytes()).unwrap()
}

pub struct Engines {
    pub matcher: Matcher,
    pub interrupt: AtomicUsize,
    masm: Masm,
    space: CodeSpace,
}

impl Engines {
    pub fn new() -> Engines {
        Engines {
            matcher: Matcher::new(),
            interrupt: AtomicUsize::new(0),
            masm: Masm::new(),
            space: CodeSpace::new().unwrap(),
        }
    }

    #[track_caller]
    pub fn run(&mut self, pattern: &[u16], flags: Flags, text: &[u16], start: usize) -> (Outcome, Vec<i32>) {
        let describe = || {
            format!("/{}/{flags} on {:x?} from {start}", String::from_utf16_lossy(pattern), &text[..text.len().min(40)])
        };
        let compiled = compile(pattern, flags).unwrap_or_else(|error| panic!("{}: {error}", describe()));
        let narrow: Option<Vec<u8>> = text.iter().map(|&unit| u8::try_from(unit).ok()).collect();
        let mut answers = Vec::new();
        let answer = |outcome, matcher: &Matcher| {
            let groups = (0..compiled.capture_count).filter(|_| outcome == Outcome::Match);
            (
                outcome,
                groups
                    .flat_map(|group| matcher.capture(group).map_or([-1; 2], |span| span.map(|at| at as i32)))
                    .collect::<Vec<_>>(),
            )
        };
        for input in [Input::Utf16(text)].into_iter().chain(narrow.as_deref().map(Input::Latin1)) {
            let outcome = self.matcher.interpret(&compiled.program, input, start, &self.interrupt);
            answers.push(answer(outcome, &self.matcher));
            if Masm::is_supported() && compiled.program.len() <= MAX_NATIVE_PROGRAM_SIZE {
                let range =
                    compile_native(&compiled.program, input.encoding(), &mut self.masm, &mut self.space).unwrap();
                // SAFETY: it was installed just above, and is freed after its last use.
                let code = unsafe { NativeCode::at(&self.space, range.offset) };
                answers.push(answer(self.matcher.execute(code, input, start, &self.interrupt), &self.matcher));
                self.space.free(range);
            }
        }
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{}: {answers:?}", describe());
        answers.swap_remove(0)
    }
}
