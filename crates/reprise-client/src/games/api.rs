//! Requests to the server, and telling its answers from anyone else's.

use std::{fmt::Display, str::FromStr, time::Duration};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;
use ureq::{
    Agent, AsSendBody, Body,
    http::{self, Method, Uri, header},
    tls::{PemItem, RootCerts, parse_pem},
};

use super::{Error, Options, Result};

/// More than the largest module, or the longest replay file.
const MAX_ANSWER_BYTES: u64 = 17 << 20;
/// Under the 15 s for which a server keeps an idle connection.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// A mistaken header must not outlast a ticket.
const MAX_RETRY_AFTER: Duration = Duration::from_hours(1);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Clone)]
pub(super) struct Api {
    agent: Agent,
    url: String,
    pub quick_timeout: Duration,
}

#[must_use]
pub(super) struct Request<'a> {
    api: &'a Api,
    head: http::request::Builder,
    body: Option<String>,
    timeout: Option<Duration>,
}

/// A 2xx, which may yet be a captive portal's.
pub(super) struct Answer {
    pub is_new: bool,
    pub body: Vec<u8>,
}

#[derive(Deserialize)]
struct Problem {
    code: String,
    detail: String,
}

impl Api {
    pub fn new(url: &str, options: &Options) -> Result<Self> {
        let Options { quick_timeout, timeout, ref roots, .. } = *options;
        let is_plain = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.host().is_some_and(|host| !host.is_empty())
                && !url.contains(['?', '#', '@'])
        };
        if !url.parse().is_ok_and(is_plain) {
            let cause = "the server's address must be an http or https URL, with no query or user";
            return Err(Error::InvalidInput(cause.into()));
        }
        let config =
            reprise_http::agent(roots.as_deref().map_or(Ok(RootCerts::WebPki), read_roots)?)
                .max_idle_age(KEEP_ALIVE)
                .timeout_resolve(Some(timeout))
                .timeout_connect(Some(timeout))
                .timeout_per_read(Some(timeout))
                .timeout_per_write(Some(timeout));
        let url = url.trim_end_matches('/').into();
        Ok(Self { agent: config.build().new_agent(), url, quick_timeout })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Fails every request, those under way too.
    pub fn hang_up(self) {
        self.agent.shutdown();
    }

    pub fn get(&self, path: &[&str], query: &[(&str, Option<String>)]) -> Request<'_> {
        let escape = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
        let path: Vec<_> = path.iter().map(|segment| escape(segment)).collect();
        let mut url = format!("{}/v1/{}", self.url, path.join("/"));
        let given = query.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        for (at, (name, value)) in given.enumerate() {
            url += &format!("{}{name}={}", if at == 0 { '?' } else { '&' }, escape(value));
        }
        Request { api: self, head: http::Request::get(url), body: None, timeout: None }
    }

    pub fn send(&self, method: Method, path: &[&str], body: Value) -> Request<'_> {
        let request = self.get(path, &[]);
        let head = request.head.method(method).header(header::CONTENT_TYPE, "application/json");
        Request { head, body: Some(body.to_string()), ..request }
    }
}

impl Request<'_> {
    pub fn token(self, token: &str) -> Self {
        Self { head: self.head.header(header::AUTHORIZATION, format!("Bearer {token}")), ..self }
    }

    /// With `None` it takes as long as it needs, provided that it never stalls.
    pub fn within(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        self.answer()?.json()
    }

    pub fn answer(self) -> Result<Answer> {
        let Self { api: Api { agent, .. }, head, body, timeout } = self;
        let invalid = |error| Error::InvalidInput(format!("it cannot be asked for: {error}"));
        let lost = |error: ureq::Error| Error::Unreachable(error.to_string());
        let answer = match body {
            Some(body) => run(agent, head.body(body).map_err(invalid)?, timeout),
            None => run(agent, head.body(()).map_err(invalid)?, timeout),
        };
        let (head, mut body) = answer.map_err(lost)?.into_parts();
        let is_problem = body.mime_type() == Some("application/problem+json");
        let body = body.with_config().limit(MAX_ANSWER_BYTES).read_to_vec().map_err(lost)?;
        if head.status.is_success() {
            return Ok(Answer { is_new: head.status == http::StatusCode::CREATED, body });
        }
        let status = head.status.as_u16();
        let retry_after = reprise_http::retry_after(&head.headers).unwrap_or_default();
        let Problem { code, detail } = match serde_json::from_slice(&body) {
            Ok(problem) if is_problem => problem,
            // A proxy in front of the server may have limits of its own.
            _ if status == 429 => Problem { code: "rate_limited".into(), detail: "wait".into() },
            _ => return Err(not_ours(format!("its status is {status}"))),
        };
        Err(Error::Server { status, code, detail, retry_after: retry_after.min(MAX_RETRY_AFTER) })
    }
}

impl Answer {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(not_ours)
    }
}

pub(super) fn not_ours(why: impl Display) -> Error {
    Error::Unreachable(format!("the answer is not a Reprise server's: {why}"))
}

/// For what JSON holds as a string, such as a seed or an address.
pub(super) fn from_text<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: Display>,
{
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

fn run(
    agent: &Agent,
    request: http::Request<impl AsSendBody>,
    timeout: Option<Duration>,
) -> Result<http::Response<Body>, ureq::Error> {
    agent.run(agent.configure_request(request).timeout_global(timeout).build())
}

fn read_roots(pem: &str) -> Result<RootCerts> {
    let certificate = |item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    };
    let roots: Option<Vec<_>> = parse_pem(pem.as_bytes()).map(certificate).collect();
    let roots = roots.filter(|roots| !roots.is_empty());
    let invalid = || Error::InvalidInput("the roots are not certificates in PEM".into());
    Ok(RootCerts::new_with_certs(&roots.ok_or_else(invalid)?))
}
