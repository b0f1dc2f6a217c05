//! What every command's calls to a server have in common.

use std::fmt;

use serde::Deserialize;
use ureq::{Proxy, config::ConfigBuilder, tls::RootCerts, typestate::AgentScope};

use crate::harmless;

/// Unlike a device's, it names itself and goes by the proxy in the environment.
pub fn agent() -> ConfigBuilder<AgentScope> {
    reprise_http::agent(RootCerts::WebPki)
        .proxy(Proxy::try_from_env())
        .user_agent(concat!("reprise/", env!("CARGO_PKG_VERSION")))
}

/// The server's own no.
#[derive(Debug, Clone, Deserialize)]
pub struct Refusal {
    pub code: String,
    detail: String,
}

impl Refusal {
    pub fn is_cause_of(error: &anyhow::Error, code: &str) -> bool {
        error.downcast_ref::<Self>().is_some_and(|refusal| refusal.code == code)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2000} ({:.64})", harmless::line(&self.detail), harmless::line(&self.code))
    }
}

impl std::error::Error for Refusal {}
