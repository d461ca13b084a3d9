//! The users and groups that the process acts as.

use crate::errno::or_errno;
use nix::unistd::{self, Gid, Group, Uid, User};

glowplug::bindings! {
    pub(super) static TABLE = {
        "getuid" => |cx| unistd::getuid().as_raw(),
        "geteuid" => |cx| unistd::geteuid().as_raw(),
        "getgid" => |cx| unistd::getgid().as_raw(),
        "getegid" => |cx| unistd::getegid().as_raw(),
        "setuid" => |cx, id: u32| or_errno(unistd::setuid(Uid::from_raw(id))),
        "seteuid" => |cx, id: u32| or_errno(unistd::seteuid(Uid::from_raw(id))),
        "setgid" => |cx, id: u32| or_errno(unistd::setgid(Gid::from_raw(id))),
        "setegid" => |cx, id: u32| or_errno(unistd::setegid(Gid::from_raw(id))),
        "getgroups" => |cx| or_errno(rustix::process::getgroups().map(|ids| ids.iter().map(|id| id.as_raw()).collect::<Vec<_>>())),
        "setgroups" => |cx, ids: Vec<u32>| or_errno(supplementary::set(&ids)),
        "initgroups" => |cx, user: String, extra: u32| or_errno(supplementary::set_to_those_of(&user, extra)),
        "userId" => |cx, name: String| User::from_name(&name).ok().flatten().map(|user| user.uid.as_raw()),
        "userName" => |cx, id: u32| User::from_uid(Uid::from_raw(id)).ok().flatten().map(|user| user.name),
        "groupId" => |cx, name: String| Group::from_name(&name).ok().flatten().map(|group| group.gid.as_raw()),
    };
}

#[cfg(not(target_vendor = "apple"))]
mod supplementary {
    use nix::unistd::{self, Gid};

    pub(super) fn set(ids: &[u32]) -> nix::Result<()> {
        unistd::setgroups(&ids.iter().copied().map(Gid::from_raw).collect::<Vec<_>>())
    }

    pub(super) fn set_to_those_of(user: &str, extra: u32) -> nix::Result<()> {
        unistd::initgroups(&std::ffi::CString::new(user).map_err(|_| nix::Error::EINVAL)?, Gid::from_raw(extra))
    }
}

/// There, a directory service decides who is in a group.
#[cfg(target_vendor = "apple")]
mod supplementary {
    pub(super) fn set(_: &[u32]) -> nix::Result<()> {
        Err(nix::Error::ENOSYS)
    }

    pub(super) fn set_to_those_of(_: &str, _: u32) -> nix::Result<()> {
        Err(nix::Error::ENOSYS)
    }
}
