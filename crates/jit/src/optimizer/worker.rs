//! The thread that turns graphs into machine code.

use super::ir::Graph;
use super::{build, lower, passes};
use crate::stubs::Stubs;
use glowplug_asm::Masm;
use glowplug_vm::for_compilers::{OptimizeRequest, Plan, Vm};
use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

struct Job {
    number: u32,
    graph: Graph,
    stubs: Stubs,
    print: Option<fn(&str)>,
    building_time: Duration,
}

pub(crate) struct Finished {
    pub(crate) job: u32,
    /// The code and its table of exits.
    pub(crate) output: Option<(Masm, Vec<u8>)>,
    pub(crate) time: Duration,
}

impl Job {
    fn run(mut self) -> Finished {
        let start = Instant::now();
        passes::run(&mut self.graph);
        if let Some(print) = self.print {
            print(&self.graph.to_string());
        }
        let output = lower::lower(&mut self.graph, &self.stubs);
        Finished { job: self.number, output, time: self.building_time + start.elapsed() }
    }
}

/// The thread starts with the first job, and ends when this is dropped.
#[derive(Default)]
pub(crate) struct Worker {
    thread: Option<(Sender<Job>, Receiver<Finished>)>,
    /// Done on the runtime's thread.
    finished: VecDeque<Finished>,
    job_count: u32,
}

fn spawn() -> Option<(Sender<Job>, Receiver<Finished>)> {
    let ((jobs, queue), (sender, results)) = (mpsc::channel::<Job>(), mpsc::channel());
    let work = move || queue.into_iter().try_for_each(|job| sender.send(job.run()).ok());
    std::thread::Builder::new().name("optimizer".into()).spawn(work).ok()?;
    Some((jobs, results))
}

impl Worker {
    pub(crate) fn start(&mut self, vm: &Vm, request: &OptimizeRequest, stubs: &Stubs) -> Option<Plan> {
        let start = Instant::now();
        let (graph, references, assumptions) = build::build(vm, request)?;
        self.job_count += 1;
        let (number, print) = (self.job_count, vm.options.print_ir);
        let job = Job { number, graph, stubs: stubs.clone(), print, building_time: start.elapsed() };
        if self.thread.is_none() && !vm.options.eager_tiers {
            self.thread = spawn();
        }
        match &self.thread {
            Some((jobs, _)) => jobs.send(job).ok()?,
            None => self.finished.push_back(job.run()),
        }
        Some(Plan { job: number, references, assumptions })
    }

    pub(crate) fn take(&mut self, waits: bool) -> Option<Finished> {
        self.finished.pop_front().or_else(|| {
            let (_, results) = self.thread.as_ref()?;
            if waits { results.recv().ok() } else { results.try_recv().ok() }
        })
    }
}
