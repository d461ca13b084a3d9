//! Stream sockets, and reading and writing any descriptor without blocking. An address with no port is a path.

use super::event_loop::spawn_task;
use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use glowplug::Value;
use socket2::{Domain, SockAddr, SockRef, Socket, TcpKeepalive, Type};
use std::io;
use std::net::{IpAddr, Shutdown, SocketAddr, ToSocketAddrs};
use std::os::fd::IntoRawFd;
use std::time::Duration;

glowplug::bindings! {
    pub(super) static TABLE = {
        "ipVersion" => |cx, text: String| parse_ip(&text).map_or(0, |ip| if ip.is_ipv4() { 4 } else { 6 }),
        "listen" => |cx, host: String, port: Option<u16>, backlog: i32, only_v6: bool| {
            or_errno(address(&host, port).and_then(|address| listen(&address, backlog, only_v6)))
        },
        // The socket becomes writable when it has connected or failed; `takeError` then says which.
        "connect" => |cx, host: String, port: Option<u16>, local_host: Option<String>, local_port: u16| {
            or_errno(connect(&host, port, local_host.as_deref(), local_port))
        },
        "takeError" => |cx, fd: Descriptor| or_errno(SockRef::from(&fd).take_error().and_then(|error| error.map_or(Ok(()), Err))),
        "accept" => |cx, fd: Descriptor| {
            or_errno(SockRef::from(&fd).accept().and_then(|(socket, _)| socket.set_nonblocking(true).map(|()| socket.into_raw_fd())))
        },
        "localAddress" => |cx, fd: Descriptor| describe(SockRef::from(&fd).local_addr()),
        "peerAddress" => |cx, fd: Descriptor| describe(SockRef::from(&fd).peer_addr()),
        "setNonBlocking" => |cx, fd: Descriptor| or_errno(SockRef::from(&fd).set_nonblocking(true)),
        "setNoDelay" => |cx, fd: Descriptor, enabled: bool| or_errno(SockRef::from(&fd).set_tcp_nodelay(enabled)),
        "setKeepAlive" => |cx, fd: Descriptor, enabled: bool, seconds: u64| or_errno(match seconds {
            1.. if enabled => SockRef::from(&fd).set_tcp_keepalive(&TcpKeepalive::new().with_time(Duration::from_secs(seconds))),
            _ => SockRef::from(&fd).set_keepalive(enabled),
        }),
        "resetOnClose" => |cx, fd: Descriptor| or_errno(SockRef::from(&fd).set_linger(Some(Duration::ZERO))),
        "read" => |cx, fd: Descriptor, buffer: Value| or_errno(nix::unistd::read(fd, cx.bytes(buffer)?)),
        "write" => |cx, fd: Descriptor, buffer: Value, start: usize| {
            or_errno(nix::unistd::write(fd, cx.bytes(buffer)?.get(start..).unwrap_or_default()))
        },
        "shutdown" => |cx, fd: Descriptor| or_errno(SockRef::from(&fd).shutdown(Shutdown::Write)),
        "close" => |cx, fd: Descriptor| or_errno(nix::unistd::close(fd.number())),
        // A task, which gives the addresses. There are none if the name is not found.
        "lookUp" => |cx, host: String| or_errno(spawn_task(cx, move || {
            let found: Vec<String> = (host, 0).to_socket_addrs().into_iter().flatten().map(|found| found.ip().to_string()).collect();
            Box::new(move |cx| cx.to_value(found))
        })),
    };
}

fn parse_ip(text: &str) -> Option<IpAddr> {
    match text.split_once('%') {
        Some((address, _zone)) => address.parse().ok().map(IpAddr::V6),
        None => text.parse().ok(),
    }
}

fn address(host: &str, port: Option<u16>) -> io::Result<SockAddr> {
    let Some(port) = port else { return SockAddr::unix(host) };
    Ok(SocketAddr::new(parse_ip(host).ok_or(io::ErrorKind::InvalidInput)?, port).into())
}

fn open(address: &SockAddr) -> io::Result<Socket> {
    let socket = Socket::new(address.domain(), Type::STREAM, None)?;
    socket.set_nonblocking(true).map(|()| socket)
}

fn listen(address: &SockAddr, backlog: i32, only_v6: bool) -> io::Result<i32> {
    let socket = open(address)?;
    socket.set_reuse_address(true)?;
    if address.domain() == Domain::IPV6 {
        socket.set_only_v6(only_v6)?;
    }
    socket.bind(address)?;
    socket.listen(backlog).map(|()| socket.into_raw_fd())
}

fn connect(host: &str, port: Option<u16>, local_host: Option<&str>, local_port: u16) -> io::Result<i32> {
    let peer = address(host, port)?;
    let socket = open(&peer)?;
    if let Some(local_host) = local_host {
        socket.bind(&address(local_host, Some(local_port))?)?;
    }
    match socket.connect(&peer) {
        Err(error) if error.raw_os_error() != Some(libc::EINPROGRESS) => Err(error),
        _ => Ok(socket.into_raw_fd()),
    }
}

/// The host, family and port of an Internet address.
fn describe(address: io::Result<SockAddr>) -> Option<(String, &'static str, u16)> {
    let address = address.ok()?.as_socket()?;
    Some((address.ip().to_string(), if address.is_ipv4() { "IPv4" } else { "IPv6" }, address.port()))
}
