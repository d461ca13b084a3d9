//! Writing to the standard streams, which may be closed or full.

use std::io::{self, ErrorKind, Write};
use std::process::exit;

/// What a shell reports for a command that SIGPIPE ended.
const BROKEN_PIPE_STATUS: i32 = 141;

#[derive(Clone, Copy)]
pub enum Stream {
    Out,
    Error,
}

impl Stream {
    /// Writes a line, at once. If it cannot be written, the process ends.
    pub fn print(self, mut line: String) {
        line.push('\n');
        let written = match self {
            Stream::Out => io::stdout().write_all(line.as_bytes()),
            Stream::Error => io::stderr().write_all(line.as_bytes()),
        };
        match written {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::BrokenPipe => exit(BROKEN_PIPE_STATUS),
            Err(error) => fail(format_args!("cannot write the output: {error}"), 1),
        }
    }
}

/// Ends the process with a line that says why.
pub fn fail(reason: impl std::fmt::Display, status: i32) -> ! {
    let _ = writeln!(io::stderr(), "glowplug: {reason}");
    exit(status)
}
