//! News of changes to files, from inotify. The table is empty on other systems.

#[cfg(not(target_os = "linux"))]
pub(super) static TABLE: &[glowplug::Binding] = &[];

#[cfg(target_os = "linux")]
pub(super) use linux::TABLE;

#[cfg(target_os = "linux")]
mod linux {
    use crate::bindings::fs::Name;
    use crate::descriptor::Descriptor;
    use crate::errno::or_errno;
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::unix::ffi::OsStrExt;

    glowplug::bindings! {
        pub(in crate::bindings) static TABLE = {
            "open" => |cx| or_errno(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).map(crate::descriptor::give)),
            // Gives the watch's id, which is the same for each path of one file.
            "add" => |cx, fd: Descriptor, path: Name| {
                let itself = WatchFlags::ATTRIB | WatchFlags::MODIFY | WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF;
                or_errno(inotify::add_watch(fd, path.0, itself | WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE))
            },
            "remove" => |cx, fd: Descriptor, id: i32| or_errno(inotify::remove_watch(fd, id)),
            // For each event: the watch, whether a name came or went, and any name within a folder.
            "take" => |cx, fd: Descriptor| take(fd),
        };
    }

    fn take(fd: Descriptor) -> Vec<(i32, bool, Option<Name>)> {
        let mut space = [MaybeUninit::uninit(); 4096];
        let (mut reader, mut events) = (inotify::Reader::new(fd, &mut space), Vec::new());
        while let Ok(event) = reader.next() {
            if !event.events().contains(ReadFlags::IGNORED) {
                let name = event.file_name().map(|name| Name(OsStr::from_bytes(name.to_bytes()).into()));
                events.push((event.wd(), !event.events().intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY), name));
            }
        }
        events
    }
}
