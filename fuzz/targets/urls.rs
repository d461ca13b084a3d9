//! Any text parses or is refused, by itself, against a base and in each setter. A parsed URL's text parses to itself,
//! and the shortcuts for usual URLs agree with the parser.

#![no_main]

use glowplug_url::{Layout, Part, Url};

const PARTS: [Part; 9] = [
    Part::Protocol,
    Part::Username,
    Part::Password,
    Part::Host,
    Part::Hostname,
    Part::Port,
    Part::Pathname,
    Part::Search,
    Part::Hash,
];

fn check_layout(url: &Url) {
    let (text, at) = url.to_text();
    assert!(text.is_ascii(), "{text}");
    let marks =
        [at.scheme_end, at.username_end, at.host_start, at.host_end, at.path_start, at.query_start, at.fragment_start];
    assert!(marks.is_sorted() && at.fragment_start <= text.len(), "{text}");
}

fn check_shortcuts(text: &str, layout: Layout, reference: &str) {
    let (url, mut joined) = (Url::parse(text).unwrap(), Vec::new());
    assert_eq!(url.to_text(), (text.into(), layout));
    if let Some(layout) = layout.join_simply(text.as_bytes(), reference.as_bytes(), &mut joined) {
        assert_eq!(url.join(reference).unwrap().to_text(), (String::from_utf8(joined).unwrap(), layout));
    }
}

// The first line is the URL, and the rest is for joining and setting.
libfuzzer_sys::fuzz_target!(|input: &str| {
    let (first, rest) = input.split_once('\n').unwrap_or((input, ""));
    if let Some(layout) = Layout::of_canonical(first.as_bytes()) {
        check_shortcuts(first, layout, rest);
    }
    let Some(mut url) = Url::parse(first) else { return };
    check_layout(&url);
    let text = url.to_text().0;
    assert_eq!(Url::parse(&text).map(|again| again.to_text().0), Some(text));
    url.join(rest).inspect(check_layout);
    for part in PARTS {
        let before = url.clone();
        assert!(url.set(part, rest) || url == before);
        check_layout(&url);
    }
});
