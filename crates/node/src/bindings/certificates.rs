//! Certificates, which scripts hold as DER.

use glowplug::{Context, Result, Value};
use glowplug_crypto::key::{pem_blocks, to_pem};
use glowplug_crypto::pfx;
use glowplug_crypto::x509::{Certificate, GeneralName, Name, RevocationList, Spkac, certificates_in};
use glowplug_web::layer::crypto::keys::Held;
use glowplug_web::layer::crypto::values::{Input, OrThrow, Output, outputs, record};

glowplug::bindings! {
    pub(super) static TABLE = {
        "inPem" => |cx, text: Input| outputs(certificates_in(&text.0).or_throw(cx)?),
        "revocationListsInPem" => |cx, text: Input| {
            let lists = pem_blocks(&text.0, &["X509 CRL"]).or_throw(cx)?;
            lists.iter().try_for_each(|der| RevocationList::parse(der).map(drop)).or_throw(cx)?;
            outputs(lists)
        },
        "toPem" => |cx, der: Input| to_pem("CERTIFICATE", &der.0),
        // Gives its key, if it has one, and its certificates.
        "readPfx" => |cx, bytes: Input, passphrase: Input| {
            let archive = pfx::read(&bytes.0, &passphrase.0).or_throw(cx)?;
            (archive.key.map(Held::new), outputs(archive.certificates))
        },
        // Gives its key, its challenge and whether that key has signed it; or nothing if it is damaged.
        "readSpkac" => |cx, der: Input| Spkac::parse(&der.0).ok().map(|spkac| {
            let is_genuine = spkac.is_genuine();
            (Held::new(spkac.key), Output(spkac.challenge.into()), is_genuine)
        }),
        "describe" => |cx, der: Input| {
            let certificate = Certificate::parse(&der.0).or_throw(cx)?;
            describe(cx, &certificate)?
        },
        "publicKey" => |cx, der: Input| Held::new(Certificate::parse(&der.0).and_then(|parsed| parsed.public_key()).or_throw(cx)?),
        "hasKey" => |cx, der: Input, key: Held| {
            Certificate::parse(&der.0).and_then(|parsed| parsed.public_key()).is_ok_and(|own| own.has_same_public_key(&key.0))
        },
        "isSignedBy" => |cx, der: Input, key: Held| Certificate::parse(&der.0).or_throw(cx)?.signed.is_signed_by(&key.0),
        "namesAsIssuer" => |cx, der: Input, issuer: Input| {
            let (own, issuer) = (Certificate::parse(&der.0).or_throw(cx)?, Certificate::parse(&issuer.0).or_throw(cx)?);
            own.names_as_issuer(&issuer) && issuer.may_sign_certificates().unwrap_or(false)
        },
    };
}

/// Each attribute's name, its text, and whether it is in one set with the one before.
fn describe_name(name: &Name) -> glowplug_crypto::Result<Vec<(String, String, bool)>> {
    name.attributes().map(|attribute| attribute.map(|found| (found.name(), found.text(), found.is_joined))).collect()
}

/// Its kind, as OpenSSL calls it, and its value.
fn describe_general_name<'s>(cx: &mut Context<'s>, name: GeneralName) -> Result<'s> {
    let latin1 = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
    match name {
        GeneralName::Dns(text) => cx.to_value(("DNS", latin1(text))),
        GeneralName::Email(text) => cx.to_value(("email", latin1(text))),
        GeneralName::Uri(text) => cx.to_value(("URI", latin1(text))),
        GeneralName::Ip(bytes) => cx.to_value(("IP Address", Output(bytes.into()))),
        GeneralName::Directory(name) => {
            describe_name(&name).or_throw(cx).and_then(|name| cx.to_value(("DirName", name)))
        }
        GeneralName::RegisteredId(oid) => cx.to_value(("Registered ID", oid)),
        GeneralName::Other(oid, text) => cx.to_value(("othername", (oid, text))),
        GeneralName::X400Address => cx.to_value(("X400Name", ())),
        GeneralName::EdiParty => cx.to_value(("EdiPartyName", ())),
    }
}

fn describe<'s>(cx: &mut Context<'s>, certificate: &Certificate) -> Result<'s> {
    let alternative_names = certificate
        .alternative_names()
        .or_throw(cx)?
        .map(|names| names.into_iter().map(|name| describe_general_name(cx, name)).collect::<Result<Vec<Value>>>());
    let access = certificate.authority_access().unwrap_or_default().map(|places| {
        places
            .into_iter()
            .map(|(method, name)| Ok((method, describe_general_name(cx, name)?)))
            .collect::<Result<Vec<_>>>()
    });
    Ok(record!(cx, {
        "der": Output(certificate.der().into()),
        "subject": describe_name(&certificate.subject).or_throw(cx)?,
        "issuer": describe_name(&certificate.issuer).or_throw(cx)?,
        "alternativeNames": alternative_names.transpose()?,
        "authorityAccess": access.transpose()?,
        "validity": certificate.validity().or_throw(cx)?,
        "serialNumber": Output(certificate.serial_number.into()),
        "isAuthority": certificate.is_authority().unwrap_or(false),
        "extendedKeyUsage": certificate.extended_key_usage().unwrap_or_default(),
        "signatureAlgorithm": certificate.signed.algorithm().or_throw(cx)?,
    }))
}
