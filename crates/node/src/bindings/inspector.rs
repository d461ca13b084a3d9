//! Sessions of the DevTools protocol.

use super::event_loop::waker;
use glowplug::Value;
use glowplug_inspector::protocol::{self, Target};

glowplug::bindings! {
    pub(super) static TABLE = {
        // Gives the reason if it fails.
        "listen" => |cx, host: String, port: u16, title: String, url: String, product: String| {
            let listening = waker(cx).and_then(|wake| protocol::listen(cx, &host, port, Target { title, url, product }, wake));
            listening.err().map(|error| error.to_string())
        },
        "close" => |cx| protocol::close(cx),
        "url" => |cx| protocol::url(cx),
        "waitForDebugger" => |cx| protocol::wait_for_debugger(cx),
        "pauseAtStart" => |cx| protocol::pause_at_start(cx),
        "setHost" => |cx, host: Value| protocol::set_host(cx, host)?,
        "startWorker" => |cx, id: u32, title: String, url: String| protocol::start_worker(cx, id, title, url),
        "reportUncaught" => |cx, error: Value| protocol::report_uncaught(cx, error),
        "connect" => |cx, listener: Value, is_to_main_thread: bool| protocol::connect(cx, listener, is_to_main_thread)?,
        "post" => |cx, session: u32, message: String| protocol::post(cx, session, &message),
        "disconnect" => |cx, session: u32| protocol::disconnect(cx, session),
        "reportConsoleCall" => |cx, kind: String, arguments: Vec<Value>| protocol::report_console_call(cx, &kind, &arguments),
        "startConsoleProfile" => |cx, title: String| protocol::start_console_profile(cx, &title),
        "endConsoleProfile" => |cx, title: String| protocol::end_console_profile(cx, &title),
    };
}
