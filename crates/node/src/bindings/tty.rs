//! Terminals' sizes and modes.

use super::signals::terminal_rescue;
use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use crate::terminal_rescue::TerminalRescue;
use rustix::termios::{self, OptionalActions, Termios};
use std::collections::HashMap;
use std::io;
use std::os::fd::AsFd;

glowplug::bindings! {
    pub(super) static TABLE = {
        "windowSize" => |cx, fd: Descriptor| termios::tcgetwinsize(fd).ok().map(|size| (size.ws_col, size.ws_row)),
        "setRawMode" => |cx, fd: Descriptor, is_raw: bool| {
            or_errno(terminal_rescue(cx).and_then(|rescue| cx.state::<SavedModes>().set_raw(fd, is_raw, &rescue)))
        },
    };
}

/// By descriptor, the settings that each raw terminal had before.
#[derive(Default)]
struct SavedModes(HashMap<i32, Termios>);

impl SavedModes {
    fn set_raw(&mut self, fd: Descriptor, is_raw: bool, rescue: &TerminalRescue) -> io::Result<()> {
        if !is_raw {
            let saved = self.0.remove(&fd.number());
            saved.map_or(Ok(()), |saved| termios::tcsetattr(fd, OptionalActions::Drain, &saved))?;
            if self.0.is_empty() {
                rescue.disarm();
            }
            return Ok(());
        }
        let mut mode = termios::tcgetattr(fd)?;
        rescue.arm(fd.as_fd(), &mode)?;
        let output_modes = self.0.entry(fd.number()).or_insert_with(|| mode.clone()).output_modes;
        mode.make_raw();
        // As in Node, "\n" still starts a new line.
        mode.output_modes = output_modes;
        Ok(termios::tcsetattr(fd, OptionalActions::Drain, &mode)?)
    }
}
