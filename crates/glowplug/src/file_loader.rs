//! A module loader that reads files.

use crate::{ModuleLoader, read_source};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::io;
use std::path::Path;

const ESCAPED_IN_URLS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'`')
    .add(b'{')
    .add(b'}');

/// Lets scripts import any file that the process can read, by a path relative to their own name.
///
/// ```
/// # let mut runtime = glowplug::Runtime::new(Default::default())?;
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("answer.js"), "export default 42")?;
/// let main = folder.path().join("main.js").display().to_string();
/// runtime.set_module_loader(glowplug::FileLoader);
/// let work = runtime.settle::<u32>(|cx| cx.eval(&main, "import('./answer.js').then((module) => module.default)"));
/// assert_eq!(pollster::block_on(work)?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FileLoader;

impl ModuleLoader for FileLoader {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> io::Result<String> {
        let path = specifier.strip_prefix("file://").unwrap_or(specifier);
        if !["./", "../", "/"].iter().any(|start| path.starts_with(start)) {
            return Err(io::Error::other("a specifier must start with ./, ../, / or file://"));
        }
        let file = Path::new(referrer).with_file_name("").join(&*percent_decode_str(path).decode_utf8_lossy());
        Ok(file.canonicalize()?.to_string_lossy().into())
    }

    fn load(&mut self, name: &str) -> io::Result<String> {
        read_source(Path::new(name))
    }

    fn meta(&mut self, name: &str) -> Vec<(&'static str, String)> {
        let folder = Path::new(name).parent().map(Path::to_string_lossy).unwrap_or_default();
        let url = format!("file://{}", utf8_percent_encode(name, ESCAPED_IN_URLS));
        vec![("dirname", folder.into()), ("filename", name.into()), ("url", url)]
    }
}
