//! Writing only what a runtime has added to the image that it started from.
//!
//! The base's cells all keep their places, so the new ones are found from those that the barrier has noted, and the rest of the
//! base is not visited. That suits a runtime in which code has been prepared and nothing has run: its overlay is about the size
//! of that code, and every overlay shares the base's pages.

use super::survey::Survey;
use super::{copies, copy, fingerprint, machine};
use crate::Vm;
use crate::memory::{Cell, Kind};
use crate::object::Object;
use crate::pattern::{self, Pattern};
use glowplug_heap::{Image, ImageSource};
use std::io::{self, Write};

impl Vm {
    /// No script has run since this runtime started from `base`. Gives the size of what it wrote.
    pub fn write_overlay(&mut self, build: u64, base: ImageSource, out: &mut impl Write) -> io::Result<u64> {
        let base = Image::open(base, fingerprint(build, &self.natives)).map_err(io::Error::other)?;
        self.roots.set_recent_patterns(self, None);
        self.roots.set_older_patterns(self, None);
        let survey = Survey::beyond(self, base.end_of_cells());
        let layout = survey.layout();
        let kinds = || layout.iter().chain(&survey.changed).map(|&cell| Object(cell).kind(self));
        let has_outside_parts = kinds().any(|kind| kind.is_binary() || kind == Kind::MachineCode);
        if has_outside_parts || !self.all_host_objects().is_empty() {
            return Err(io::Error::other("an overlay can add no buffer, machine code or object of the host's"));
        }
        let mut writer = copy::copy(self, &survey, &layout)?;
        let mut pattern_code = Vec::new();
        // Patterns have one space for the code of an image, so an overlay can have it only if its base does not.
        if !self.options.jitless && !self.patterns.has_image_code {
            let patterns: Vec<Pattern> = copies(self, &layout, &writer, Kind::Pattern);
            let mut image = Vm::around(writer.copy, self.options, self.natives.clone())?;
            (pattern_code, _) = pattern::compile_for_image(&mut image, &patterns);
            writer.copy = image.heap;
        }
        let written = self.call_host(|_| writer.finish_overlay(&base, machine(), [&[], &pattern_code], out));
        written.map_err(|_| io::Error::other("the writer has panicked"))?
    }
}
