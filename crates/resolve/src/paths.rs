//! Paths and `file:` URLs as text.

use percent_encoding::percent_decode_str;
use std::borrow::Cow;

pub fn to_file_url(path: &str) -> String {
    ["file://", &glowplug_url::escape_file_path(path)].concat()
}

/// What a message calls a module: its path, if it has one.
pub fn shown_name(url: &str) -> Cow<'_, str> {
    url.strip_prefix("file://").map_or(url.into(), |path| percent_decode_str(path).decode_utf8_lossy())
}

/// Whether a specifier is a path, as against a package's name or a URL.
pub(super) fn is_path(specifier: &str) -> bool {
    matches!(specifier.as_bytes(), [b'/', ..] | [b'.'] | [b'.', b'.'] | [b'.', b'/', ..] | [b'.', b'.', b'/', ..])
}

/// The folder and the last name. The root has neither.
pub(super) fn split_last(path: &str) -> Option<(&str, &str)> {
    let (folder, name) = path.rsplit_once('/').filter(|_| path != "/")?;
    Some((if folder.is_empty() { "/" } else { folder }, name))
}

/// The folder itself, and then each one above it.
pub(super) fn upwards_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| Some(split_last(folder)?.0))
}

pub(super) fn child_of(folder: &str, name: &str) -> String {
    [folder, if folder.ends_with('/') { "" } else { "/" }, name].concat()
}

/// As `path.resolve`, from an absolute folder.
pub(super) fn join(folder: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { folder };
    let mut joined = String::with_capacity(start.len() + 1 + path.len());
    for name in [start, path].into_iter().flat_map(|part| part.split(['/'])) {
        match name {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            _ => joined.extend(["/", name]),
        }
    }
    if joined.is_empty() { "/".into() } else { joined }
}

/// Splits `@scope/name/file` before `/file`. `None` if it does not start with a valid name.
pub(super) fn split_package_name(specifier: &str) -> Option<(&str, &str)> {
    let scope_length = if specifier.starts_with('@') { specifier.find('/')? + 1 } else { 0 };
    let length = specifier[scope_length..].find('/').map_or(specifier.len(), |slash| scope_length + slash);
    let (name, subpath) = specifier.split_at(length);
    (!name.is_empty() && !name.starts_with('.') && !name.contains(['%', '\\'])).then_some((name, subpath))
}
