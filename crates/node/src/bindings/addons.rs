//! Native addons, for `lib/internal/addons.js`.

use crate::errno::or_errno;
use glowplug::{Handle, Value};
use glowplug_napi as napi;

glowplug::bindings! {
    pub(super) static TABLE = {
        // Gives the descriptor to watch for messages.
        "setUp" => |cx, library: Handle, version: (u32, u32, u32)| {
            let node_version = <[u32; 3]>::from(version).into();
            or_errno(napi::set_up(cx, napi::Host { library, spawn: super::tasks::spawn_unwatched, node_version }))
        },
        "load" => |cx, path: String, url: String, flags: i32, exports: Value| {
            let real = crate::packed::native::real_file(path.clone());
            let real = real.map_err(|error| cx.error(&format!("Cannot unpack {path}: {error}")))?;
            napi::load(cx, &real, &url, flags, exports)?
        },
        "countMessages" => |cx| napi::count_messages(cx),
        "runNextMessage" => |cx| napi::run_next_message(cx)?,
        "runWatcher" => |cx, id: usize| napi::run_watcher(cx, id)?,
        "externalAddress" => |cx, value: Value| napi::external_address(cx, value),
        "setVariable" => |cx, name: String, value: Option<String>| crate::system::set_variable(&name, value.as_deref()),
        "shutDown" => |cx| crate::addons::shut_down(cx),
        "version" => |cx| napi::VERSION,
        "flags" => |cx| vec![
            ("RTLD_LAZY", libc::RTLD_LAZY),
            ("RTLD_NOW", libc::RTLD_NOW),
            ("RTLD_GLOBAL", libc::RTLD_GLOBAL),
            ("RTLD_LOCAL", libc::RTLD_LOCAL),
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            ("RTLD_DEEPBIND", libc::RTLD_DEEPBIND),
        ],
    };
}
