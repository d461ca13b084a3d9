//! What `binding(name)` gives the JavaScript in `lib/`. Each module but `tasks` has one table, `TABLE`. The `web`
//! crate has some more.

mod addons;
mod block_list;
mod certificates;
mod child;
mod compile_cache;
mod credentials;
mod datagrams;
mod dns;
mod engine;
pub(crate) mod event_loop;
mod executable;
mod fs;
mod fs_tasks;
mod fs_watch;
mod handle;
mod histogram;
mod hpack;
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

use glowplug_sqlite as sqlite;

glowplug_web::tables! {
    pub(crate) static TABLES =
    addons,
    block_list,
    certificates,
    child,
    compile_cache,
    credentials,
    datagrams,
    dns,
    engine,
    event_loop,
    executable,
    fs,
    fs_tasks,
    fs_watch,
    handle,
    histogram,
    hpack,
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
    sqlite,
    tls,
    tty,
    workers,
    zlib_tasks,
}
