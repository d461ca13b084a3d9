//! An authority's limits on the names below it (RFC 5280, section 4.2.1.10).

use crate::chain::{Refusal, require};
use glowplug_crypto::x509::{Certificate, GeneralName, NameConstraints};
use std::mem::discriminant;

/// As in OpenSSL. Each name is compared with each subtree.
const MAX_COMPARISONS: usize = 1 << 20;
const UNSUPPORTED: Refusal = Refusal("UNSPECIFIED", "unsupported name constraint type");

/// `below` starts with the peer's certificate.
pub(crate) fn check(authority: &Certificate, below: &[Certificate], is_for_server: bool) -> Result<(), Refusal> {
    let constraints = authority.name_constraints()?;
    let count = constraints.permitted.len() + constraints.excluded.len();
    if count == 0 {
        return Ok(());
    }
    for (depth, certificate) in below.iter().enumerate() {
        if depth > 0 && certificate.issuer == certificate.subject {
            continue;
        }
        let (addresses, common_names) = (certificate.subject.all("emailAddress")?, certificate.subject.all("CN")?);
        let mut names = certificate.alternative_names()?.unwrap_or_default();
        // With no other name, a server's common name is taken for its host's.
        if depth == 0 && is_for_server && !names.iter().any(|name| matches!(name, GeneralName::Dns(_))) {
            names.extend(
                common_names.iter().filter(|name| !name.contains(' ')).map(|name| GeneralName::Dns(name.as_bytes())),
            );
        }
        names.extend(addresses.iter().map(|address| GeneralName::Email(address.as_bytes())));
        names.extend((!certificate.subject.is_empty()).then_some(GeneralName::Directory(certificate.subject)));
        require(names.len() * count <= MAX_COMPARISONS, Refusal("UNSPECIFIED", "too many names or name constraints"))?;
        names.iter().try_for_each(|name| check_name(name, &constraints))?;
    }
    Ok(())
}

fn check_name(name: &GeneralName, constraints: &NameConstraints) -> Result<(), Refusal> {
    let is_same_kind = |subtree: &&GeneralName| discriminant(*subtree) == discriminant(name);
    let permitted = constraints.permitted.iter().filter(is_same_kind).map(|subtree| is_within(name, subtree));
    let permitted = permitted.collect::<Option<Vec<_>>>().ok_or(UNSUPPORTED)?;
    require(permitted.is_empty() || permitted.contains(&true), Refusal("UNSPECIFIED", "permitted subtree violation"))?;
    for subtree in constraints.excluded.iter().filter(is_same_kind) {
        let is_excluded = is_within(name, subtree).ok_or(UNSUPPORTED)? || may_stand_for(name, subtree);
        require(!is_excluded, Refusal("UNSPECIFIED", "excluded subtree violation"))?;
    }
    Ok(())
}

/// Whether a name with a wildcard in its first label could match the subtree's own host.
fn may_stand_for(name: &GeneralName, subtree: &GeneralName) -> bool {
    let (GeneralName::Dns(name), GeneralName::Dns(base)) = (name, subtree) else { return false };
    let parent =
        |host: &[u8]| without_root(host).splitn(2, |&byte| byte == b'.').nth(1).map(<[u8]>::to_ascii_lowercase);
    name.contains(&b'*') && parent(name) == parent(base)
}

/// Checking a host's name ignores a final dot, so this must too.
fn without_root(host: &[u8]) -> &[u8] {
    host.strip_suffix(b".").unwrap_or(host)
}

/// A base that starts with a dot covers only the hosts below it. Any other covers itself, and perhaps those too.
fn covers_host(base: &[u8], host: &[u8], covers_below: bool) -> bool {
    let (base, host) = (without_root(base), without_root(host));
    let Some((labels, suffix)) = host.len().checked_sub(base.len()).map(|start| host.split_at(start)) else {
        return false;
    };
    let is_at_label = labels.is_empty()
        || base.first().is_none_or(|&first| first == b'.')
        || (covers_below && labels.ends_with(b"."));
    is_at_label && suffix.eq_ignore_ascii_case(base)
}

/// The two are of one kind. `None` if that cannot be judged.
fn is_within(name: &GeneralName, subtree: &GeneralName) -> Option<bool> {
    Some(match (name, subtree) {
        (GeneralName::Dns(host), GeneralName::Dns(base)) => covers_host(base, host, true),
        (GeneralName::Email(address), GeneralName::Email(base)) if base.contains(&b'@') => {
            address.eq_ignore_ascii_case(base)
        }
        (GeneralName::Email(address), GeneralName::Email(base)) => {
            covers_host(base, address.rsplit(|&byte| byte == b'@').next()?, false)
        }
        (GeneralName::Uri(uri), GeneralName::Uri(base)) => {
            let authority = str::from_utf8(uri).ok()?.split_once("://")?.1.split(['/', '?', '#']).next()?;
            covers_host(base, authority.rsplit('@').next()?.split(':').next()?.as_bytes(), false)
        }
        (GeneralName::Ip(address), GeneralName::Ip(range)) => {
            let (network, mask) = range.split_at(range.len() / 2);
            let mut bytes = address.iter().zip(network).zip(mask);
            range.len() == 2 * address.len() && bytes.all(|((own, network), mask)| (own ^ network) & mask == 0)
        }
        (GeneralName::Directory(name), GeneralName::Directory(base)) => name.starts_with(base),
        _ => return None,
    })
}
