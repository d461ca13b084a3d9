//! The failures of `rustls`, with the codes that Node makes of OpenSSL's.

use glowplug_crypto::Error;
use rustls::{AlertDescription, InvalidMessage as Malformed};

const ONLY_MODERN: &str = "Glowplug has only TLS 1.2 and 1.3, with ECDHE and AES-GCM or ChaCha20-Poly1305";

/// The message has OpenSSL's reason, which is the code in small letters.
fn with_code(code: &'static str, detail: impl std::fmt::Display) -> Error {
    let reason = code.trim_start_matches("ERR_SSL_").replace('_', " ").to_lowercase();
    Error::new(code, format!("SSL routines::{reason}: {detail}"))
}

pub(crate) fn no_protocols() -> Error {
    with_code("ERR_SSL_NO_PROTOCOLS_AVAILABLE", format!("the options leave no version with a cipher. {ONLY_MODERN}"))
}

fn alert_code(alert: AlertDescription) -> &'static str {
    match alert {
        AlertDescription::UnexpectedMessage => "ERR_SSL_SSL/TLS_ALERT_UNEXPECTED_MESSAGE",
        AlertDescription::BadRecordMac => "ERR_SSL_SSL/TLS_ALERT_BAD_RECORD_MAC",
        AlertDescription::RecordOverflow => "ERR_SSL_TLSV1_ALERT_RECORD_OVERFLOW",
        AlertDescription::HandshakeFailure => "ERR_SSL_SSL/TLS_ALERT_HANDSHAKE_FAILURE",
        AlertDescription::BadCertificate => "ERR_SSL_SSL/TLS_ALERT_BAD_CERTIFICATE",
        AlertDescription::UnsupportedCertificate => "ERR_SSL_SSL/TLS_ALERT_UNSUPPORTED_CERTIFICATE",
        AlertDescription::CertificateRevoked => "ERR_SSL_SSL/TLS_ALERT_CERTIFICATE_REVOKED",
        AlertDescription::CertificateExpired => "ERR_SSL_SSL/TLS_ALERT_CERTIFICATE_EXPIRED",
        AlertDescription::CertificateUnknown => "ERR_SSL_SSL/TLS_ALERT_CERTIFICATE_UNKNOWN",
        AlertDescription::IllegalParameter => "ERR_SSL_SSL/TLS_ALERT_ILLEGAL_PARAMETER",
        AlertDescription::UnknownCA => "ERR_SSL_TLSV1_ALERT_UNKNOWN_CA",
        AlertDescription::AccessDenied => "ERR_SSL_TLSV1_ALERT_ACCESS_DENIED",
        AlertDescription::DecodeError => "ERR_SSL_TLSV1_ALERT_DECODE_ERROR",
        AlertDescription::DecryptError => "ERR_SSL_TLSV1_ALERT_DECRYPT_ERROR",
        AlertDescription::ProtocolVersion => "ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION",
        AlertDescription::InsufficientSecurity => "ERR_SSL_TLSV1_ALERT_INSUFFICIENT_SECURITY",
        AlertDescription::InternalError => "ERR_SSL_TLSV1_ALERT_INTERNAL_ERROR",
        AlertDescription::UnrecognisedName => "ERR_SSL_TLSV1_UNRECOGNIZED_NAME",
        AlertDescription::CertificateRequired => "ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED",
        AlertDescription::NoApplicationProtocol => "ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL",
        _ => "ERR_SSL_UNKNOWN_ALERT_TYPE",
    }
}

/// `input` is the piece that was being read.
pub(crate) fn translate(error: rustls::Error, input: &[u8]) -> Error {
    use rustls::Error::*;
    use rustls::PeerIncompatible::{NoCipherSuitesInCommon, NoKxGroupsInCommon, NoSignatureSchemesInCommon};
    let is_http = [&b"GET "[..], b"POST ", b"HEAD ", b"PUT "].iter().any(|method| input.starts_with(method));
    let code = match &error {
        AlertReceived(alert) => alert_code(*alert),
        InvalidMessage(_) if is_http => "ERR_SSL_HTTP_REQUEST",
        InvalidMessage(Malformed::InvalidContentType | Malformed::UnknownProtocolVersion) => {
            return with_code("ERR_SSL_WRONG_VERSION_NUMBER", "what the peer sent is not TLS");
        }
        InvalidMessage(Malformed::MessageTooLarge) | PeerSentOversizedRecord => "ERR_SSL_PACKET_LENGTH_TOO_LONG",
        InvalidMessage(_) => "ERR_SSL_BAD_PACKET",
        InappropriateMessage { .. } | InappropriateHandshakeMessage { .. } => "ERR_SSL_UNEXPECTED_MESSAGE",
        NoCertificatesPresented => "ERR_SSL_PEER_DID_NOT_RETURN_A_CERTIFICATE",
        DecryptError => "ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC",
        NoApplicationProtocol => "ERR_SSL_NO_APPLICATION_PROTOCOL",
        InvalidCertificate(_) => "ERR_SSL_BAD_SIGNATURE",
        PeerIncompatible(NoCipherSuitesInCommon) => "ERR_SSL_NO_SHARED_CIPHER",
        PeerIncompatible(NoKxGroupsInCommon) => "ERR_SSL_NO_SUITABLE_KEY_SHARE",
        PeerIncompatible(NoSignatureSchemesInCommon) => "ERR_SSL_NO_SHARED_SIGNATURE_ALGORITHMS",
        PeerIncompatible(_) => "ERR_SSL_UNSUPPORTED_PROTOCOL",
        General(reason) if reason.contains("no server certificate") => {
            return with_code(
                "ERR_SSL_NO_SUITABLE_SIGNATURE_ALGORITHM",
                "the server has no certificate that suits the client",
            );
        }
        _ => "ERR_SSL_HANDSHAKE_FAILURE",
    };
    match error {
        PeerIncompatible(_) | AlertReceived(AlertDescription::ProtocolVersion | AlertDescription::HandshakeFailure) => {
            with_code(code, format!("{error}. {ONLY_MODERN}"))
        }
        _ => with_code(code, error),
    }
}
