//! HTTP servers on loopback, under load from `wrk`.

use super::engines::{Engine, Server, medians};
use super::table::Table;
use super::{Bench, folder};
use anyhow::{Context, Result, ensure};

const SERVERS: [(&str, &str); 2] = [("`node:http`", "http.js"), ("Express", "express.js")];
const LOAD: [&str; 3] = ["--threads=1", "--connections=32", "--duration=2s"];

/// The microseconds for each request, from what `wrk` prints.
fn time_of_request(report: &str) -> Result<f64> {
    ensure!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "some requests failed: {report}");
    let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:")).context("wrk printed no rate")?;
    Ok(1e6 / rate.trim().parse::<f64>()?)
}

pub fn all(bench: &Bench) -> Result<()> {
    let mut table = Table::new("A request, in µs, with 32 connections", bench.runtimes());
    for (name, file) in SERVERS {
        let (mut servers, mut loads) = (Vec::new(), Vec::new());
        for engine in bench.runtimes() {
            let (server, port) = Server::start(&engine.with(folder().join("servers").join(file)))?;
            let load = LOAD.iter().fold(Engine::new(engine.name, "wrk"), |load, option| load.with(option));
            servers.push(server);
            loads.push(load.with(format!("http://127.0.0.1:{port}/carts/7")));
        }
        // The first round only warms the servers up.
        medians(&loads, 1, |_| Ok(Vec::new()))?;
        table.add(name, medians(&loads, bench.runs, |run| Ok(vec![time_of_request(&run.stdout)?]))?.concat());
        servers.into_iter().try_for_each(Server::stop)?;
    }
    table.conclude();
    Ok(())
}
