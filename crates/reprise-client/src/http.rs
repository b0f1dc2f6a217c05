//! What the client's HTTP requests have in common.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use ureq::{
    Agent,
    config::{AutoHeaderValue, ConfigBuilder},
    http::{HeaderMap, header},
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

/// It uses no proxy, follows no redirect, and says nothing of the device.
pub(crate) fn agent(roots: RootCerts) -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "it lacks a post-quantum key exchange, which scores can spare")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ring).root_certs(roots);
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(None)
        .user_agent(AutoHeaderValue::None)
        .accept(AutoHeaderValue::None)
        .http_status_as_error(false)
        .max_redirects(0)
}

/// A date is measured from the answer's own, since the device's clock may be wrong.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    match text(header::RETRY_AFTER)?.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => {
            let sent = date(header::DATE).unwrap_or_else(SystemTime::now);
            date(header::RETRY_AFTER)?.duration_since(sent).ok()
        }
    }
}
