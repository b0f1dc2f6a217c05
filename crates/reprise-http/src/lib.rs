//! What the HTTP requests of Reprise's client, server and commands have in common. It serves those
//! crates, and promises nothing to others.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use rustls::crypto::CryptoProvider;
use ureq::{
    Agent,
    config::{AutoHeaderValue, ConfigBuilder},
    http::{HeaderMap, header},
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

/// The ciphers of every TLS connection that these crates make as a client.
pub fn ciphers() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "it has no post-quantum key exchange, and nor has our MLS suite")]
    let ring = rustls::crypto::ring::default_provider();
    Arc::new(ring)
}

/// It uses no proxy and follows no redirect, so a token goes to the address that was given and to no
/// other. It says nothing of the device.
pub fn agent(roots: RootCerts) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ciphers()).root_certs(roots);
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(None)
        .user_agent(AutoHeaderValue::None)
        .accept(AutoHeaderValue::None)
        .http_status_as_error(false)
        .max_redirects(0)
}

/// A date is measured from the answer's own, since the device's clock may be wrong. The wait may be
/// of any length, so a caller must bound it.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    let value = text(header::RETRY_AFTER).filter(|value| !value.is_empty())?;
    if value.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Duration::from_secs(value.parse().unwrap_or(u64::MAX)));
    }
    let sent = date(header::DATE).unwrap_or_else(SystemTime::now);
    date(header::RETRY_AFTER)?.duration_since(sent).ok()
}
