//! Moves a profile's places to the files that their authors wrote.

use crate::source_maps;
use glowplug::{Context, Place, Profile};
use glowplug_url::Url;
use sourcemap::SourceMap;
use std::collections::HashMap;

/// `None` if the map does not cover the place, which is then the compiler's own code.
fn original_of(place: &Place, map: &SourceMap) -> Option<Place> {
    let (line, column) = (place.line.checked_sub(1)?, place.column.checked_sub(1)?);
    let token_at = |column| map.lookup_token(line, column).filter(|token| token.get_dst_line() == line);
    let token = token_at(column)?;
    let source = token.get_source()?;
    let file = Url::parse(source).and_then(|url| url.to_file_path());
    let mut script = place.script.clone()?;
    script.name = file.map_or_else(|| source.into(), |path| path.display().to_string());
    // A function's place is at its parameters. A minifier's map has its old name on the name before those.
    let name_start = column.checked_sub(place.function.encode_utf16().count() as u32).filter(|&start| start < column);
    let name = name_start.and_then(|start| token_at(start).filter(|token| token.get_dst_col() == start)?.get_name());
    Some(Place {
        function: name.map_or_else(|| place.function.clone(), String::from),
        script: Some(script),
        line: token.get_src_line().saturating_add(1),
        column: token.get_src_col().saturating_add(1),
    })
}

/// Changes the places in scripts that name a source map.
pub fn follow_source_maps(cx: &Context, profile: &mut Profile) {
    let urls = source_maps::file_urls(profile.functions.iter().filter_map(|place| place.script.as_ref()));
    let read = |id, source: glowplug::Units| Some((id, source_maps::decoded(&urls[&id], source)?));
    let maps: HashMap<u32, SourceMap> =
        cx.with_sources(|id| urls.contains_key(&id), read).into_iter().flatten().collect();
    for place in profile.functions.iter_mut().chain(profile.misses.iter_mut().map(|(place, ..)| place)) {
        let map = place.script.as_ref().and_then(|script| maps.get(&script.id));
        if let Some(original) = map.and_then(|map| original_of(place, map)) {
            *place = original;
        }
    }
}
