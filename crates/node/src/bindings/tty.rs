//! Terminals, and reading a descriptor that other processes share.

use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use glowplug::Value;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout};
use rustix::termios::{self, OptionalActions, Termios};
use std::collections::HashMap;
use std::os::fd::AsFd;

glowplug::bindings! {
    pub(super) static TABLE = {
        "windowSize" => |cx, fd: Descriptor| termios::tcgetwinsize(fd).ok().map(|size| (size.ws_col, size.ws_row)),
        "setRawMode" => |cx, fd: Descriptor, is_raw: bool| or_errno(cx.state::<SavedModes>().set_raw(fd, is_raw)),
        // Fails with `EAGAIN` rather than wait, without making the descriptor non-blocking for all who share it.
        "readIfReady" => |cx, fd: Descriptor, buffer: Value| {
            or_errno(match nix::poll::poll(&mut [PollFd::new(fd.as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO) {
                Ok(0) => Err(Errno::EAGAIN),
                _ => nix::unistd::read(fd, cx.bytes(buffer)?),
            })
        },
    };
}

/// By descriptor, the settings that each raw terminal had before.
#[derive(Default)]
struct SavedModes(HashMap<i32, Termios>);

impl SavedModes {
    fn set_raw(&mut self, fd: Descriptor, is_raw: bool) -> rustix::io::Result<()> {
        if !is_raw {
            let saved = self.0.remove(&fd.number());
            return saved.map_or(Ok(()), |saved| termios::tcsetattr(fd, OptionalActions::Drain, &saved));
        }
        let mut mode = termios::tcgetattr(fd)?;
        let output_modes = self.0.entry(fd.number()).or_insert_with(|| mode.clone()).output_modes;
        mode.make_raw();
        // As in Node, "\n" still starts a new line.
        mode.output_modes = output_modes;
        termios::tcsetattr(fd, OptionalActions::Drain, &mode)
    }
}
