//! A studio's own logins: JSON Web Tokens, checked with keys that only the operator gives.

use jsonwebtoken::{
    Algorithm, AlgorithmFamily, DecodingKey, Validation, errors::ErrorKind, jwk::JwkSet,
};
use serde::Deserialize;

use crate::{
    config::Millis,
    http::{Code, Problem},
};

/// For the studio's clock against the server's.
const LEEWAY_SECS: f64 = 60.0;
/// The size of HS256's hash, below which a secret could be found from one token.
const MIN_SECRET_BYTES: usize = 32;
const MAX_SUBJECT_BYTES: usize = 255;

/// An issuer of JSON Web Tokens whose subjects are players.
#[derive(Clone)]
pub struct Studio {
    issuer: String,
    keys: Vec<DecodingKey>,
    validation: Validation,
}

/// Why a studio's settings cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum StudioError {
    #[error("it needs an issuer and at least one audience")]
    Unnamed,
    #[error("{0:?} is not one of HS, RS or PS 256, 384 or 512, ES256, ES384 and EdDSA")]
    Algorithm(String),
    #[error("a shared secret must have at least {MIN_SECRET_BYTES} bytes, and be no public key")]
    Secret,
    #[error("the key is private; give its public half")]
    PrivateKey,
    #[error("found no public key for {0:?}, as PEM or in a JWK set")]
    Key(Algorithm),
}

/// Who a studio says that someone is.
pub(super) struct Identity {
    pub issuer: String,
    pub subject: String,
    pub name: Option<String>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    exp: f64,
    nbf: Option<f64>,
    #[serde(default)]
    name: serde_json::Value,
}

impl Studio {
    /// `key` is a shared secret for the HS algorithms, and otherwise PEM or a JWK set.
    pub fn new(
        issuer: &str,
        audiences: &[String],
        algorithm: &str,
        key: &str,
    ) -> Result<Self, StudioError> {
        if issuer.is_empty() || audiences.is_empty() {
            return Err(StudioError::Unnamed);
        }
        let algorithm = algorithm.parse().map_err(|_| StudioError::Algorithm(algorithm.into()))?;
        let mut validation = Validation::new(algorithm);
        validation.set_audience(audiences);
        validation.set_required_spec_claims(&["aud"]);
        // The library would ask the system's clock.
        validation.validate_exp = false;
        let keys = read_keys(algorithm, key.trim_start_matches('\u{feff}').trim())?;
        Ok(Self { issuer: issuer.into(), keys, validation })
    }
}

fn read_keys(algorithm: Algorithm, text: &str) -> Result<Vec<DecodingKey>, StudioError> {
    let set = serde_json::from_str::<JwkSet>(text);
    let (bytes, is_pem) = (text.as_bytes(), text.contains("-----BEGIN"));
    let read = match (algorithm.family(), set) {
        (AlgorithmFamily::Hmac, Err(_)) if !is_pem && bytes.len() >= MIN_SECRET_BYTES => {
            vec![DecodingKey::from_secret(bytes)]
        }
        (AlgorithmFamily::Hmac, _) => return Err(StudioError::Secret),
        _ if text.contains("PRIVATE KEY") => return Err(StudioError::PrivateKey),
        (_, Ok(set)) => set.keys.iter().map(DecodingKey::from_jwk).collect(),
        (AlgorithmFamily::Rsa, _) => vec![DecodingKey::from_rsa_pem(bytes)],
        (AlgorithmFamily::Ec, _) => vec![DecodingKey::from_ec_pem(bytes)],
        (AlgorithmFamily::Ed, _) => vec![DecodingKey::from_ed_pem(bytes)],
    };
    let keys: Vec<_> = read.into_iter().flatten().filter(|key| fits(algorithm, key)).collect();
    if keys.is_empty() { Err(StudioError::Key(algorithm)) } else { Ok(keys) }
}

fn fits(algorithm: Algorithm, key: &DecodingKey) -> bool {
    // The library panics on an Ed25519 key of less than this.
    let is_short = key.try_get_as_bytes().is_ok_and(|bytes| bytes.len() < 32);
    !is_short && jsonwebtoken::crypto::verify("", b"", key, algorithm).is_ok()
}

/// The token's own word chooses only among the operator's studios, never an algorithm or a key.
pub(super) fn identify(studios: &[Studio], jwt: &str, now: Millis) -> Result<Identity, Problem> {
    #[derive(Deserialize)]
    struct Claimed {
        iss: String,
    }
    let Claimed { iss } = jsonwebtoken::dangerous::insecure_decode(jwt)
        .map_err(|_| refusal("is malformed, or names no issuer or no known algorithm"))?
        .claims;

    let of_issuer = || studios.iter().filter(|studio| studio.issuer == iss);
    let mut cause = match of_issuer().next() {
        Some(_) => "is not signed with one of its issuer's keys and algorithms",
        None => "is from an issuer that this server does not know",
    };
    for studio in of_issuer() {
        for key in &studio.keys {
            match jsonwebtoken::decode::<Claims>(jwt, key, &studio.validation) {
                Ok(token) => return token.claims.identity(studio.issuer.clone(), now),
                Err(error) => cause = fault_of_claims(error.kind()).unwrap_or(cause),
            }
        }
    }
    Err(refusal(cause))
}

fn fault_of_claims(error: &ErrorKind) -> Option<&'static str> {
    match error {
        ErrorKind::InvalidAudience | ErrorKind::MissingRequiredClaim(_) => {
            Some("is not for this server's audience")
        }
        ErrorKind::Json(_) => Some("needs `sub` as a string and `exp` as a number"),
        _ => None,
    }
}

impl Claims {
    fn identity(self, issuer: String, now: Millis) -> Result<Identity, Problem> {
        let now = now as f64 / 1e3;
        if now >= self.exp + LEEWAY_SECS {
            return Err(refusal("has expired"));
        }
        if self.nbf.is_some_and(|start| now < start - LEEWAY_SECS) {
            return Err(refusal("is not valid yet"));
        }
        if !(1..=MAX_SUBJECT_BYTES).contains(&self.sub.len()) || self.sub.contains('\0') {
            return Err(refusal(&format!("needs a subject of 1 to {MAX_SUBJECT_BYTES} bytes")));
        }
        Ok(Identity { issuer, subject: self.sub, name: self.name.as_str().map(Into::into) })
    }
}

fn refusal(cause: &str) -> Problem {
    Code::WrongCredentials.because(format!("the JWT {cause}"))
}
