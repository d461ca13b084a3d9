//! UDP sockets. `net` has their addresses, and `handle` closes them.

use crate::descriptor::{Descriptor, give};
use crate::errno::or_errno;
use glowplug::Value;
use nix::sys::socket::{SockaddrStorage, recvfrom};
use socket2::{Domain, SockAddr, SockRef, Socket, Type};
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV6};

glowplug::bindings! {
    pub(super) static TABLE = {
        "open" => |cx, is_ipv6: bool| or_errno(open(is_ipv6).map(give)),
        "isDatagramSocket" => |cx, fd: Descriptor| {
            let socket = SockRef::from(&fd);
            socket.r#type().is_ok_and(|kind| kind == Type::DGRAM) && socket.local_addr().is_ok_and(|address| !address.is_unix())
        },
        "bind" => |cx, fd: Descriptor, host: String, port: u16| or_errno(address(&host, port).and_then(|own| SockRef::from(&fd).bind(&own))),
        "connect" => |cx, fd: Descriptor, host: String, port: u16| {
            or_errno(address(&host, port).and_then(|peer| SockRef::from(&fd).connect(&peer)))
        },
        "disconnect" => |cx, fd: Descriptor| or_errno(fd.disconnect()),
        // A connected socket needs no address.
        "send" => |cx, fd: Descriptor, bytes: Value, host: Option<String>, port: Option<u16>| {
            let (socket, bytes) = (SockRef::from(&fd), &*cx.read_bytes(bytes, ..)?);
            or_errno(match host.zip(port) {
                Some((host, port)) => address(&host, port).and_then(|peer| socket.send_to(bytes, &peer)),
                None => socket.send(bytes),
            })
        },
        // Gives the count of bytes, and the sender's host, family and port.
        "receive" => |cx, fd: Descriptor, buffer: Value| {
            let received = recvfrom::<SockaddrStorage>(fd.number(), &mut cx.edit_bytes(buffer, ..)?);
            or_errno(received.map(|(count, sender)| (count, sender.and_then(describe))))
        },
        "setOption" => |cx, fd: Descriptor, name: String, value: u32| or_errno(set_option(&SockRef::from(&fd), &name, value)),
        "bufferSize" => |cx, fd: Descriptor, is_for_sending: bool| {
            or_errno(if is_for_sending { SockRef::from(&fd).send_buffer_size() } else { SockRef::from(&fd).recv_buffer_size() })
        },
        "setMulticastInterface" => |cx, fd: Descriptor, interface: String| or_errno(parse(&interface, 0).and_then(|found| match found {
            SocketAddr::V4(interface) => SockRef::from(&fd).set_multicast_if_v4(interface.ip()),
            SocketAddr::V6(interface) => SockRef::from(&fd).set_multicast_if_v6(interface.scope_id()),
        })),
        "setMembership" => |cx, fd: Descriptor, joins: bool, group: String, interface: Option<String>, source: Option<String>| {
            or_errno(set_membership(&SockRef::from(&fd), joins, &group, interface.as_deref(), source.as_deref()))
        },
    };
}

fn open(is_ipv6: bool) -> io::Result<Socket> {
    let socket = Socket::new(if is_ipv6 { Domain::IPV6 } else { Domain::IPV4 }, Type::DGRAM, None)?;
    socket.set_nonblocking(true).map(|()| socket)
}

/// An IPv6 address may end with `%` and an interface's name or number.
fn parse(host: &str, port: u16) -> io::Result<SocketAddr> {
    let (ip, zone) = host.split_once('%').unwrap_or((host, "0"));
    Ok(match ip.parse().map_err(|_| io::ErrorKind::InvalidInput)? {
        IpAddr::V4(ip) => (ip, port).into(),
        IpAddr::V6(ip) => {
            SocketAddrV6::new(ip, port, 0, zone.parse().or_else(|_| nix::net::if_::if_nametoindex(zone)).unwrap_or(0))
                .into()
        }
    })
}

fn address(host: &str, port: u16) -> io::Result<SockAddr> {
    parse(host, port).map(SockAddr::from)
}

fn describe(address: SockaddrStorage) -> Option<(String, &'static str, u16)> {
    if let Some(narrow) = address.as_sockaddr_in() {
        return Some((narrow.ip().to_string(), "IPv4", narrow.port()));
    }
    let wide = address.as_sockaddr_in6()?;
    // An answer to a link-local sender must leave by the same interface.
    let zone =
        Some(wide.scope_id()).filter(|&index| index != 0).and_then(|index| nix::net::if_::if_indextoname(index).ok());
    let suffix = zone.map(|name| format!("%{}", name.to_string_lossy())).unwrap_or_default();
    Some((format!("{}{suffix}", wide.ip()), "IPv6", wide.port()))
}

fn set_option(socket: &Socket, name: &str, value: u32) -> io::Result<()> {
    match (name, socket.local_addr()?.is_ipv6()) {
        ("reuseAddr", _) => socket.set_reuse_address(value != 0),
        ("reusePort", _) => socket.set_reuse_port(value != 0),
        ("ipv6Only", _) => socket.set_only_v6(value != 0),
        ("broadcast", _) => socket.set_broadcast(value != 0),
        ("recvBufferSize", _) => socket.set_recv_buffer_size(value as usize),
        ("sendBufferSize", _) => socket.set_send_buffer_size(value as usize),
        ("ttl", false) => socket.set_ttl_v4(value),
        ("ttl", true) => socket.set_unicast_hops_v6(value),
        ("multicastTtl", false) => socket.set_multicast_ttl_v4(value),
        ("multicastTtl", true) => socket.set_multicast_hops_v6(value),
        ("multicastLoopback", false) => socket.set_multicast_loop_v4(value != 0),
        ("multicastLoopback", true) => socket.set_multicast_loop_v6(value != 0),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    }
}

fn set_membership(
    socket: &Socket,
    joins: bool,
    group: &str,
    interface: Option<&str>,
    source: Option<&str>,
) -> io::Result<()> {
    let optional = |host: Option<&str>| host.map(|host| parse(host, 0)).transpose();
    let narrow = |address| match address {
        None => Ok(Ipv4Addr::UNSPECIFIED),
        Some(SocketAddr::V4(address)) => Ok(*address.ip()),
        Some(SocketAddr::V6(_)) => Err(io::ErrorKind::InvalidInput),
    };
    let (interface, source) = (optional(interface)?, optional(source)?);
    match (parse(group, 0)?, source) {
        (SocketAddr::V4(group), None) if joins => socket.join_multicast_v4(group.ip(), &narrow(interface)?),
        (SocketAddr::V4(group), None) => socket.leave_multicast_v4(group.ip(), &narrow(interface)?),
        (SocketAddr::V4(group), _) if joins => socket.join_ssm_v4(&narrow(source)?, group.ip(), &narrow(interface)?),
        (SocketAddr::V4(group), _) => socket.leave_ssm_v4(&narrow(source)?, group.ip(), &narrow(interface)?),
        (SocketAddr::V6(_), Some(_)) => Err(nix::Error::ENOTSUP.into()),
        (SocketAddr::V6(group), None) => {
            let index = match interface {
                None => group.scope_id(),
                Some(SocketAddr::V6(interface)) => interface.scope_id(),
                Some(SocketAddr::V4(_)) => return Err(io::ErrorKind::InvalidInput.into()),
            };
            if joins {
                socket.join_multicast_v6(group.ip(), index)
            } else {
                socket.leave_multicast_v6(group.ip(), index)
            }
        }
    }
}
