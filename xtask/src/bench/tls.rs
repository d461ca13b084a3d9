//! TLS on loopback, beside the peers that have it.

use super::engines::{Engine, Server, medians, printed_numbers, race};
use super::table::Table;
use super::{Bench, folder};
use anyhow::Result;

pub fn all(bench: &Bench) -> Result<()> {
    let (programs, scratch) = (folder().join("tls"), bench.scratch.path());
    let (server, port) = Server::start(&bench.glowplug.with(programs.join("server.js")).with(scratch))?;

    let engines = || bench.runtimes();
    let running = |file| -> Vec<Engine> {
        engines().map(|engine| engine.with(programs.join(file)).with(scratch).with(&port)).collect()
    };
    let mut table = Table::new("TLS, in ms", engines());
    table.add("A process that makes one HTTPS request", race(&running("request.js"), bench.runs)?);
    table.add("1 GB through a socket", medians(&running("transfer.js"), bench.runs, printed_numbers)?.concat());
    table.conclude();
    server.stop()
}
