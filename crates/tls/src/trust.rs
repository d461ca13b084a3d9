//! Where trusted certificates come from. Each is in DER.

/// Mozilla's list.
pub fn bundled() -> impl Iterator<Item = &'static [u8]> {
    webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|certificate| &**certificate)
}

/// From where OpenSSL looks, which `SSL_CERT_FILE` and `SSL_CERT_DIR` change. What cannot be read is left out.
pub fn system() -> Vec<Vec<u8>> {
    rustls_native_certs::load_native_certs().certs.iter().map(|certificate| certificate.to_vec()).collect()
}
