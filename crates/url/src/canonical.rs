//! Most URLs that a program parses are already written as parsing would write them. One pass over the text shows that, and
//! finds the parts with nothing copied. It knows only the usual form, and leaves any other to the parser.

use crate::escaping::{FRAGMENT, PATH, Plain, SPECIAL_QUERY};
use crate::parser::count_dots;
use crate::{Layout, default_port, host};

impl Layout {
    /// Gives a layout only if parsing the text would give the same text back. `None` says nothing of whether it is a URL.
    ///
    /// ```
    /// # use glowplug_url::Layout;
    /// assert_eq!(Layout::of_canonical(b"https://example.com/a?b").map(|layout| layout.query_start), Some(21));
    /// assert!(Layout::of_canonical(b"https://example.com:443/a/../b").is_none());
    /// ```
    pub fn of_canonical(text: &[u8]) -> Option<Layout> {
        let end_of = |start: usize, plain: &Plain| start + plain.count_leading(&text[start..]);
        let colon = text.iter().position(|byte| !byte.is_ascii_lowercase())?;
        let usual_port = default_port(&text[..colon]).filter(|_| text[colon..].starts_with(b"://"))?;
        let host_start = colon + "://".len();
        let host_end = host_start + text[host_start..].iter().position(|byte| b":/".contains(byte))?;
        let path_start = host_end + text[host_end..].iter().position(|&byte| byte == b'/')?;
        if !host::is_canonical(&text[host_start..host_end]) || !is_kept_port(&text[host_end..path_start], usual_port) {
            return None;
        }
        let query_start = end_of(path_start, &PATH);
        let fragment_start = match text.get(query_start) {
            Some(b'?') => end_of(query_start + 1, &SPECIAL_QUERY),
            _ => query_start,
        };
        let end = match text.get(fragment_start) {
            Some(b'#') => end_of(fragment_start + 1, &FRAGMENT),
            _ => fragment_start,
        };
        (end == text.len() && is_tidy_path(&text[path_start..query_start])).then_some(Layout {
            scheme_end: colon + ":".len(),
            username_end: host_start,
            host_start,
            host_end,
            path_start,
            query_start,
            fragment_start,
        })
    }

    /// Resolves a reference against the URL that has this layout and the text `base`, if that takes only cutting and joining.
    /// The result's text goes in `joined`.
    ///
    /// ```
    /// # use glowplug_url::Layout;
    /// let (base, mut joined) = (b"https://example.com/a/b/c?d", Vec::new());
    /// assert!(Layout::of_canonical(base).unwrap().join_simply(base, b"../e", &mut joined).is_some());
    /// assert_eq!(joined, b"https://example.com/a/e");
    /// ```
    pub fn join_simply(&self, base: &[u8], mut reference: &[u8], joined: &mut Vec<u8>) -> Option<Layout> {
        let (address, path) = base.get(..self.query_start)?.split_at_checked(self.path_start)?;
        let slash_before = |end: usize| path[..end].iter().rposition(|&byte| byte == b'/');
        let kept = match reference {
            [] | [b'?' | b'#', ..] | [b'/', b'/', ..] => return None,
            [b'/', ..] => 0,
            // A colon may end a scheme.
            _ if reference.contains(&b':') => return None,
            _ => {
                let mut slash = slash_before(path.len())?;
                loop {
                    (slash, reference) = match reference {
                        [b'.', b'/', rest @ ..] => (slash, rest),
                        [b'.', b'.', b'/', rest @ ..] => (slash_before(slash).unwrap_or(0), rest),
                        _ => break slash + 1,
                    };
                }
            }
        };
        joined.clear();
        for part in [address, &path[..kept], reference] {
            joined.extend_from_slice(part);
        }
        Layout::of_canonical(joined)
    }
}

/// `text` is empty, or starts with the colon.
fn is_kept_port(text: &[u8], usual_port: u16) -> bool {
    match text {
        [] => true,
        [_, digits @ ..] if matches!(digits.first(), Some(b'1'..=b'9')) => {
            str::from_utf8(digits).is_ok_and(|digits| digits.parse::<u16>().is_ok_and(|port| port != usual_port))
        }
        _ => false,
    }
}

/// Whether it has no backslash, and no segment that stands for a folder or its parent.
fn is_tidy_path(path: &[u8]) -> bool {
    // With no early exit, the compiler tests many bytes at once.
    let pairs = path.iter().zip(&path[1..]);
    let is_suspect = pairs.fold(false, |found, (&byte, &next)| {
        found | (next == b'\\') | ((byte == b'/') & ((next == b'.') | (next == b'%')))
    });
    let is_dots = |segment| matches!(count_dots(segment), Some(1 | 2));
    !is_suspect || !(path.contains(&b'\\') || path.split(|&byte| byte == b'/').any(is_dots))
}
