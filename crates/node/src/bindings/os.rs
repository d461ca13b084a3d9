//! Facts about the machine and the user.

use super::fs::Name;
use crate::errno::or_errno;
use nix::ifaddrs::{InterfaceAddress, getifaddrs};
use nix::net::if_::InterfaceFlags;
use nix::sys::socket::SockaddrStorage;
use nix::unistd::{User, geteuid};
use rustix::process::{Pid, getpriority_process, setpriority_process};

glowplug::bindings! {
    pub(super) static TABLE = {
        "uname" => |cx| or_errno(nix::sys::utsname::uname().map(|names| {
            let parts = [names.sysname(), names.nodename(), names.release(), names.version(), names.machine()];
            parts.map(|part| part.to_string_lossy().into_owned()).to_vec()
        })),
        "parallelism" => |cx| std::thread::available_parallelism().map_or(1, usize::from),
        "user" => |cx| or_errno(User::from_uid(geteuid()).and_then(|user| user.ok_or(nix::errno::Errno::ENOENT)).map(|user| {
            (user.uid.as_raw(), user.gid.as_raw(), user.name, Name(user.dir), Name(user.shell))
        })),
        // In an array, since a priority may be negative.
        "priority" => |cx, pid: i32| or_errno(getpriority_process(Pid::from_raw(pid.max(0))).map(|priority| vec![priority])),
        "setPriority" => |cx, pid: i32, priority: i32| or_errno(setpriority_process(Pid::from_raw(pid.max(0)), priority)),
        // A row for each address of a running interface.
        "interfaces" => |cx| or_errno(getifaddrs().map(|all| all.filter_map(describe).collect::<Vec<_>>())),
    };
}

/// The interface's name, the address, its mask (a hardware address has none), whether it is a loopback, and any scope.
type AddressRow = (String, String, Option<String>, bool, Option<u32>);

fn describe(found: InterfaceAddress) -> Option<AddressRow> {
    let address =
        found.address.filter(|_| found.flags.contains(InterfaceFlags::IFF_UP | InterfaceFlags::IFF_RUNNING))?;
    let text = ip(address).or_else(|| address.as_link_addr().map(ToString::to_string))?;
    let (is_loopback, scope) =
        (found.flags.contains(InterfaceFlags::IFF_LOOPBACK), address.as_sockaddr_in6().map(|v6| v6.scope_id()));
    Some((found.interface_name, text, found.netmask.and_then(ip), is_loopback, scope))
}

fn ip(address: SockaddrStorage) -> Option<String> {
    address.as_sockaddr_in().map(|v4| v4.ip().to_string()).or(address.as_sockaddr_in6().map(|v6| v6.ip().to_string()))
}
