//! Recording where the time goes.
//!
//! Another thread ticks, and the next poll records the stack. While it records there is a poll wherever the running
//! function changes, on the way in and on the way out, so each tick goes to the function that it fell in.

use crate::Vm;
use crate::code::{Bytecode, Code};
use crate::execution::ic::Site;
use crate::execution::{Completion, Frame};
use crate::memory::Bytes;
use crate::memory::cell::HEADER_SIZE;
use crate::tiers::entry;
use glowplug_bytecode::Role;
use rustc_hash::FxHashMap;
use std::time::Instant;

/// The outer frames of a deeper stack are left out.
const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Activity {
    Interpreter,
    Baseline,
    Optimized,
    WebAssembly,
    CacheMiss,
    BuiltIn,
    RegExp,
    Compiling,
    Collecting,
    /// In one of the embedder's functions.
    Host,
    Idle,
}

#[derive(Clone, Copy)]
pub struct Sample {
    /// An index into the nodes, or `None` if no function was running.
    pub node: Option<u32>,
    /// The innermost function that is not built in, and the position in its bytecode.
    pub place: Option<(Code, u32)>,
    pub activity: Activity,
    pub time: Instant,
}

/// It keeps the functions that it names alive.
pub struct Recording {
    /// A tree of calls. Each has its caller, which comes before it.
    pub nodes: Vec<(Option<u32>, Code)>,
    pub samples: Vec<Sample>,
    /// The misses that reached Rust, and the counts of those that machine code served from the megamorphic cache.
    misses: FxHashMap<(Code, u32), u64>,
    miss_counts: FxHashMap<(Code, Bytecode), Bytes>,
    children: FxHashMap<(Option<u32>, Code), u32>,
    /// What is going on, if that is not the innermost frame's own work.
    activity: Option<Activity>,
    last_time: Instant,
}

impl Recording {
    pub(crate) fn cells(&self) -> impl Iterator<Item = u32> {
        let counted = self.miss_counts.iter().flat_map(|((code, _), counts)| [code.0, counts.0]);
        self.nodes.iter().map(|(_, code)| code.0).chain(self.misses.keys().map(|(code, _)| code.0)).chain(counted)
    }

    /// How often each property access, by its position in the bytecode, went past its inline cache.
    pub fn misses(&self, vm: &Vm) -> FxHashMap<(Code, u32), u64> {
        let mut misses = self.misses.clone();
        for (&(code, bytecode), counts) in &self.miss_counts {
            for ((operand, opcode), &count) in
                Bytecode::operands(bytecode.bytes(vm), Role::Site).zip(counts.get(vm).as_chunks().0)
            {
                let position =
                    bytecode.first_position(vm) + operand - opcode.position_of(Role::Site).unwrap_or(0) as u32;
                *misses.entry((code, position)).or_default() += u64::from_ne_bytes(count);
            }
        }
        misses.retain(|_, count| *count > 0);
        misses
    }
}

fn activity_of(vm: &Vm, code: Code) -> Activity {
    match code.native(vm) {
        Some(native) if native.thunk == Some(crate::execution::Thunk::Foreign) => Activity::WebAssembly,
        Some(native) if native.is_hidden && native.name.is_empty() => Activity::Host,
        _ if code.is_built_in(vm) => Activity::BuiltIn,
        _ if code.entry(vm) == entry::INTERPRET => Activity::Interpreter,
        _ if code.is_optimized(vm) => Activity::Optimized,
        _ => Activity::Baseline,
    }
}

impl Vm {
    /// Samples then come with each [`crate::execution::Interrupter::tick`].
    pub fn start_recording(&mut self) {
        if self.recording.is_none() {
            self.take_ticks();
            self.retire_machine_code();
            let (misses, miss_counts, children) = Default::default();
            let recording = Recording {
                nodes: Vec::new(),
                samples: Vec::new(),
                misses,
                miss_counts,
                children,
                activity: None,
                last_time: Instant::now(),
            };
            self.recording = Some(Box::new(recording));
        }
    }

    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_deref()
    }

    /// See [`crate::tiers::CompileRequest::miss_counts`].
    pub(crate) fn miss_counts_for(&mut self, code: Code) -> Completion<Option<Bytes>> {
        let Some((recording, bytecode)) = self.recording.as_ref().zip(code.bytecode(self)) else { return Ok(None) };
        if let Some(&known) = recording.miss_counts.get(&(code, bytecode)) {
            return Ok(Some(known));
        }
        let sites = bytecode.feedback(self).map_or(0, |feedback| feedback.count(self));
        let counts = Bytes::new(self, &vec![0; 8 * sites as usize])?;
        if let Some(recording) = &mut self.recording {
            recording.miss_counts.insert((code, bytecode), counts);
        }
        Ok(Some(counts))
    }

    /// The counts that baseline code was given for a function, and the address of the site's among them.
    pub fn miss_counter(&self, code: Code, bytecode: Bytecode, site: Site) -> Option<(Bytes, u32)> {
        let counts = *self.recording.as_ref()?.miss_counts.get(&(code, bytecode))?;
        Some((counts, counts.0 + HEADER_SIZE + 8 * ((site.0 - bytecode.feedback(self)?.0) / Site::SIZE)))
    }

    pub fn stop_recording(&mut self) {
        self.recording = None;
    }

    /// Gives any ticks to the innermost frame.
    #[inline(always)]
    pub fn sample(&mut self) {
        if self.wants_attention() {
            self.record(self.frame, self.pc);
        }
    }

    /// The innermost frame may be one that was inlined, whose own code is of a lower tier.
    pub(crate) fn sample_optimized_code(&mut self) {
        if self.frame.callee().code(self).is_built_in(self) {
            self.sample()
        } else {
            self.during_past(Activity::Optimized)
        }
        self.sample();
    }

    /// For a frame that is being entered.
    #[inline(always)]
    pub(crate) fn sample_caller(&mut self) {
        if self.wants_attention() {
            let (frame, pc) = self.frame.caller(self).map_or((self.frame, self.pc), |caller| (caller.frame, caller.pc));
            self.record(frame, pc);
        }
    }

    /// Has the ticks that come during `work` count as `activity`. It runs no script.
    #[inline(always)]
    pub fn during<T>(&mut self, activity: Activity, work: impl FnOnce(&mut Vm) -> T) -> T {
        let outer = self.recording.is_some().then(|| self.switch_to(Some(activity)));
        let result = work(self);
        if let Some(outer) = outer {
            self.switch_to(outer);
        }
        result
    }

    /// Says what is going on from now, and gives what was.
    #[cold]
    pub fn switch_to(&mut self, activity: Option<Activity>) -> Option<Activity> {
        self.sample();
        self.recording.as_mut().and_then(|recording| std::mem::replace(&mut recording.activity, activity))
    }

    /// For the running instruction, whose inline cache has missed. `work` may call an accessor.
    #[inline(always)]
    pub(crate) fn missing<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        if self.recording.is_some() {
            self.note_miss();
        }
        let result = work(self);
        if self.wants_attention() {
            self.during_past(Activity::CacheMiss);
        }
        result
    }

    #[cold]
    fn note_miss(&mut self) {
        self.sample();
        let code = self.frame.callee().code(self);
        let position = code.position_of(self, self.pc).filter(|_| code.has_feedback(self));
        if let Some((recording, position)) = self.recording.as_mut().zip(position) {
            *recording.misses.entry((code, position)).or_default() += 1;
        }
    }

    #[cold]
    fn during_past(&mut self, activity: Activity) {
        let outer = self.recording.as_mut().and_then(|recording| recording.activity.replace(activity));
        self.switch_to(outer);
    }

    #[cold]
    fn record(&mut self, frame: Frame, pc: u32) {
        let ticks = self.take_ticks();
        let Some(mut recording) = self.recording.take_if(|_| ticks > 0) else { return };
        let frames: Vec<_> = self
            .frames_from(frame, pc)
            .take(MAX_DEPTH)
            .map(|frame| (frame.function.code(self), frame.bytecode_position))
            .collect();
        let node = frames.iter().rev().fold(None, |caller, &(code, _)| {
            Some(*recording.children.entry((caller, code)).or_insert_with(|| {
                recording.nodes.push((caller, code));
                recording.nodes.len() as u32 - 1
            }))
        });
        let place = frames
            .iter()
            .find(|(code, _)| !code.is_built_in(self))
            .and_then(|&(code, position)| Some((code, position?)));
        let own =
            if frame == self.stack.bottom() { Activity::Host } else { activity_of(self, frame.callee().code(self)) };
        let (activity, now) = (recording.activity.unwrap_or(own), Instant::now());
        let since = std::mem::replace(&mut recording.last_time, now);
        let times = (1..=ticks).map(|tick| since + (now - since).mul_f64(f64::from(tick) / f64::from(ticks)));
        recording.samples.extend(times.map(|time| Sample { node, place, activity, time }));
        self.recording = Some(recording);
    }
}
