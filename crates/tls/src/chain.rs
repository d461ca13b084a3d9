//! Deciding whether to trust a peer's certificate: finding a path to a trusted one, and checking it (RFC 5280, section 6).
//!
//! `webpki` is made for the public web. It refuses much that developers use and Node accepts: a self-signed certificate that is
//! its own root, an authority's certificate on a server, and version 1. It also gives neither the path nor OpenSSL's reason for a
//! failure. So this follows OpenSSL's rules, and takes every signature's check from the `crypto` crate.
//!
//! The path grows from the peer's certificate. Each step prefers a trusted issuer to one that the peer sent, and one that is
//! valid now to one that is not, so that an expired or unknown cross-signature does no harm. The path ends at a self-signed
//! certificate, which must be among the trusted ones.

use crate::constraints;
use glowplug_crypto::Error;
use glowplug_crypto::key::Key;
use glowplug_crypto::x509::{Certificate, RevocationList};

/// These bound the work that a peer can ask for.
const MAX_LENGTH: usize = 16;
const MAX_SIGNATURE_CHECKS: usize = 64;
const SERVER_AUTHENTICATION: &str = "1.3.6.1.5.5.7.3.1";
const CLIENT_AUTHENTICATION: &str = "1.3.6.1.5.5.7.3.2";

/// OpenSSL's code and message.
#[derive(Clone, Copy, Debug)]
pub struct Refusal(pub &'static str, pub &'static str);

const MALFORMED: Refusal =
    Refusal("UNSPECIFIED", "a certificate or revocation list is damaged, or has an unsupported kind of key");
const NO_ISSUER: Refusal = Refusal("UNABLE_TO_GET_ISSUER_CERT", "unable to get issuer certificate");
const INVALID_PURPOSE: Refusal = Refusal("INVALID_PURPOSE", "unsuitable certificate purpose");

impl From<Error> for Refusal {
    fn from(_: Error) -> Refusal {
        MALFORMED
    }
}

pub(crate) fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(refusal) }
}

#[derive(Default)]
pub struct Policy<'a> {
    pub trusted: Vec<&'a [u8]>,
    /// If there are any, every certificate of the path must have a list from its issuer.
    pub revocation_lists: &'a [Vec<u8>],
    pub is_for_server: bool,
    /// The path may end at any trusted certificate, self-signed or not.
    pub allows_partial_chain: bool,
    /// OpenSSL's. From 1, SHA-1 is refused and RSA needs 1024 bits. From 2, it needs 2048.
    pub security_level: u8,
    /// In seconds since 1970.
    pub now: i64,
}

/// `presented` starts with the peer's own. Gives as much of the path as there is, and the reason not to trust it, if any.
pub fn verify<'a>(presented: &[&'a [u8]], policy: &Policy<'a>) -> (Vec<&'a [u8]>, Option<Refusal>) {
    let parse_all = |list: &[&'a [u8]]| list.iter().filter_map(|der| Certificate::parse(der).ok()).collect::<Vec<_>>();
    let Some(own) = presented.first() else { return (Vec::new(), Some(NO_ISSUER)) };
    let Ok(own) = Certificate::parse(own) else { return (Vec::new(), Some(MALFORMED)) };
    let mut search = Search { path: vec![own], now: policy.now, checks_left: MAX_SIGNATURE_CHECKS };
    let found = search.complete(&parse_all(&policy.trusted), &parse_all(&presented[1..]), policy.allows_partial_chain);
    // As in Node, a certificate that is out of date says so, whatever else is wrong.
    let outcome = search.path.iter().try_for_each(|certificate| check_dates(certificate, policy.now));
    let outcome = outcome.and(found).and_then(|()| check_path(&search.path, policy));
    (search.path.iter().map(Certificate::der).collect(), outcome.err())
}

struct Search<'a> {
    path: Vec<Certificate<'a>>,
    now: i64,
    checks_left: usize,
}

impl<'a> Search<'a> {
    /// The inner `None` is for a candidate that has the right name and did not sign it.
    fn issuer_among(
        &mut self,
        candidates: &[Certificate<'a>],
        subject: &Certificate,
    ) -> Option<Option<Certificate<'a>>> {
        let is_new = |candidate: &&Certificate| self.path.iter().all(|known| known.der() != candidate.der());
        let mut named: Vec<_> =
            candidates.iter().filter(|issuer| subject.names_as_issuer(issuer)).filter(is_new).collect();
        named.sort_by_key(|issuer| check_dates(issuer, self.now).is_err());
        named.first()?;
        Some(named.into_iter().find(|issuer| self.has_signed(issuer, subject)).copied())
    }

    fn has_signed(&mut self, issuer: &Certificate, subject: &Certificate) -> bool {
        self.checks_left = self.checks_left.saturating_sub(1);
        self.checks_left > 0 && issuer.public_key().is_ok_and(|key| subject.signed.is_signed_by(&key))
    }

    fn complete(
        &mut self,
        trusted: &[Certificate<'a>],
        sent: &[Certificate<'a>],
        allows_partial: bool,
    ) -> Result<(), Refusal> {
        while let (Some(&last), ..=MAX_LENGTH) = (self.path.last(), self.path.len()) {
            let is_trusted = trusted.iter().any(|anchor| anchor.der() == last.der());
            let (is_first, is_self_issued) = (self.path.len() == 1, last.names_as_issuer(&last));
            if is_trusted && (is_self_issued || allows_partial) {
                return Ok(());
            }
            let from_trusted = self.issuer_among(trusted, &last);
            let issuer = from_trusted.flatten().map(Some).or_else(|| self.issuer_among(sent, &last).or(from_trusted));
            let (code, message) = match issuer {
                Some(Some(issuer)) => {
                    self.path.push(issuer);
                    continue;
                }
                _ if is_self_issued && is_first => ("DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate"),
                _ if is_self_issued => ("SELF_SIGNED_CERT_IN_CHAIN", "self-signed certificate in certificate chain"),
                Some(None) => ("CERT_SIGNATURE_FAILURE", "certificate signature failure"),
                None if is_first => ("UNABLE_TO_VERIFY_LEAF_SIGNATURE", "unable to verify the first certificate"),
                None if is_trusted => return Err(NO_ISSUER),
                None => ("UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "unable to get local issuer certificate"),
            };
            return Err(Refusal(code, message));
        }
        Err(Refusal("CERT_CHAIN_TOO_LONG", "certificate chain too long"))
    }
}

fn check_dates(certificate: &Certificate, now: i64) -> Result<(), Refusal> {
    let (first, last) = certificate.validity()?;
    require(first <= now, Refusal("CERT_NOT_YET_VALID", "certificate is not yet valid"))?;
    require(now <= last, Refusal("CERT_HAS_EXPIRED", "certificate has expired"))
}

pub(crate) fn is_strong_enough(key: &Key, security_level: u8) -> bool {
    let (modulus_bits, curve_bits) =
        [(0, 0), (1024, 160), (2048, 224), (3072, 255), (7680, 384), (15360, 512)][usize::from(security_level).min(5)];
    key.bits() >= if matches!(key, Key::Rsa(_) | Key::Dsa(_)) { modulus_bits } else { curve_bits }
}

/// The path's signatures are right, and its last certificate is trusted.
fn check_path(path: &[Certificate], policy: &Policy) -> Result<(), Refusal> {
    let purpose = if policy.is_for_server { SERVER_AUTHENTICATION } else { CLIENT_AUTHENTICATION };
    for (depth, certificate) in path.iter().enumerate() {
        let issuer = path.get(depth + 1);
        require(!certificate.has_unknown_critical_extension(), Refusal("UNSPECIFIED", "unhandled critical extension"))?;
        require(
            certificate.extended_key_usage()?.is_none_or(|uses| uses.iter().any(|oid| oid == purpose)),
            INVALID_PURPOSE,
        )?;
        let is_strong = is_strong_enough(&certificate.public_key()?, policy.security_level);
        require(
            is_strong,
            Refusal(
                "UNSPECIFIED",
                if depth == 0 { "EE certificate key too weak" } else { "CA certificate key too weak" },
            ),
        )?;
        // Nothing rests on the signature of the certificate that is trusted for itself.
        let has_weak_signature = policy.security_level > 0 && issuer.is_some() && certificate.signed.has_broken_hash();
        require(!has_weak_signature, Refusal("UNSPECIFIED", "CA signature digest algorithm too weak"))?;
        if depth == 0 {
            let usage = certificate.key_usage()?;
            let may_exchange =
                usage.is_some_and(|usage| usage.key_agreement() || (policy.is_for_server && usage.key_encipherment()));
            require(may_exchange || usage.is_none_or(|usage| usage.digital_signature()), INVALID_PURPOSE)?;
            require(certificate.has_netscape_type_for(policy.is_for_server)?, INVALID_PURPOSE)?;
        } else {
            check_authority(certificate, &path[..depth], issuer.is_none())?;
            constraints::check(certificate, &path[..depth], policy.is_for_server)?;
        }
        if let Some(issuer) = issuer.filter(|_| !policy.revocation_lists.is_empty()) {
            check_revocation(certificate, issuer, policy)?;
        }
    }
    Ok(())
}

/// `below` runs from the peer's certificate to the one that `authority` issued.
fn check_authority(authority: &Certificate, below: &[Certificate], is_anchor: bool) -> Result<(), Refusal> {
    let constraints = authority.basic_constraints()?;
    // A root from before version 3 has no way to say what it is.
    let is_old_root = is_anchor && !authority.has_extensions() && authority.issuer == authority.subject;
    let is_root_by_usage =
        is_anchor && constraints.is_none() && authority.key_usage()?.is_some_and(|usage| usage.key_cert_sign());
    require(authority.is_authority()? || is_old_root || is_root_by_usage, INVALID_PURPOSE)?;
    let between = below[1..].iter().filter(|certificate| certificate.issuer != certificate.subject).count();
    let limit = constraints.and_then(|constraints| constraints.path_len_constraint);
    require(
        limit.is_none_or(|limit| between <= limit.into()),
        Refusal("PATH_LENGTH_EXCEEDED", "path length constraint exceeded"),
    )
}

fn check_revocation(certificate: &Certificate, issuer: &Certificate, policy: &Policy) -> Result<(), Refusal> {
    let all = policy.revocation_lists.iter().map(|der| RevocationList::parse(der)).collect::<Result<Vec<_>, _>>()?;
    let mut lists: Vec<_> =
        all.iter().filter(|list| list.issuer == certificate.issuer && !list.has_unknown_critical_extension).collect();
    require(!lists.is_empty(), Refusal("UNABLE_TO_GET_CRL", "unable to get certificate CRL"))?;
    require(
        issuer.key_usage()?.is_none_or(|usage| usage.crl_sign()),
        Refusal("UNSPECIFIED", "key usage does not include CRL signing"),
    )?;
    let key = issuer.public_key()?;
    lists.retain(|list| list.signed.is_signed_by(&key));
    let newest = lists
        .iter()
        .max_by_key(|list| list.this_update)
        .ok_or(Refusal("CRL_SIGNATURE_FAILURE", "CRL signature failure"))?;
    for list in &lists {
        require(!list.revokes(certificate.serial_number)?, Refusal("CERT_REVOKED", "certificate revoked"))?;
    }
    require(newest.this_update <= policy.now, Refusal("CRL_NOT_YET_VALID", "CRL is not yet valid"))?;
    require(newest.next_update.is_none_or(|time| policy.now <= time), Refusal("CRL_HAS_EXPIRED", "CRL has expired"))
}
