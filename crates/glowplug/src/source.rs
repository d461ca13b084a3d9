//! Source files.

use std::path::Path;
use std::{fs, io};

/// Reads a UTF-8 file, leaving out any byte order mark.
///
/// ```
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "\u{feff}let x")?;
/// assert_eq!(glowplug::read_source(file.path())?, "let x");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_source(path: &Path) -> io::Result<String> {
    let mut text = fs::read_to_string(path)?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}
