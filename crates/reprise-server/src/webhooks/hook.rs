use std::{ops::RangeInclusive, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use ureq::http::Uri;

/// As Standard Webhooks has it.
const SECRET_BYTES: RangeInclusive<usize> = 24..=64;

/// Where the standings of a board's final periods go.
#[derive(Clone)]
pub struct Webhook {
    pub(super) game: String,
    pub(super) board: String,
    pub(super) url: Uri,
    key: Hmac<Sha256>,
    /// How long after a period is final its standings wait for its held runs to be reviewed.
    pub review_wait: Duration,
    /// How long the receiver has to answer. It should be well under a minute.
    pub timeout: Duration,
}

/// Why a webhook cannot work. None repeats its address or its secret.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum WebhookError {
    #[error("its url must be http or https, with a host")]
    Url,
    #[error("its secret must be \"whsec_\" and then 24 to 64 bytes in base64")]
    Secret,
    #[error("there is no such board")]
    NoSuchBoard,
    #[error("the board is never final; give it period, cron or ends")]
    NeverFinal,
    #[error("the board has another webhook")]
    Repeated,
}

impl Webhook {
    /// `secret` is written as Standard Webhooks has it: `whsec_`, and then base64.
    pub fn new(game: &str, board: &str, url: &str, secret: &str) -> Result<Self, WebhookError> {
        let is_web = |url: &Uri| {
            matches!(url.scheme_str(), Some("http" | "https"))
                && url.host().is_some_and(|host| !host.is_empty())
        };
        let key = secret.strip_prefix("whsec_").and_then(|it| BASE64_STANDARD.decode(it).ok());
        let key = key.filter(|key| SECRET_BYTES.contains(&key.len()));
        Ok(Self {
            game: game.into(),
            board: board.into(),
            url: url.parse().ok().filter(is_web).ok_or(WebhookError::Url)?,
            key: key.and_then(|key| Hmac::new_from_slice(&key).ok()).ok_or(WebhookError::Secret)?,
            review_wait: Duration::from_hours(24),
            timeout: Duration::from_secs(15),
        })
    }

    /// The value of `webhook-signature`.
    pub(super) fn sign(&self, id: &str, unix_secs: i64, body: &str) -> String {
        let mac = self.key.clone().chain_update(format!("{id}.{unix_secs}.{body}"));
        format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
    }
}
