//! Failures, with the codes that programs written for Node test for.

use std::fmt::{self, Display};

#[derive(Clone, Debug)]
pub struct Error {
    pub code: &'static str,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(code: &'static str, message: impl Display) -> Error {
        Error { code, message: message.to_string() }
    }

    pub(crate) fn failed(cause: impl Display) -> Error {
        Error::new("ERR_CRYPTO_OPERATION_FAILED", cause)
    }

    /// For what OpenSSL has and these libraries lack.
    pub fn unsupported(feature: impl Display) -> Error {
        Error::new("ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", format!("Glowplug does not have {feature}"))
    }

    pub(crate) fn damaged() -> Error {
        Error::new("ERR_OSSL_ASN1_WRONG_TAG", "The data is damaged, or is not in the expected ASN.1 format")
    }

    /// The key or the passphrase is wrong, or the data is damaged. Programs look for this very message.
    pub(crate) fn bad_decrypt() -> Error {
        Error::new("ERR_OSSL_BAD_DECRYPT", "error:1C800064:Provider routines::bad decrypt")
    }

    pub(crate) fn invalid_key(cause: impl Display) -> Error {
        Error::new("ERR_OSSL_INVALID_KEY", format!("The key is invalid: {cause}"))
    }

    pub fn wrong_key_type() -> Error {
        Error::new("ERR_OSSL_EVP_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE", "operation not supported for this keytype")
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<der::Error> for Error {
    fn from(_: der::Error) -> Error {
        Error::damaged()
    }
}
