use std::time::Duration;

use axum::http::{HeaderMap, header, uri::Authority};
use reprise_node::hop::{Hop, check_login};
use reprise_seal::Address;
use tokio::time::timeout;

use super::{RelayConfig, ending::Ending, socket::Socket};
use crate::{
    http::{Code, Problem},
    random,
};

/// The longest name in the DNS, and a port.
const MAX_HOST_BYTES: usize = 260;

/// One connection's challenge, and the names that a device may know this relay by.
pub(super) struct Login {
    challenge: [u8; 32],
    names: Vec<String>,
}

impl Login {
    pub fn new(config: &RelayConfig, headers: &HeaderMap) -> Result<Self, Problem> {
        let names = if config.names.is_empty() { names_in(headers)? } else { config.names.clone() };
        Ok(Self { challenge: random::bytes()?, names })
    }

    pub async fn ask(self, socket: &mut Socket, deadline: Duration) -> Result<Address, Ending> {
        let answer = async {
            socket.send(Hop::Challenge(self.challenge).encode()).await?;
            loop {
                socket.flush().await?;
                if let Some(frame) = socket.receive().await? {
                    return self.check(&frame).ok_or(Ending::BadLogin);
                }
            }
        };
        timeout(deadline, answer).await.unwrap_or(Err(Ending::LoginTimeout))
    }

    fn check(&self, frame: &[u8]) -> Option<Address> {
        let Ok(Hop::Login { address, signature }) = Hop::decode(frame) else { return None };
        let is_signed = |name: &String| check_login(address, name, &self.challenge, &signature);
        self.names.iter().any(|name| is_signed(name).is_ok()).then_some(address)
    }
}

/// The header leaves out the scheme's own port, and behind a proxy the scheme is not known.
fn names_in(headers: &HeaderMap) -> Result<Vec<String>, Problem> {
    let host = headers.get(header::HOST).filter(|host| host.len() <= MAX_HOST_BYTES);
    let host = host.and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = host.ok_or_else(|| Code::InvalidInput.because("the Host header names no host"))?;
    Ok(match host.port() {
        Some(_) => vec![host.to_string()],
        None => vec![format!("{host}:443"), format!("{host}:80")],
    })
}
