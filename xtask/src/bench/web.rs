//! `fetch` on loopback and web streams, beside the peers that have them.

use super::engines::{Engine, Server, race};
use super::table::Table;
use super::{Bench, folder};
use anyhow::{Context, Result};

pub fn all(bench: &Bench) -> Result<()> {
    let (programs, authority) = (folder().join("web"), bench.scratch.path().join("authority.pem"));
    let (server, ports) = Server::start(&bench.glowplug.with(programs.join("server.js")).with(&authority))?;
    let (plain, secure) = ports.split_once(' ').context("the server did not print two ports")?;
    let (plain, secure) = (format!("http://127.0.0.1:{plain}/"), format!("https://127.0.0.1:{secure}/"));

    let engines = || bench.runtimes();
    let mut table = Table::new("A whole process, in ms", engines());
    let rows: [(&str, &str, &[&str]); 5] = [
        ("One HTTPS `fetch`", "fetches.js", &[&secure, "1", "1"]),
        ("10,000 `fetch`es, one after another", "fetches.js", &[&plain, "10000", "1"]),
        ("10,000 `fetch`es, 32 at once", "fetches.js", &[&plain, "10000", "32"]),
        ("1 GB through a web stream, in chunks of 64 KiB", "stream.js", &["65536"]),
        ("The same, in chunks of 1 KiB", "stream.js", &["1024"]),
    ];
    for (label, file, words) in rows {
        let running = |engine: &Engine| {
            let command = words.iter().fold(engine.with(programs.join(file)), |command, word| command.with(word));
            command.with_variable("NODE_EXTRA_CA_CERTS", &authority)
        };
        table.add(label, race(&Vec::from_iter(engines().map(running)), bench.runs)?);
    }
    table.conclude();
    server.stop()
}
