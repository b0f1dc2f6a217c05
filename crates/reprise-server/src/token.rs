//! Bearer tokens: a player's, the operator's and an app's key.

use axum::http::{header, request::Parts};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use crate::http::{Code, Problem};

/// A token has 256 random bits, so a fast hash without salt is as good as a slow one.
pub(crate) fn hash(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// A token and its hash. It starts with a letter, so that no command line takes it for a flag.
pub(crate) fn new() -> Result<(String, [u8; 32]), getrandom::Error> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    let token = format!("rp_{}", BASE64_URL_SAFE_NO_PAD.encode(secret));
    let hash = hash(&token);
    Ok((token, hash))
}

/// The hash of the token that a request has.
pub(crate) fn presented(parts: &Parts, wanted: &str) -> Result<[u8; 32], Problem> {
    bearer(parts).map(hash).ok_or_else(|| {
        Code::Unauthenticated.because(format!("send {wanted} as `Authorization: Bearer TOKEN`"))
    })
}

fn bearer(parts: &Parts) -> Option<&str> {
    let (scheme, token) =
        parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
