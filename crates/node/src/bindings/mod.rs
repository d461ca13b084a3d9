//! What `binding(name)` gives the JavaScript in `lib/`. Each module but `tasks` has one table, `TABLE`.

use crypto::{certificates, ciphers, keys};
use glowplug::{Binding, Context, Result};

macro_rules! tables {
    ($($name:ident,)*) => {
        static TABLES: &[(&str, &[Binding])] = &[$((stringify!($name), $name::TABLE),)*];
    };
}

mod addons;
mod buffer;
mod child;
mod cloning;
mod compile_cache;
mod credentials;
mod crypto;
mod engine;
pub(crate) mod event_loop;
mod fs;
mod fs_tasks;
mod fs_watch;
mod handle;
mod histogram;
mod http;
mod inspect;
mod inspector;
mod modules;
mod net;
mod os;
pub(crate) mod ports;
mod process;
mod realms;
mod reports;
mod segments;
pub(crate) mod signals;
pub(crate) mod tasks;
mod text;
mod tls;
mod tty;
mod url;
mod workers;
mod zlib;

tables! {
    addons,
    buffer,
    certificates,
    child,
    ciphers,
    cloning,
    compile_cache,
    credentials,
    crypto,
    engine,
    event_loop,
    fs,
    fs_tasks,
    fs_watch,
    handle,
    histogram,
    http,
    inspect,
    inspector,
    keys,
    modules,
    net,
    os,
    ports,
    process,
    realms,
    reports,
    segments,
    signals,
    text,
    tls,
    tty,
    url,
    workers,
    zlib,
}

pub(crate) fn tables() -> Vec<&'static [Binding]> {
    TABLES.iter().map(|&(_, table)| table).collect()
}

/// An object with each table's functions under its name.
pub(crate) fn by_name<'s>(cx: &mut Context<'s>) -> Result<'s> {
    let all = cx.object()?;
    for &(name, table) in TABLES {
        let functions = cx.bind(table)?;
        cx.set(all, name, functions)?;
    }
    Ok(all)
}
