//! The boundary between Rust and a compiled pattern. All of the crate's `unsafe` is here.

use crate::matcher::{Encoding, Entry, Input, Matcher, Outcome};
use crate::program::{Shape, Word};
use crate::reference;
use glowplug_asm::{CodeOffset, CodeRange, CodeSpace};
use std::sync::atomic::AtomicUsize;

/// Installed code starts with its program's [`Shape`] and its encoding, padded to this length.
pub(super) const HEADER_BYTES: usize = 32;

pub(super) fn header(shape: Shape, encoding: Encoding) -> [u8; HEADER_BYTES] {
    let mut header = [0; HEADER_BYTES];
    header[..Shape::WORDS * size_of::<Word>()].copy_from_slice(shape.encode().as_flattened());
    header[HEADER_BYTES - 1] = encoding as u8;
    header
}

/// The one argument of a compiled pattern.
#[repr(C)]
pub(super) struct Context {
    pub text: *const u8,
    pub length: u32,
    /// Where to start; after an overflow, where to start again.
    pub start: u32,
    pub stack: *mut Entry,
    pub stack_end: *mut Entry,
    pub registers: *mut [i32; 2],
    pub interrupt: *const AtomicUsize,
    pub follow_reference: unsafe extern "C" fn(&Context, u32, u32, u32) -> i32,
}

/// Returns the position past a backreference, or -1.
///
/// # Safety
/// The context's text is made of `U`, and `pair` is among its registers.
unsafe extern "C" fn follow_reference<U: Copy + Eq + Into<u32>>(
    context: &Context,
    position: u32,
    pair: u32,
    mode: u32,
) -> i32 {
    // SAFETY: the caller's promise; `search` keeps both alive.
    let (text, capture) = unsafe {
        let text = std::slice::from_raw_parts(context.text.cast::<U>(), context.length as usize);
        (text, context.registers.add(pair as usize / 2).read())
    };
    reference::follow(text, position as usize, capture, mode).map_or(-1, |past| past as i32)
}

/// A compiled pattern that is ready to run, with [`Matcher::execute`]. The code states what it needs of its caller,
/// so no argument to a run can make it misbehave.
#[derive(Clone, Copy)]
pub struct NativeCode<'a> {
    header: &'a [u8],
    entry: *const u8,
}

impl<'a> NativeCode<'a> {
    /// # Safety
    /// `offset` starts a range that [`compile_native`](crate::compile_native) returned for this space and that has not
    /// been freed, and the program given there was made by [`compile`](crate::compile).
    #[inline]
    pub unsafe fn at(space: &'a CodeSpace, offset: CodeOffset) -> NativeCode<'a> {
        let header = space.bytes(CodeRange { offset, len: HEADER_BYTES as u32 });
        NativeCode { header, entry: space.address(offset).wrapping_add(HEADER_BYTES) }
    }

    #[inline]
    pub(crate) fn shape(self) -> Shape {
        Shape::decode(self.header.as_chunks().0)
    }

    /// The caller has sized the registers, and checked `start` and the input's length.
    #[inline]
    pub(crate) fn search(
        self,
        matcher: &mut Matcher,
        input: Input<'_>,
        start: usize,
        interrupt: &AtomicUsize,
    ) -> Outcome {
        assert_eq!(self.header[HEADER_BYTES - 1], input.encoding() as u8, "the code is for the other encoding");
        let (text, length, follow_reference) = match input {
            Input::Latin1(text) => (text.as_ptr(), text.len(), follow_reference::<u8> as _),
            Input::Utf16(text) => (text.as_ptr().cast(), text.len(), follow_reference::<u16> as _),
        };
        let mut start = start as u32;
        matcher.stack.clear();
        // Native code cannot move its stack. When that is full it stops, and the attempt is made again on a larger one.
        loop {
            let stack = matcher.stack.spare_capacity_mut().as_mut_ptr_range();
            if !stack.is_empty() {
                let mut context = Context {
                    text,
                    length: length as u32,
                    start,
                    stack: stack.start.cast(),
                    stack_end: stack.end.cast(),
                    registers: matcher.registers.as_mut_ptr().cast(),
                    interrupt,
                    follow_reference,
                };
                // SAFETY: by the promise made to `at`, this is a function of that type. It stays within the text, the
                // stack and the number of registers that its header gives.
                let outcome = unsafe {
                    std::mem::transmute::<*const u8, extern "C" fn(&mut Context) -> Outcome>(self.entry)(&mut context)
                };
                if outcome != Outcome::Overflow {
                    return outcome;
                }
                start = context.start;
            }
            if !matcher.grow_stack() {
                return Outcome::Overflow;
            }
        }
    }
}
