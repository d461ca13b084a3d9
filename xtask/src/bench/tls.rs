//! TLS on loopback, beside the peers that have it.

use super::engines::{Engine, medians, printed_numbers, race};
use super::table::Table;
use super::{Bench, folder};
use crate::release_binary;
use anyhow::{Context, Result};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

pub fn all(bench: &Bench) -> Result<()> {
    let (programs, scratch) = (folder().join("tls"), bench.scratch.path());
    // The server ends when its input does, which is when `server` is dropped.
    let mut command = Command::new(release_binary()?);
    let mut server =
        command.arg(programs.join("server.js")).arg(scratch).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let output = server.stdout.take().context("the server has no output")?;
    let port = BufReader::new(output).lines().next().context("the server did not start")??;

    let engines = || bench.engines().filter(|engine| engine.name != "QuickJS");
    let running = |file| -> Vec<Engine> {
        engines().map(|engine| engine.with(programs.join(file)).with(scratch).with(&port)).collect()
    };
    let mut table = Table::new("TLS, in ms", engines());
    table.add("A process that makes one HTTPS request", race(&running("request.js"), bench.runs)?);
    table.add("1 GB through a socket", medians(&running("transfer.js"), bench.runs, printed_numbers)?.concat());
    table.conclude();
    server.wait()?;
    Ok(())
}
