//! Calls to a running server, as its operator.

use std::{thread, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use ureq::{
    Agent, Body, Proxy,
    http::{Response, Uri, header},
};

use crate::http::Refusal;

pub const TOKEN_VARIABLE: &str = "REPRISE_TOKEN";

const CONNECTING: Duration = Duration::from_secs(30);
/// The largest upload at 50 kB a second, and then its compiling.
const WHOLE_CALL: Duration = Duration::from_mins(20);
/// How many times a second's wait is taken for an answer, while another game is being published.
const PATIENCE: u32 = 300;

#[derive(clap::Args)]
pub struct Access {
    /// The server's address
    #[arg(long, env = "REPRISE_SERVER", value_name = "URL")]
    server: String,

    /// The operator's token; other users of this machine can see a flag, and not a variable
    #[arg(long, env = TOKEN_VARIABLE, hide_env_values = true, allow_hyphen_values = true)]
    token: String,

    /// Why, for the operator's log
    #[arg(long)]
    pub reason: Option<String>,
}

pub struct Operator {
    agent: Agent,
    pub url: String,
    authorization: String,
}

/// The answer to publishing and to rolling back.
#[derive(Deserialize)]
pub struct Release {
    pub version: String,
    pub season: u32,
    pub changed: bool,
}

#[derive(Deserialize)]
struct Games {
    games: Vec<Game>,
}

#[derive(Deserialize)]
pub struct Game {
    pub name: String,
    /// The last to be first published comes first.
    pub versions: Vec<Version>,
}

#[derive(Deserialize)]
pub struct Version {
    pub version: String,
    pub newest: bool,
    pub published_at: String,
    pub retired_at: Option<String>,
    pub replaced: Option<String>,
}

impl Access {
    pub fn open(&self) -> Result<Operator> {
        let (url, token) = (self.server.trim().trim_end_matches('/'), self.token.trim());
        let uri = url.parse::<Uri>().ok();
        let scheme = uri.as_ref().and_then(Uri::scheme_str);
        ensure!(
            matches!(scheme, Some("http" | "https")) && !url.contains(['?', '#', '@']),
            "the server's address must be a plain http or https URL, like https://scores.example.org"
        );
        ensure!(
            !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the operator's token must be one word, as `reprise token` prints it"
        );
        if let Some(reason) = &self.reason {
            reason.parse::<reprise_server::Reason>().map_err(|fault| anyhow!(fault))?;
        }
        let config = crate::http::agent()
            .proxy(Proxy::try_from_env().filter(|_| scheme == Some("https")))
            // One would be closed for idling while a game is built.
            .max_idle_connections(0)
            .timeout_connect(Some(CONNECTING))
            .timeout_global(Some(WHOLE_CALL));
        let authorization = format!("Bearer {token}");
        Ok(Operator { agent: config.build().new_agent(), url: url.into(), authorization })
    }
}

impl Operator {
    pub fn games(&self) -> Result<Vec<Game>> {
        let request = self.agent.get(format!("{}/v1/admin/games", self.url));
        let answer = request.header(header::AUTHORIZATION, &self.authorization).call();
        self.read(answer).map(|Games { games }| games)
    }

    /// `path` is below `/v1/admin`. It waits while the server is busy with another's.
    pub fn release(&self, path: &str, body: &Value) -> Result<Release> {
        let (url, body) = (format!("{}/v1/admin/{path}", self.url), body.to_string());
        let send = || {
            let request = self.agent.post(&url).header(header::AUTHORIZATION, &self.authorization);
            // A refusal then comes before the upload, and is not lost behind it.
            let request = request.header(header::EXPECT, "100-continue");
            self.read(request.content_type("application/json").send(&body))
        };
        for attempt in 0..PATIENCE {
            match send() {
                Err(error) if Refusal::is_cause_of(&error, "busy") => {
                    if attempt == 0 {
                        eprintln!("waiting: {error}");
                    }
                    thread::sleep(Duration::from_secs(1));
                }
                answer => return answer,
            }
        }
        send()
    }

    fn read<T: DeserializeOwned>(&self, answer: Result<Response<Body>, ureq::Error>) -> Result<T> {
        let unreachable = || format!("cannot reach {}", self.url);
        let (head, mut body) = answer.with_context(unreachable)?.into_parts();
        let body = body.read_to_vec().with_context(unreachable)?;
        let not_ours = |_| match head.status.as_u16() {
            413 => anyhow!("a proxy in front of {} refuses a body of this size", self.url),
            _ => anyhow!("{} answered {}, and not as a Reprise server", self.url, head.status),
        };
        if head.status.is_success() {
            return serde_json::from_slice(&body).map_err(not_ours);
        }
        Err(serde_json::from_slice::<Refusal>(&body).map_err(not_ours)?.into())
    }
}
