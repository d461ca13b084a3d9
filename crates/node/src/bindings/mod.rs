//! What `binding(name)` gives the JavaScript in `lib/`. Each module but `tasks` has one table, `TABLE`. The `web`
//! crate has some more.

mod addons;
mod certificates;
mod child;
mod compile_cache;
mod credentials;
mod engine;
pub(crate) mod event_loop;
mod executable;
mod fs;
mod fs_tasks;
mod fs_watch;
mod handle;
mod histogram;
mod http;
mod inspector;
mod library;
mod modules;
mod net;
mod os;
pub(crate) mod ports;
mod process;
mod realms;
mod reports;
pub(crate) mod signals;
pub(crate) mod tasks;
mod tls;
mod tty;
mod workers;
mod zlib_tasks;

glowplug_web::tables! {
    pub(crate) static TABLES =
    addons,
    certificates,
    child,
    compile_cache,
    credentials,
    engine,
    event_loop,
    executable,
    fs,
    fs_tasks,
    fs_watch,
    handle,
    histogram,
    http,
    inspector,
    library,
    modules,
    net,
    os,
    ports,
    process,
    realms,
    reports,
    signals,
    tls,
    tty,
    workers,
    zlib_tasks,
}
