//! Unicode's text segmentation, for `Intl.Segmenter`.

use unicode_segmentation::UnicodeSegmentation;

glowplug::bindings! {
    pub(super) static TABLE = {
        // Each segment's length in UTF-16 units. A lone surrogate has become U+FFFD, which is as long.
        "lengths" => |cx, text: String, granularity: String| {
            let length = |segment: &str| segment.encode_utf16().count();
            match granularity.as_str() {
                "word" => text.split_word_bounds().map(length).collect::<Vec<_>>(),
                "sentence" => text.split_sentence_bounds().map(length).collect(),
                _ => text.graphemes(true).map(length).collect(),
            }
        },
    };
}
