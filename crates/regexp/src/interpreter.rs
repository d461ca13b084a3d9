//! Runs a program without compiling it further.

use crate::matcher::{Entry, Matcher, Outcome, is_stopped};
use crate::program::{BACKWARD, DECODE, NEGATED, NO_SET, Op, Program, Set};
use crate::{reference, utf16};
use std::sync::atomic::AtomicUsize;

/// The length of a `Span` instruction, in words.
const SPAN_WORDS: usize = 6;

pub fn search<U: Copy + Eq + Into<u32>>(
    matcher: &mut Matcher,
    program: &Program<'_>,
    text: &[U],
    mut start: usize,
    interrupt: &AtomicUsize,
) -> Outcome {
    let (shape, search) = (program.shape, program.search);
    let first = program.set(search.first);
    matcher.stack.clear();
    matcher.registers[..shape.group_count as usize * 2].fill(-1);
    while start + shape.min_length as usize <= text.len() {
        if search.landmark != NO_SET {
            let (from, landmark) = (start + search.nearest as usize, program.set(search.landmark));
            let Some(distance) = text[from..].iter().position(|&unit| landmark.contains(unit.into())) else { break };
            start = start.max((from + distance).saturating_sub(search.farthest as usize));
        }
        if !search.once {
            start += text[start..].iter().take_while(|&&unit| !first.contains(unit.into())).count();
        }
        if !first.admits(text, start) {
            break;
        }
        let outcome = attempt(matcher, program, text, start, interrupt);
        if outcome != Outcome::NoMatch || search.once {
            return outcome;
        }
        if search.leading_run != NO_SET {
            start += run_length(&text[start..], program.set(search.leading_run));
        }
        start += 1;
        start += usize::from(shape.unicode && utf16::splits_pair(text, start));
    }
    Outcome::NoMatch
}

#[inline]
fn run_length<U: Copy + Into<u32>>(text: &[U], set: Set<'_>) -> usize {
    text.iter().position(|&unit| !set.contains(unit.into())).unwrap_or(text.len())
}

/// The position past the next character, if that is a member.
#[inline(always)]
fn consume<U: Copy + Into<u32>>(text: &[U], position: usize, set: Set<'_>, mode: u32) -> Option<usize> {
    let (character, past) = utf16::step(text, position, mode & BACKWARD != 0, mode & DECODE != 0)?;
    set.contains(character).then_some(past)
}

/// Tries to match at `start`. A failure leaves the stack empty.
fn attempt<U: Copy + Eq + Into<u32>>(
    matcher: &mut Matcher,
    program: &Program<'_>,
    text: &[U],
    start: usize,
    interrupt: &AtomicUsize,
) -> Outcome {
    macro_rules! push {
        ($entry:expr) => {{
            if matcher.stack.len() == matcher.stack.capacity() && !matcher.grow_stack() {
                return Outcome::Overflow;
            }
            matcher.stack.push($entry);
        }};
    }
    let stopped = || is_stopped(interrupt);
    let (mut pc, mut position) = (Program::CODE_START, start);
    loop {
        // Each instruction gives the position to go on from, or fails.
        let here = Some(position);
        let next = match Op::decode(program.words, &mut pc) {
            Op::Unit { unit } => text.get(position).is_some_and(|&next| next.into() == unit).then_some(position + 1),
            Op::Set { mode, set } => consume(text, position, program.set(set), mode),
            Op::Peek { mode, set } => {
                here.filter(|_| consume(text, position, program.set(set), mode).is_some() != (mode & NEGATED != 0))
            }
            Op::Span { mode, set, min, max, follow } => {
                let (set, floor) = (program.set(set), position + min as usize);
                if mode & DECODE == 0 {
                    position += run_length(&text[position..text.len().min(position + max as usize)], set);
                } else {
                    while let Some(past) = consume(text, position, set, DECODE) {
                        position = past;
                    }
                }
                if follow != NO_SET && position > floor {
                    push!(Entry::Retreat { pc: pc as u32, position: position as u32, floor: floor as u32 });
                }
                (position >= floor).then_some(position)
            }
            Op::Start {} => here.filter(|_| position == 0),
            Op::End {} => here.filter(|_| position == text.len()),
            Op::WordBoundary { mode, set } => {
                let word = |direction: u32| consume(text, position, program.set(set), direction).is_some();
                here.filter(|_| (word(BACKWARD) != word(0)) != (mode & NEGATED != 0))
            }
            Op::Reference { mode, pair } => reference::follow(text, position, *matcher.pair(pair), mode),
            Op::Guard { set, target } => {
                if !program.set(set).admits(text, position) {
                    pc = target as usize;
                }
                here
            }
            Op::Push { target } => {
                push!(Entry::Resume { pc: target, position: position as u32 });
                here
            }
            Op::Jump { .. } if stopped() => return Outcome::Interrupted,
            Op::Jump { target } => {
                pc = target as usize;
                here
            }
            Op::Fail {} => None,
            Op::Succeed {} => {
                *matcher.pair(0) = [start as i32, position as i32];
                return Outcome::Match;
            }
            Op::Save { register } => {
                matcher.registers[register as usize] = position as i32;
                here
            }
            Op::Preserve { pair } => {
                let values = *matcher.pair(pair);
                push!(Entry::Restore { pair, values });
                here
            }
            Op::Reset { pair } => {
                let values = std::mem::replace(matcher.pair(pair), [-1; 2]);
                push!(Entry::Restore { pair, values });
                here
            }
            Op::Count { register } => {
                matcher.registers[register as usize] += 1;
                here
            }
            Op::JumpIfFewer { register, turns, target } => {
                if matcher.registers[register as usize] < turns as i32 - 1 {
                    pc = target as usize;
                }
                here
            }
            Op::JumpIfReached { register, turns, target } => {
                if matcher.registers[register as usize] >= turns as i32 - 1 {
                    pc = target as usize;
                }
                here
            }
            Op::RequireProgress { register } => {
                here.filter(|_| matcher.registers[register as usize] != position as i32)
            }
            Op::Mark { pair } => {
                *matcher.pair(pair) = [matcher.stack.len() as i32, position as i32];
                here
            }
            Op::Cut { pair } => {
                let [depth, marked] = *matcher.pair(pair);
                matcher.stack.truncate(depth as usize);
                Some(marked as usize)
            }
        };
        (pc, position) = match next {
            Some(next) => (pc, next),
            None if stopped() => return Outcome::Interrupted,
            None => match backtrack(matcher, program, text) {
                Some(resumed) => resumed,
                None => return Outcome::NoMatch,
            },
        };
    }
}

/// Pops the stack down to another way on: an instruction and a position.
#[inline]
fn backtrack<U: Copy + Into<u32>>(matcher: &mut Matcher, program: &Program<'_>, text: &[U]) -> Option<(usize, usize)> {
    loop {
        match matcher.stack.pop()? {
            Entry::Resume { pc, position } => return Some((pc as usize, position as usize)),
            Entry::Restore { pair, values } => *matcher.pair(pair) = values,
            Entry::Retreat { pc, position, floor } => {
                let Op::Span { mode, follow, .. } = Op::decode(program.words, &mut (pc as usize - SPAN_WORDS)) else {
                    unreachable!("only a span pushes this entry");
                };
                let follow = program.set(follow);
                let fits =
                    |&at: &usize| follow.admits(text, at) && !(mode & DECODE != 0 && utf16::splits_pair(text, at));
                if let Some(position) = (floor as usize..position as usize).rfind(fits) {
                    matcher.stack.push(Entry::Retreat { pc, position: position as u32, floor });
                    return Some((pc as usize, position));
                }
            }
        }
    }
}

impl Matcher {
    #[inline]
    fn pair(&mut self, pair: u32) -> &mut [i32; 2] {
        &mut self.registers.as_chunks_mut().0[pair as usize / 2]
    }
}
