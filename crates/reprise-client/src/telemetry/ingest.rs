use std::time::Duration;

use reprise_http::{agent, retry_after};
use reprise_telemetry::wire::MEDIA_TYPE;
use ureq::{
    Agent,
    http::{HeaderValue, Uri, header},
    tls::RootCerts,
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

        let config = agent(RootCerts::WebPki).timeout_global(Some(PATIENCE));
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
