//! The config file's `[[webhooks]]`. No flag, variable or manifest can name one.

use std::time::Duration;

use anyhow::{Context, Result};
use reprise_server::Webhook;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WebhookSettings {
    game: String,
    board: String,
    url: String,
    secret: String,
    review_wait_secs: Option<u32>,
}

impl WebhookSettings {
    pub fn load(&self) -> Result<Webhook> {
        let Self { game, board, url, secret, review_wait_secs } = self;
        let hook = Webhook::new(game, board, url, secret);
        let mut hook = hook.with_context(|| format!("the webhook of {game}'s board {board:?}"))?;
        if let Some(secs) = *review_wait_secs {
            hook.review_wait = Duration::from_secs(secs.into());
        }
        Ok(hook)
    }
}
