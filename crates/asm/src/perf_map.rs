//! Names for generated code, in the file where Linux `perf` looks for them.

use crate::{CodeRange, CodeSpace};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

/// Appends to `/tmp/perf-PID.map`. The runtimes of one process may each have their own.
pub struct PerfMap {
    file: File,
}

impl PerfMap {
    pub fn open() -> io::Result<PerfMap> {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        // The name is predictable and the directory is shared, so a link planted there must not be followed.
        let file = File::options().append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(path)?;
        Ok(PerfMap { file })
    }

    pub fn record(&mut self, space: &CodeSpace, range: CodeRange, name: &str) -> io::Result<()> {
        let name = name.replace(char::is_control, " ");
        let line = format!("{:x} {:x} {name}\n", space.address(range.offset).addr(), range.len);
        self.file.write_all(line.as_bytes())
    }
}
