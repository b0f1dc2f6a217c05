use std::{convert::Infallible, net::IpAddr, sync::Arc};

use axum::{
    extract::{FromRequest, FromRequestParts, Path, Request},
    http::request::Parts,
};
use serde::de::DeserializeOwned;

use super::{Problem, parse_object, read_body};
use crate::app::App;

/// Any body but a run's is a name or an id.
const SMALL_BODY_BYTES: u64 = 16 << 10;

/// The names and ids in a path. If one is not text they all read as empty, and so are unknown in
/// the same way, and at the same point, as any other unknown id.
pub(crate) struct Names<T>(pub T);

impl<T: DeserializeOwned + Default + Send, S: Send + Sync> FromRequestParts<S> for Names<T> {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Infallible> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map(|Path(names)| names).unwrap_or_default()))
    }
}

/// A small JSON object, whatever its declared type. No body at all reads as `{}`.
pub(crate) struct SmallJson<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for SmallJson<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Problem> {
        let patience = app.config.read_timeout;
        let body = read_body(request.into_body(), SMALL_BODY_BYTES, patience, |_| Ok(())).await?;
        parse_object(if body.is_empty() { b"{}" } else { &body }).map(Self)
    }
}

/// The client, behind any trusted proxies, as far as one subscriber can be told from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Peer(IpAddr);

impl Peer {
    pub(super) fn new(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            // A subscriber is handed a whole /64.
            IpAddr::V6(v6) => IpAddr::V6((v6.to_bits() >> 64 << 64).into()),
            v4 => v4,
        })
    }

    pub fn octets(self) -> [u8; 16] {
        match self.0 {
            IpAddr::V4(v4) => v4.to_ipv6_mapped().octets(),
            IpAddr::V6(v6) => v6.octets(),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Peer {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(*parts.extensions.get().expect("the listener names the peer of every request"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_subscribers_addresses_are_one_peer() {
        let peer = |text: &str| Peer::new(text.parse().unwrap());
        assert_eq!(peer("2001:db8:0:1::1"), peer("2001:db8:0:1:ffff::2"));
        assert_ne!(peer("2001:db8:0:1::1"), peer("2001:db8:0:2::1"));
        assert_ne!(peer("::ffff:192.0.2.1"), peer("::ffff:192.0.2.2"));
    }
}
