//! Derives the case, category and emoji tables. As flat arrays they need no relocation, and so cost nothing at
//! process start.

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;
use std::collections::BTreeMap;
use std::{env, fs, io, path::PathBuf};

/// Groups the characters that share a key, and lists each with the index of the next in its group, in a ring.
fn case_rings(last: char, key: impl Fn(char) -> String) -> String {
    let mut groups = BTreeMap::<String, Vec<u32>>::new();
    for character in '\0'..=last {
        groups.entry(key(character)).or_default().push(character.into());
    }
    let rings = groups.values().filter(|group| group.len() > 1);
    let mut links: Vec<(&u32, &u32)> = rings.flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1))).collect();
    links.sort_unstable();
    let entries = links.iter().map(|&(member, next)| (member, links.partition_point(|link| link.0 < next)));
    format!("{:?}", entries.collect::<Vec<_>>())
}

/// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>, without the `u` or `v` flag.
fn legacy_key(character: char) -> String {
    let upper = character.to_uppercase().to_string();
    let kept = upper.encode_utf16().count() != 1 || (upper.is_ascii() && !character.is_ascii());
    if kept { character.into() } else { upper }
}

/// Equal for exactly the characters that simple case folding unites. Dotless i folds in Turkic tailorings only.
fn folding_key(character: char) -> String {
    if character == 'ı' { character.into() } else { character.to_lowercase().flat_map(char::to_uppercase).collect() }
}

/// Every recommended emoji of this Unicode version, one to a line.
fn emoji_lines() -> String {
    let version = emojis::EmojiVersion::new(char::UNICODE_VERSION.0.into(), char::UNICODE_VERSION.1.into());
    let toned = |emoji: &'static emojis::Emoji| emoji.skin_tones().map_or(vec![emoji], Iterator::collect);
    let known = emojis::iter().flat_map(toned).filter(|emoji| emoji.emoji_version() <= version);
    known.map(emojis::Emoji::as_str).collect::<Vec<_>>().join("\n")
}

/// Each run of one general category, as its last character above the category's number in the low byte.
fn category_runs() -> String {
    let runs = CodePointMapData::<GeneralCategory>::new().iter_ranges();
    format!("{:?}", runs.map(|run| run.range.end() << 8 | run.value as u32).collect::<Vec<_>>())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("legacy_case.rs"), case_rings('\u{ffff}', legacy_key))?;
    // No plane past the first two has cased letters.
    fs::write(out.join("unicode_case.rs"), case_rings('\u{1ffff}', folding_key))?;
    fs::write(out.join("categories.rs"), category_runs())?;
    fs::write(out.join("emoji.txt"), emoji_lines())
}
