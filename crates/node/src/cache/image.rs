//! A code image: an overlay on the boot snapshot, with a program's scripts prepared and the files that they came from.
//!
//! It is built from a profile and from files, in a runtime that runs no script. So it can hold nothing of a run, and code that a
//! program has made up or transformed, which may have a run's data in it, is left out.

use super::stamp::Stamp;
use crate::{Failure, Node, export_names};
use glowplug::{CodeProfile, Context, ErrorKind, Options, Result, ScriptKind, ScriptProfile, Snapshot, Units, Value};
use glowplug_resolve::archive::Archive;
use glowplug_resolve::{decode, shown_name};
use rustix::fs::{Mode, OFlags};
use std::fs::File;
use std::io::{Read, Write};

/// Keys in the stash: an object with an array for each file by its path, and the profile that the image was built from.
const FILES: &str = "cached files";
const PROFILE: &str = "cached profile";

/// The places in a file's array.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// `undefined` for a file that was too new to have a reliable one.
    Stamp,
    Text,
    /// For TypeScript.
    WithoutTypes,
    /// For CommonJS in a program that has ES modules: what `scanExports` gives.
    Exports,
}

/// What any build costs, in the units of `ScriptProfile::work`.
const FIXED_COST: u64 = 1 << 20;
/// The characters of source that an image may have. The scripts that were met last have priority.
const MAX_SOURCE: usize = 96 << 20;
/// Reading a file and comparing it takes this share of the time that parsing it would.
const SHARE_FOR_READING: u64 = 8;
const TYPESCRIPT_ENDINGS: [&str; 3] = [".ts", ".mts", ".cts"];

/// A file's text, and its stamp if that can be relied on.
pub(crate) type Contents = (String, Option<Stamp>);

/// The file that a script is named after, if any.
pub(crate) fn path_of(script: &ScriptProfile) -> Option<String> {
    let name = if script.name.starts_with("file:///") { script.name.split(['?', '#']).next()? } else { &script.name };
    Some(shown_name(name).into_owned()).filter(|path| path.starts_with('/'))
}

pub(crate) fn read_from_disk(path: &str) -> Option<Contents> {
    // Opening a pipe or a device could wait, or take something from the program.
    std::fs::metadata(path).ok().filter(|status| status.is_file() && status.len() <= MAX_SOURCE as u64)?;
    let mut file = File::from(rustix::fs::open(path, OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty()).ok()?);
    // A change while it is being read gives the file another stamp than this.
    let stamp = Some(Stamp::of(&file.metadata().ok()?)).filter(|stamp| stamp.is_settled());
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Some((decode(bytes), stamp))
}

fn part_of<'s>(cx: &mut Context<'s>, file: Value<'s>, part: Part) -> Result<'s> {
    cx.get_index(file, part as u32)
}

fn file_in_image<'s>(cx: &mut Context<'s>, path: &str) -> Option<Value<'s>> {
    let files = cx.stashed(FILES).ok().filter(|files| files.is_object())?;
    cx.get(files, path).ok().filter(|file| file.is_object())
}

/// The file's text, if the image has it and it is sure to be the same.
pub(crate) fn unchanged_text<'s>(cx: &mut Context<'s>, path: &str) -> Option<Value<'s>> {
    let file = file_in_image(cx, path)?;
    if Archive::holding(path).is_none() {
        let stamp = part_of(cx, file, Part::Stamp).ok().filter(|stamp| stamp.is_string())?;
        let present = Stamp::of(&std::fs::metadata(path).ok()?).to_bytes();
        (cx.units(stamp).ok()? == Units::Latin1(&present)).then_some(())?;
    }
    part_of(cx, file, Part::Text).ok()
}

/// What was worked out from a file, if the image has that for this very text.
pub(crate) fn derived<'s>(cx: &mut Context<'s>, name: &str, text: Value<'s>, part: Part) -> Option<Value<'s>> {
    let file = file_in_image(cx, name)?;
    let (known, result) = (part_of(cx, file, Part::Text).ok()?, part_of(cx, file, part).ok()?);
    ((result.is_object() || result.is_string()) && cx.strict_equals(known, text)).then_some(result)
}

/// How much reading a runtime has done that an image with fresh stamps would spare it.
#[derive(Default)]
pub(super) struct Rereading(pub(super) u64);

/// For a file that has been read from the disk.
pub(crate) fn note_read(cx: &mut Context, path: &str, length: usize) {
    if file_in_image(cx, path).is_some() {
        cx.state::<Rereading>().0 += length as u64 / SHARE_FOR_READING;
    }
}

/// Whether a script of this length can be the text, which a module has without its byte order mark.
fn may_be(text: Units, script: &ScriptProfile) -> bool {
    let has_mark = text.get(0) == Some(0xfeff);
    text.len() == script.source_length as usize || (has_mark && text.len() - 1 == script.source_length as usize)
}

/// A query or a fragment is made by the run, and may have its data.
pub(super) fn has_query(script: &ScriptProfile) -> bool {
    script.name.contains('?') || (script.name.starts_with("file:") && script.name.contains('#'))
}

/// Leaves out the scripts that no image could have: those with no file, and those that are known not to be their file's text.
pub(super) fn keep_files(cx: &mut Context, profile: &mut CodeProfile) {
    profile.scripts.retain(|script| {
        let Some(path) = path_of(script) else { return false };
        let is_transformed = cx.scope([], |cx, []| match unchanged_text(cx, &path) {
            Some(text) => Ok(!may_be(cx.units(text)?, script)),
            None => Ok(false),
        });
        matches!(is_transformed, Ok(false))
    });
}

fn add_file<'s>(cx: &mut Context<'s>, path: &str, (text, stamp): Contents, wants_exports: bool) -> Result<'s> {
    let stamp = stamp.map(|stamp| cx.string_from_units(Units::Latin1(&stamp.to_bytes()))).transpose()?;
    let source = cx.string(&text)?;
    let is_typescript = TYPESCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending));
    let without_types = if is_typescript { cx.strip_types(source)?.ok() } else { None };
    let exports = (wants_exports && !is_typescript)
        .then(|| export_names::scan(&text))
        .map(|found| (found.names, found.reexports));
    let (files, file) = (cx.stashed(FILES)?, cx.to_value((stamp, source, without_types, exports))?);
    cx.define(files, path, file).map(|()| file)
}

/// Says whether the file has the script's source.
fn prepare<'s>(cx: &mut Context<'s>, file: Value<'s>, all: &CodeProfile, script: &ScriptProfile) -> Result<'s, bool> {
    let without_types = part_of(cx, file, Part::WithoutTypes)?;
    let mut source = if without_types.is_string() { without_types } else { part_of(cx, file, Part::Text)? };
    let units = cx.units(source)?;
    if !may_be(units, script) {
        return Ok(false);
    }
    if units.len() != script.source_length as usize {
        let unmarked: Vec<u16> = units.iter().skip(1).collect();
        source = cx.string_from_units(Units::Utf16(&unmarked))?;
    }
    cx.prepare_script(all, script, source).map(|()| true)
}

/// Writes an image with as much of the profile as `read` has the files for, and gives what that cost.
pub(crate) fn build(
    options: Options,
    base: Snapshot,
    mut profile: CodeProfile,
    read: impl Fn(&str) -> Option<Contents>,
    out: &mut impl Write,
) -> std::result::Result<u64, Failure> {
    let Node(mut runtime) = Node::from_snapshot(options, base)?;
    let has_modules = profile.scripts.iter().any(|script| script.kind == ScriptKind::Module);
    let (mut prepared, mut room) = (Vec::new(), MAX_SOURCE);
    runtime.with(|cx| cx.object().and_then(|files| cx.stash(FILES, files)))?;
    for script in std::mem::take(&mut profile.scripts).into_iter().rev() {
        let Some((path, left)) = path_of(&script).zip(room.checked_sub(script.source_length as usize)) else {
            continue;
        };
        let outcome = runtime.with(|cx| {
            let wants_exports = has_modules && script.kind != ScriptKind::Module;
            let file = match file_in_image(cx, &path) {
                Some(file) => Some(file),
                None => read(&path).map(|contents| add_file(cx, &path, contents, wants_exports)).transpose()?,
            };
            file.map(|file| prepare(cx, file, &profile, &script)).transpose()
        });
        match outcome {
            Err(error) if error.kind != ErrorKind::Thrown => return Err(error.into()),
            // One that is not its file's text stays in the profile, so that later images go on knowing that.
            Ok(Some(_)) => {
                room = left;
                prepared.push(script);
            }
            Ok(None) | Err(_) => {}
        }
    }
    prepared.reverse();
    profile.scripts = prepared;
    let bytes = borsh::to_vec(&profile)?;
    runtime.with(|cx| cx.string_from_units(Units::Latin1(&bytes)).and_then(|bytes| cx.stash(PROFILE, bytes)))?;
    runtime.write_overlay(base, out)?;
    Ok(FIXED_COST + profile.scripts.iter().map(|script| script.work).sum::<u64>())
}

/// What the image that this runtime started from was built for.
pub(super) fn profile_of(Node(mut runtime): Node) -> Option<CodeProfile> {
    let read = runtime.with(|cx| {
        let stored = cx.stashed(PROFILE)?;
        Ok(if let Units::Latin1(bytes) = cx.units(stored)? { borsh::from_slice(bytes).ok() } else { None })
    });
    read.ok()?
}
