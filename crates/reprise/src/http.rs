//! What every command's calls to a server have in common.

use std::sync::Arc;

use ureq::{Agent, config::ConfigBuilder, tls::TlsConfig, typestate::AgentScope};

/// It follows no redirect, so a token goes to the address that was given and to no other.
pub fn agent() -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "it lacks only a post-quantum key exchange")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
        .max_redirects(0)
        .http_status_as_error(false)
}
