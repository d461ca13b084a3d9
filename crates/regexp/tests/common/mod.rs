//! Runs a pattern in every engine and encoding, and holds them to one answer.

use glowplug_asm::{CodeSpace, Masm};
use glowplug_regexp::*;
use std::sync::atomic::AtomicUsize;

pub fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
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
        for input in [Input::Utf16(text)].into_iter().chain(narrow.as_deref().map(Input::Latin1)) {
            let mut captures = vec![-2; compiled.capture_count as usize * 2];
            let outcome = self.matcher.interpret(&compiled.program, input, start, &mut captures, &self.interrupt);
            answers.push((outcome, captures.clone()));
            if Masm::is_supported() {
                let range =
                    compile_native(&compiled.program, input.encoding(), &mut self.masm, &mut self.space).unwrap();
                // SAFETY: it was installed just above, and is freed after its last use.
                let code = unsafe { NativeCode::at(&self.space, range.offset) };
                captures.fill(-2);
                answers.push((self.matcher.execute(code, input, start, &mut captures, &self.interrupt), captures));
                self.space.free(range);
            }
        }
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{}: {answers:?}", describe());
        answers.swap_remove(0)
    }
}
