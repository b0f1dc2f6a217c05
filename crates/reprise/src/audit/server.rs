//! Requests to the server that is audited, at the pace that it asks for.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reprise_http::retry_after;
use serde::de::DeserializeOwned;
use ureq::{
    Agent,
    http::{StatusCode, Uri},
};

use crate::http::Refusal;

pub const LONG_PAGE: (&str, &str) = ("limit", "1000");
/// More than the largest module, or the longest replay file.
const MAX_ANSWER_BYTES: u64 = 17 << 20;
const STALL: Duration = Duration::from_secs(30);
/// The largest answer at 60 kB a second.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(300);
/// Of a request that fails, as opposed to one that is told to wait.
const TRIES: u32 = 4;
const SHORTEST_WAIT: Duration = Duration::from_secs(1);
/// How long one request may be told to wait in all.
const MAX_WAIT: Duration = Duration::from_mins(15);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub struct Server {
    agent: Agent,
    url: String,
    /// Shared, so that one 429 holds back every job.
    quiet_until: Mutex<Instant>,
}

/// Any failure but a refusal is an error, and says nothing of the board.
pub type Answer<T> = Result<T, Refusal>;

struct Reply {
    status: StatusCode,
    retry_after: Duration,
    body: Vec<u8>,
}

impl Server {
    pub fn new(url: &str, jobs: u16) -> Result<Self> {
        let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let is_plain = url.parse().is_ok_and(is_web) && !url.contains(['?', '#']);
        ensure!(is_plain, "the server's address must be an http or https URL, with no query");
        let config = crate::http::agent()
            .max_idle_connections(jobs.into())
            .max_idle_connections_per_host(jobs.into())
            .timeout_connect(Some(STALL))
            .timeout_per_read(Some(STALL))
            .timeout_global(Some(REQUEST_TIMEOUT));
        // A proxy's loopback is not this machine's.
        let config = if url.starts_with("http://127.0.0.1:") { config.proxy(None) } else { config };
        Ok(Self {
            agent: config.build().new_agent(),
            url: url.trim_end_matches('/').into(),
            quiet_until: Mutex::new(Instant::now()),
        })
    }

    pub fn json<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Answer<T>> {
        let not_ours = || format!("{} is not as a Reprise server has it", self.url(path, &[]));
        Ok(match self.get(path, query)? {
            Ok(body) => Ok(serde_json::from_slice(&body).with_context(not_ours)?),
            Err(refusal) => Err(refusal),
        })
    }

    /// `path` is below `/v1`.
    pub fn get(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Answer<Vec<u8>>> {
        let (url, mut tries, mut waited) = (self.url(path, query), 0, Duration::ZERO);
        loop {
            self.await_turn();
            let (wait, answer) = match self.ask(&url) {
                Ok(reply) if reply.asks_to_wait() => {
                    waited = waited.saturating_add(reply.retry_after);
                    ensure!(waited <= MAX_WAIT, "{url} is to wait for over {MAX_WAIT:?}");
                    self.keep_quiet(reply.retry_after);
                    continue;
                }
                Ok(reply) if !reply.status.is_server_error() => return reply.answer(&url),
                Ok(reply) => (reply.retry_after.min(STALL), reply.answer(&url)),
                Err(error) => (SHORTEST_WAIT, Err(anyhow!("cannot get {url}: {error}"))),
            };
            tries += 1;
            if tries == TRIES {
                return answer;
            }
            thread::sleep(wait);
        }
    }

    fn url(&self, path: &[&str], query: &[(&str, &str)]) -> String {
        let escape = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
        let path: Vec<_> = path.iter().map(|segment| escape(segment)).collect();
        let mut url = format!("{}/v1/{}", self.url, path.join("/"));
        for (at, (name, value)) in query.iter().enumerate() {
            url += &format!("{}{name}={}", if at == 0 { '?' } else { '&' }, escape(value));
        }
        url
    }

    fn ask(&self, url: &str) -> Result<Reply, ureq::Error> {
        let (head, mut body) = self.agent.get(url).call()?.into_parts();
        Ok(Reply {
            status: head.status,
            retry_after: retry_after(&head.headers).unwrap_or_default().max(SHORTEST_WAIT),
            body: body.with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?,
        })
    }

    fn keep_quiet(&self, wait: Duration) {
        let mut until = self.quiet_until.lock();
        *until = (Instant::now() + wait).max(*until);
    }

    fn await_turn(&self) {
        let left = || self.quiet_until.lock().checked_duration_since(Instant::now());
        while let Some(wait) = left() {
            thread::sleep(wait);
        }
    }
}

impl Reply {
    fn asks_to_wait(&self) -> bool {
        let is_busy = || self.refusal().is_some_and(|refusal| refusal.code == "busy");
        self.status == StatusCode::TOO_MANY_REQUESTS || self.status.is_server_error() && is_busy()
    }

    fn answer(self, url: &str) -> Result<Answer<Vec<u8>>> {
        if self.status.is_success() {
            return Ok(Ok(self.body));
        }
        let not_ours = || anyhow!("{url} answered {}, and not as a Reprise server", self.status);
        self.refusal().map(Err).ok_or_else(not_ours)
    }

    fn refusal(&self) -> Option<Refusal> {
        serde_json::from_slice(&self.body).ok()
    }
}
