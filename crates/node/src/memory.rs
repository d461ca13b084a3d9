//! How much memory the process may use. On Linux, its control group may allow less than the machine has.

use nix::unistd::{SysconfVar, sysconf};
use std::fs::read_to_string;

/// A number in a file of the process's control group, by its name in each version of the interface.
fn group_figure(in_version_2: &str, in_version_1: &str) -> Option<u64> {
    let groups = read_to_string("/proc/self/cgroup").ok()?;
    let (root, group, file) = match groups.lines().find_map(|line| line.split_once(":memory:")) {
        Some((_, group)) => ("/sys/fs/cgroup/memory", group, in_version_1),
        None => ("/sys/fs/cgroup", groups.lines().find_map(|line| line.strip_prefix("0::"))?, in_version_2),
    };
    // A container sees its own group at the root.
    let text = read_to_string(format!("{root}{group}/{file}")).or_else(|_| read_to_string(format!("{root}/{file}")));
    text.ok()?.trim().parse().ok()
}

fn installed() -> Option<u64> {
    let figure = |name| u64::try_from(sysconf(name).ok()??).ok();
    figure(SysconfVar::_PHYS_PAGES)?.checked_mul(figure(SysconfVar::PAGE_SIZE)?)
}

/// The group's limit in bytes, if it has one that matters.
pub(crate) fn constraint() -> Option<u64> {
    group_figure("memory.max", "memory.limit_in_bytes").filter(|&limit| installed().is_none_or(|all| limit < all))
}

/// What is left of that limit.
pub(crate) fn left_of_constraint() -> Option<u64> {
    Some(constraint()?.saturating_sub(group_figure("memory.current", "memory.usage_in_bytes")?))
}

/// The bytes that the machine has, or the fewer that the process is allowed.
pub fn usable_memory() -> Option<u64> {
    constraint().or_else(installed)
}
