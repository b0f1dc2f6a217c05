//! The request. It goes to the operator's address and nowhere else: by no proxy and no redirect.

use jiff::Timestamp;
use ureq::{Agent, tls::RootCerts};

use super::Webhook;

/// Only the status is of any use, so the body is never read.
const MAX_HEAD_BYTES: usize = 16 << 10;

/// Fails, with the cause in words, unless the answer is a 2xx.
pub(super) async fn post(
    hook: &Webhook,
    id: &str,
    now: Timestamp,
    body: String,
) -> Result<(), String> {
    let request = agent(hook)
        .post(&hook.url)
        .content_type("application/json")
        .header("webhook-id", id)
        .header("webhook-timestamp", now.as_second())
        .header("webhook-signature", hook.sign(id, now.as_second(), &body));
    let send = tokio::task::spawn_blocking(move || request.send(body).map(|it| it.status()));
    match send.await.map_err(|error| error.to_string())? {
        Ok(status) if status.is_success() => Ok(()),
        Ok(status) => Err(format!("the answer was {status}")),
        Err(error) => Err(error.to_string()),
    }
}

fn agent(hook: &Webhook) -> Agent {
    reprise_http::agent(RootCerts::WebPki)
        .max_response_header_size(MAX_HEAD_BYTES)
        .timeout_global(Some(hook.timeout))
        .user_agent(concat!("reprise/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}
