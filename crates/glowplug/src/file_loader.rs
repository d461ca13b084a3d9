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
/// With the `packages` feature, a package's name is found in `node_modules` as Node finds it, with the conditions `import` and
/// `default`. The package must have ES modules.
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

#[cfg(feature = "packages")]
fn find_in_packages(specifier: &str, referrer: &str) -> io::Result<String> {
    use glowplug_resolve::{Resolver, Rules, Search, shown_name, to_file_url};
    // The host's own imports have no referrer, and start from the working folder.
    let parent = std::path::absolute(if referrer.is_empty() { "./" } else { referrer })?;
    let rules = Rules { conditions: vec!["import".into()], follows_links: true, builtins: Vec::new() };
    let mut search = Search { resolver: &mut Resolver::default(), rules: &rules, importer: None };
    let found =
        search.resolve_url(specifier, &to_file_url(&parent.to_string_lossy())).and_then(|url| search.locate(&url));
    match found.map_err(|problem| io::Error::other(problem.message))? {
        url if url.starts_with("file:") => Ok(shown_name(&url).into()),
        _ => Err(io::Error::other("it is neither a file nor a package")),
    }
}

#[cfg(not(feature = "packages"))]
fn find_in_packages(_specifier: &str, _referrer: &str) -> io::Result<String> {
    Err(io::Error::other("without the `packages` feature, a specifier must start with ./, ../, / or file://"))
}

impl ModuleLoader for FileLoader {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> io::Result<String> {
        let path = specifier.strip_prefix("file://").unwrap_or(specifier);
        if !["./", "../", "/"].iter().any(|start| path.starts_with(start)) {
            return find_in_packages(specifier, referrer);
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
