//! `$262.agent`: other agents, each a runtime on a thread of its own.

use glowplug::{Context, InterruptHandle, Options, Result, Runtime, SharedBytes, Value};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// `getReport` waits this long before it says that there is none, since the harness then idles for a whole second.
const REPORT_PATIENCE: Duration = Duration::from_millis(500);

/// The buffer, and the number that came with it.
type Broadcast = (SharedBytes, Option<f64>);

struct Agent {
    broadcasts: SyncSender<Broadcast>,
    interrupt: InterruptHandle,
    thread: JoinHandle<()>,
}

/// What the test's own runtime keeps.
struct Cluster {
    agents: Vec<Agent>,
    report: Sender<String>,
    reports: Receiver<String>,
    options: Options,
}

impl Default for Cluster {
    fn default() -> Cluster {
        let (report, reports) = channel();
        Cluster { agents: Vec::new(), report, reports, options: Options::default() }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for Agent { broadcasts, interrupt, thread } in self.agents.drain(..) {
            drop(broadcasts);
            interrupt.terminate();
            _ = thread.join();
        }
    }
}

/// What another agent's runtime keeps.
#[derive(Default)]
struct Member(Option<(Receiver<Broadcast>, Sender<String>)>);

/// The part that every agent has.
fn create<'s>(cx: &mut Context<'s>) -> Result<'s> {
    let (agent, start) = (cx.object()?, Instant::now());
    let now = cx.function("monotonicNow", move |_, _| Ok((start.elapsed().as_secs_f64() * 1e3).into()))?;
    let sleep = cx.function("sleep", |cx, call| {
        thread::sleep(Duration::from_millis(cx.to_number(call.arg(0))? as u64));
        Ok(Value::UNDEFINED)
    })?;
    cx.set(agent, "monotonicNow", now).and_then(|()| cx.set(agent, "sleep", sleep)).map(|()| agent)
}

fn install_for_member<'s>(cx: &mut Context<'s>) -> Result<'s, ()> {
    let (host, agent) = (cx.object()?, create(cx)?);
    let receive = cx.function("receiveBroadcast", |cx, call| {
        let received = cx.state::<Member>().0.as_ref().and_then(|(broadcasts, _)| broadcasts.recv().ok());
        let (bytes, number) = received.ok_or_else(|| cx.error("The test has ended"))?;
        let arguments = [cx.shared_buffer(bytes)?, cx.to_value(number)?];
        cx.call(call.arg(0), Value::UNDEFINED, &arguments)
    })?;
    let report = cx.function("report", |cx, call| {
        let text = cx.to_string(call.arg(0))?;
        _ = cx.state::<Member>().0.as_ref().map(|(_, report)| report.send(text));
        Ok(Value::UNDEFINED)
    })?;
    let leaving = cx.function("leaving", |_, _| Ok(Value::UNDEFINED))?;
    for (name, function) in [("receiveBroadcast", receive), ("report", report), ("leaving", leaving)] {
        cx.set(agent, name, function)?;
    }
    cx.set(host, "agent", agent).and_then(|()| cx.define(cx.global(), "$262", host))
}

fn start(cluster: &mut Cluster, source: String) -> std::io::Result<()> {
    let (mut runtime, (broadcasts, received)) = (Runtime::new(cluster.options)?, sync_channel(0));
    let (interrupt, member) = (runtime.interrupt_handle(), Member(Some((received, cluster.report.clone()))));
    let thread = thread::Builder::new().stack_size(2 * cluster.options.stack_size).spawn(move || {
        // It runs until nothing can wake it. An agent that fails makes no report, which is how the test finds out.
        _ = pollster::block_on(runtime.settle::<()>(|cx| {
            *cx.state() = member;
            install_for_member(cx)?;
            cx.eval("agent", &source)?;
            cx.eval("agent", "new Promise(() => {})")
        }));
    })?;
    cluster.agents.push(Agent { broadcasts, interrupt, thread });
    Ok(())
}

/// Other agents will be made with these options.
pub fn prepare(cx: &mut Context, options: Options) {
    cx.state::<Cluster>().options = options;
}

/// For the test's own agent.
pub fn create_main<'s>(cx: &mut Context<'s>) -> Result<'s> {
    let agent = create(cx)?;
    let start = cx.function("start", |cx, call| {
        let source = cx.to_string(call.arg(0))?;
        let started = start(cx.state(), source);
        cx.to_value(started)
    })?;
    let broadcast = cx.function("broadcast", |cx, call| {
        let message = (cx.share_bytes(call.arg(0))?, call.arg(1).as_number());
        cx.state::<Cluster>().agents.iter().for_each(|agent| _ = agent.broadcasts.send(message.clone()));
        Ok(Value::UNDEFINED)
    })?;
    let get_report = cx.function("getReport", |cx, _| {
        let report = cx.state::<Cluster>().reports.recv_timeout(REPORT_PATIENCE);
        report.map_or(Ok(Value::NULL), |text| cx.string(&text))
    })?;
    for (name, function) in [("start", start), ("broadcast", broadcast), ("getReport", get_report)] {
        cx.set(agent, name, function)?;
    }
    Ok(agent)
}
