//! Making stream sockets, and their options. An address with no port is a path.

use crate::descriptor::{Descriptor, Given, give};
use crate::errno::or_errno;
use socket2::{Domain, SockAddr, SockRef, Socket, TcpKeepalive, Type};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

glowplug::bindings! {
    pub(super) static TABLE = {
        "ipVersion" => |cx, text: String| parse_ip(&text).map_or(0, |ip| if ip.is_ipv4() { 4 } else { 6 }),
        // The address in its usual form, and the hexadecimal digits of its IPv6 form.
        "parseIp" => |cx, text: String| parse_ip(&text).map(|ip| {
            let wide = match ip {
                IpAddr::V4(narrow) => narrow.to_ipv6_mapped(),
                IpAddr::V6(wide) => wide,
            };
            (ip.to_string(), format!("{:x}", wide.to_bits()))
        }),
        "bind" => |cx, host: String, port: Option<u16>, only_v6: bool, shares_port: bool| {
            or_errno(address(&host, port).and_then(|address| bind(&address, only_v6, shares_port)))
        },
        "listen" => |cx, fd: Descriptor, backlog: i32| {
            or_errno(SockRef::from(&fd).listen(backlog).and_then(|()| SockRef::from(&fd).set_nonblocking(true)))
        },
        // It makes a socket unless it is given a bound one. That becomes writable when it has connected or failed;
        // `takeError` then says which.
        "connect" => |cx, host: String, port: Option<u16>, bound: Option<Descriptor>| {
            or_errno(address(&host, port).and_then(|peer| connect(&peer, bound)))
        },
        "takeError" => |cx, fd: Descriptor| or_errno(SockRef::from(&fd).take_error().and_then(|error| error.map_or(Ok(()), Err))),
        "accept" => |cx, fd: Descriptor| {
            or_errno(SockRef::from(&fd).accept().and_then(|(socket, _)| socket.set_nonblocking(true).map(|()| give(socket))))
        },
        "localAddress" => |cx, fd: Descriptor| describe(SockRef::from(&fd).local_addr()),
        "peerAddress" => |cx, fd: Descriptor| describe(SockRef::from(&fd).peer_addr()),
        "setNoDelay" => |cx, fd: Descriptor, enabled: bool| or_errno(SockRef::from(&fd).set_tcp_nodelay(enabled)),
        // The times are in seconds. What is not given stays as the system has it.
        "setKeepAlive" => |cx, fd: Descriptor, enabled: bool, delay: Option<u64>, interval: Option<u64>, count: Option<u32>| {
            or_errno(match enabled {
                true => SockRef::from(&fd).set_tcp_keepalive(&probes(delay, interval, count)),
                false => SockRef::from(&fd).set_keepalive(false),
            })
        },
        "typeOfService" => |cx, fd: Descriptor| {
            let socket = SockRef::from(&fd);
            or_errno(if is_ipv6(&socket) { socket.tclass_v6() } else { socket.tos_v4() })
        },
        "setTypeOfService" => |cx, fd: Descriptor, value: u32| {
            let socket = SockRef::from(&fd);
            or_errno(if is_ipv6(&socket) { socket.set_tclass_v6(value) } else { socket.set_tos_v4(value) })
        },
        "resetOnClose" => |cx, fd: Descriptor| or_errno(SockRef::from(&fd).set_linger(Some(Duration::ZERO))),
    };
}

fn parse_ip(text: &str) -> Option<IpAddr> {
    match text.split_once('%') {
        Some((address, zone)) if is_zone(zone) => address.parse().ok().map(IpAddr::V6),
        Some(_) => None,
        None => text.parse().ok(),
    }
}

fn is_zone(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.:".contains(&byte))
}

fn is_ipv6(socket: &Socket) -> bool {
    socket.local_addr().is_ok_and(|address| address.is_ipv6())
}

fn probes(delay: Option<u64>, interval: Option<u64>, count: Option<u32>) -> TcpKeepalive {
    let mut probes = TcpKeepalive::new();
    if let Some(seconds) = delay {
        probes = probes.with_time(Duration::from_secs(seconds));
    }
    if let Some(seconds) = interval {
        probes = probes.with_interval(Duration::from_secs(seconds));
    }
    if let Some(count) = count {
        probes = probes.with_retries(count);
    }
    probes
}

fn address(host: &str, port: Option<u16>) -> io::Result<SockAddr> {
    let Some(port) = port else { return SockAddr::unix(host) };
    Ok(SocketAddr::new(parse_ip(host).ok_or(io::ErrorKind::InvalidInput)?, port).into())
}

fn open(address: &SockAddr) -> io::Result<Socket> {
    let socket = Socket::new(address.domain(), Type::STREAM, None)?;
    socket.set_nonblocking(true).map(|()| socket)
}

fn bind(address: &SockAddr, only_v6: bool, shares_port: bool) -> io::Result<Given> {
    let socket = open(address)?;
    socket.set_reuse_address(true)?;
    if shares_port {
        socket.set_reuse_port(true)?;
    }
    if address.domain() == Domain::IPV6 {
        socket.set_only_v6(only_v6)?;
    }
    socket.bind(address).map(|()| give(socket))
}

/// Gives the new socket, if it was given none.
fn connect(peer: &SockAddr, bound: Option<Descriptor>) -> io::Result<Option<Given>> {
    let start = |socket: &Socket| match socket.connect(peer) {
        Err(error) if error.raw_os_error() != Some(libc::EINPROGRESS) => Err(error),
        _ => Ok(()),
    };
    match bound {
        Some(fd) => start(&SockRef::from(&fd)).map(|()| None),
        None => open(peer).and_then(|socket| start(&socket).map(|()| Some(give(socket)))),
    }
}

/// The host, family and port of an Internet address.
fn describe(address: io::Result<SockAddr>) -> Option<(String, &'static str, u16)> {
    let address = address.ok()?.as_socket()?;
    Some((address.ip().to_string(), if address.is_ipv4() { "IPv4" } else { "IPv6" }, address.port()))
}
