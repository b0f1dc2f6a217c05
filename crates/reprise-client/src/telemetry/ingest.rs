use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use reprise_telemetry::wire::MEDIA_TYPE;
use ureq::{
    Agent,
    config::AutoHeaderValue,
    http::{HeaderMap, HeaderValue, Uri, header},
    tls::TlsConfig,
};

use super::{Answer, Error, Uplink};

/// A full batch takes ten seconds on a bad mobile link.
const PATIENCE: Duration = Duration::from_secs(30);

/// A Reprise server's ingest, over HTTP or HTTPS.
#[derive(Debug, Clone)]
pub struct Ingest {
    agent: Agent,
    url: Uri,
    authorization: HeaderValue,
}

impl Ingest {
    /// `server` is such as `https://scores.example`, and `key` is what `reprise telemetry add`
    /// printed.
    pub fn new(server: &str, key: &str) -> Result<Self, Error> {
        let url = format!("{}/v1/telemetry", server.trim_end_matches('/')).parse().ok();
        let is_plain = |url: &Uri| {
            matches!(url.scheme_str(), Some("http" | "https"))
                && url.path().ends_with("/v1/telemetry")
        };
        let url = url.filter(is_plain).ok_or(Error::InvalidIngest(
            "the server's address must be an http or https URL, with no query",
        ))?;
        let mut authorization = HeaderValue::try_from(format!("Bearer {key}"))
            .map_err(|_| Error::InvalidIngest("the app's key has a control character in it"))?;
        authorization.set_sensitive(true);

        #[allow(
            deprecated,
            reason = "it lacks a post-quantum key exchange, which counts can spare"
        )]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
            .proxy(None)
            .user_agent(AutoHeaderValue::None)
            .accept(AutoHeaderValue::None)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(PATIENCE));
        Ok(Self { agent: config.build().new_agent(), url, authorization })
    }
}

impl Uplink for Ingest {
    fn post(&self, batch: &[u8]) -> Answer {
        let request = self.agent.post(&self.url).content_type(MEDIA_TYPE);
        match request.header(header::AUTHORIZATION, &self.authorization).send(batch) {
            Ok(answer) => Answer::Status {
                code: answer.status().as_u16(),
                retry_after: retry_after(answer.headers()),
            },
            Err(_) => Answer::Lost,
        }
    }
}

/// A date is measured from the answer's own, since the device's clock may be wrong.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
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
