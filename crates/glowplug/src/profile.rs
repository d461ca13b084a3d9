//! CPU profiles, by sampling.

use crate::scripts::place;
use crate::{Context, Place};
/// What a sample found the runtime doing. See [`Context::idle`] for an example.
pub use glowplug_vm::for_builtins::Activity;
use glowplug_vm::for_builtins::{Code, Vm};
use std::collections::HashMap;
use std::io;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

/// A shorter one would keep a core busy with ticking.
const MIN_INTERVAL: Duration = Duration::from_micros(50);

/// A profile that is being recorded. Several may be, at the shortest of their intervals.
///
/// See [`Context::start_profile`] for an example.
#[must_use]
pub struct Profiling {
    first_sample: usize,
    start: Instant,
}

/// A function, as called through one chain of callers.
///
/// See [`Context::start_profile`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct ProfileNode {
    /// An earlier node.
    pub caller: Option<u32>,
    /// An index into the functions.
    pub function: u32,
}

/// What the runtime was doing at one tick.
///
/// See [`Context::start_profile`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct ProfileSample {
    /// `None` if no function was running.
    pub node: Option<u32>,
    pub activity: Activity,
    /// In the innermost function that is not built in, or zero.
    pub line: u32,
    /// From the profile's start.
    pub time: Duration,
}

/// The samples of one recording.
///
/// See [`Context::start_profile`] for an example.
#[derive(Clone, Debug)]
pub struct Profile {
    pub start: Instant,
    pub duration: Duration,
    /// Each at the start of its parameters.
    pub functions: Vec<Place>,
    /// The tree of calls.
    pub nodes: Vec<ProfileNode>,
    pub samples: Vec<ProfileSample>,
    /// The property accesses that went past their inline caches most, with how often and their source.
    pub misses: Vec<(Place, u64, String)>,
}

#[derive(Default)]
struct Sampler {
    /// Takes new intervals. Dropping it ends the thread.
    thread: Option<Sender<Duration>>,
    profile_count: u32,
}

/// How many of the sites that miss most a profile has.
const LISTED_MISSES: usize = 20;

fn misses(vm: &mut Vm) -> Vec<(Place, u64, String)> {
    let all = vm.recording().into_iter().flat_map(|recording| recording.misses(vm));
    let mut sites: Vec<(Code, u32, u64)> = all.map(|((code, position), count)| (code, position, count)).collect();
    sites.retain(|(code, ..)| !code.is_built_in(vm));
    sites.sort_unstable_by_key(|&(_, _, count)| std::cmp::Reverse(count));
    let describe = |(code, position, count): (Code, u32, u64)| {
        (
            place(vm, code, code.source_position(vm, position).position),
            count,
            code.property_at(vm, position).unwrap_or_default(),
        )
    };
    sites.into_iter().take(LISTED_MISSES).map(describe).collect()
}

fn resolve(vm: &mut Vm, Profiling { first_sample, start }: Profiling) -> Profile {
    let duration = start.elapsed();
    let (calls, recorded) =
        vm.recording().map(|all| (all.nodes.clone(), all.samples[first_sample..].to_vec())).unwrap_or_default();
    let (mut functions, mut indexes, mut lines) = (Vec::new(), HashMap::new(), HashMap::new());
    let node = |(caller, code): (Option<u32>, Code)| {
        let function = *indexes.entry(code).or_insert_with(|| {
            functions.push(place(vm, code, code.debug_position(vm)));
            functions.len() as u32 - 1
        });
        ProfileNode { caller, function }
    };
    let nodes = calls.into_iter().map(node).collect();
    let sample = |sample: glowplug_vm::for_builtins::Sample| {
        let line_of = |(code, position): (Code, u32)| {
            *lines
                .entry((code, position))
                .or_insert_with(|| place(vm, code, code.source_position(vm, position).position).line)
        };
        ProfileSample {
            node: sample.node,
            activity: sample.activity,
            line: sample.place.map_or(0, line_of),
            time: sample.time.saturating_duration_since(start),
        }
    };
    let samples = recorded.into_iter().map(sample).collect();
    Profile { start, duration, functions, nodes, samples, misses: misses(vm) }
}

impl Context<'_> {
    /// Fails if the system gives no thread.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let spin = cx.eval("spin.js", "(function spin() { for (const end = Date.now() + 20; Date.now() < end; ); })")?;
    /// # let profile = loop {
    /// let profiling = cx.start_profile(std::time::Duration::from_millis(1)).unwrap();
    /// cx.apply::<()>(spin, ())?;
    /// let profile = cx.stop_profile(profiling);
    /// # // On a busy machine the sampler's thread may get no turn.
    /// # if profile.samples.iter().any(|sample| sample.line > 0) { break profile } };
    /// let nodes = profile.samples.iter().filter_map(|sample| sample.node);
    /// let mut running = nodes.map(|node| &profile.functions[profile.nodes[node as usize].function as usize]);
    /// assert!(running.any(|place| place.function == "spin" || place.function == "now"));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn start_profile(&mut self, interval: Duration) -> io::Result<Profiling> {
        let (ticker, mut interval) = (self.vm.interrupter(), interval.max(MIN_INTERVAL));
        let sampler = self.state::<Sampler>();
        match &sampler.thread {
            Some(thread) => _ = thread.send(interval),
            None => {
                let (thread, intervals) = mpsc::channel();
                std::thread::Builder::new().name("sampler".into()).spawn(move || {
                    loop {
                        match intervals.recv_timeout(interval) {
                            Ok(other) => interval = interval.min(other),
                            Err(RecvTimeoutError::Timeout) => ticker.tick(),
                            Err(RecvTimeoutError::Disconnected) => break,
                        }
                    }
                })?;
                sampler.thread = Some(thread);
            }
        }
        sampler.profile_count += 1;
        self.vm.start_recording();
        Ok(Profiling {
            first_sample: self.vm.recording().map_or(0, |recording| recording.samples.len()),
            start: Instant::now(),
        })
    }

    /// `profiling` is from this runtime.
    ///
    /// See [`Context::start_profile`] for an example.
    pub fn stop_profile(&mut self, profiling: Profiling) -> Profile {
        self.vm.sample();
        let recorded = self.vm.recording().map_or(0, |recording| recording.samples.len());
        let profiling = Profiling { first_sample: profiling.first_sample.min(recorded), ..profiling };
        let profile = self.vm.in_realm(self.realm, |vm| resolve(vm, profiling));
        let sampler = self.state::<Sampler>();
        sampler.profile_count = sampler.profile_count.saturating_sub(1);
        if sampler.profile_count == 0 {
            sampler.thread = None;
            self.vm.stop_recording();
        }
        profile
    }

    /// Has a profile show the time in `wait` as idle.
    ///
    /// ```
    /// # use glowplug::Activity; use std::time::Duration;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// # let profile = loop {
    /// let profiling = cx.start_profile(Duration::from_millis(1)).unwrap();
    /// cx.idle(|_| std::thread::sleep(Duration::from_millis(20)));
    /// let profile = cx.stop_profile(profiling);
    /// # // On a busy machine the sampler's thread may get no turn.
    /// # if profile.samples.len() > 5 { break profile } };
    /// assert!(profile.samples.iter().any(|sample| sample.activity == Activity::Idle));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn idle<T>(&mut self, wait: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.vm.switch_to(Some(Activity::Idle));
        let result = wait(self);
        self.vm.switch_to(outer);
        result
    }
}
