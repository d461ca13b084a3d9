//! An HTTP server that gives each request a fresh runtime, from a snapshot. `cargo run --example server [PORT]`

use glowplug::{Options, OwnedSnapshot, Runtime};
use std::error::Error;
use std::time::{Duration, Instant};
use tiny_http::{Response, Server};

/// `served` is always 1, since no request sees what another did.
const APPLICATION: &str = "
    const primes = [];
    for (let n = 2; primes.length < 1000; n++) if (primes.every((prime) => n % prime)) primes.push(n);
    let served = 0;
    async function handle(path) {
        if (path === '/stuck') for (;;);
        return `prime: ${primes[path.slice(1)]}, served: ${++served}\\n`;
    }";

fn answer(snapshot: &OwnedSnapshot, path: &str) -> Result<String, Box<dyn Error>> {
    let mut runtime = Runtime::from_snapshot(Options { heap_limit: 32 << 20, ..Options::default() }, &[], snapshot)?;
    runtime.set_deadline(Some(Instant::now() + Duration::from_millis(100)))?;
    Ok(pollster::block_on(runtime.settle(|cx| cx.invoke(cx.global(), "handle", (path,))))?)
}

fn serve(server: &Server, snapshot: &OwnedSnapshot) {
    for request in server.incoming_requests() {
        let response = answer(snapshot, request.url()).map(Response::from_string).unwrap_or_else(|error| {
            eprintln!("{:?} failed: {error}", request.url());
            Response::from_string("The request failed\n").with_status_code(500)
        });
        // A client that has gone is no reason to stop.
        _ = request.respond(response);
    }
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut builder = Runtime::new(Options::default())?;
    builder.eval::<()>("application.js", APPLICATION)?;
    let snapshot = builder.snapshot()?;

    let port: u16 = std::env::args().nth(1).map_or(Ok(8000), |port| port.parse())?;
    let server = Server::http(("127.0.0.1", port))?;
    println!("Try http://{}/99 and /stuck", server.server_addr());
    let threads = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(|| serve(&server, &snapshot))));
    Ok(())
}
