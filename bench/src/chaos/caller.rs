//! A client that goes to any node, and tries again as the SDKs do.

use std::{
    net::TcpStream,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde::de::DeserializeOwned;

use super::scene::{LONGEST_WAIT, Scene, pause};
use crate::{
    http::render,
    offline::wire::{self, Wire},
};

/// Shorter than some freezes, so that a request is sent again while a node still holds the first.
pub const PATIENCE: Duration = Duration::from_secs(3);
/// The SDK's own. Later tries work up to it, or a slow machine would see only repeats.
const MOST_PATIENCE: Duration = Duration::from_secs(30);
/// The mean number of requests on one connection.
const STAY: u8 = 20;

pub struct Caller<'a> {
    pub scene: &'a Scene,
    pub rng: Rng,
    only_node: Option<usize>,
    wire: Option<Wire>,
}

pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
    retry_after: Option<Duration>,
    /// The tries before this one, each of which may have taken effect.
    pub earlier_tries: u64,
}

/// Up to 1, 2, 4, 4… s, and never less than the server asks.
pub struct Backoff {
    pub tries: u64,
    began: Instant,
}

impl<'a> Caller<'a> {
    pub fn new(scene: &'a Scene, rng: Rng) -> Self {
        Self { scene, rng, only_node: None, wire: None }
    }

    pub fn of_node(scene: &'a Scene, node: usize) -> Self {
        Self { only_node: Some(node), ..Self::new(scene, Rng::with_seed(0)) }
    }

    /// The first answer that is final.
    pub fn call(&mut self, request: &[u8]) -> Result<Answer> {
        let mut backoff = Backoff::new();
        loop {
            let asked = match self.try_once(request, backoff.patience()) {
                Ok(answer) if answer.status == 503 => {
                    self.note_refusal(&answer);
                    answer.retry_after
                }
                Ok(Answer { status: 408, .. }) | Err(_) => None,
                Ok(answer) => return Ok(Answer { earlier_tries: backoff.tries, ..answer }),
            };
            self.wire = None;
            backoff.wait(self.scene, &mut self.rng, asked).with_context(|| first_line(request))?;
        }
    }

    /// `None`, and a wrong answer, if the status is none of these.
    pub fn expect(&mut self, request: &[u8], statuses: &[u16]) -> Result<Option<Answer>> {
        let answer = self.call(request)?;
        if statuses.contains(&answer.status) {
            return Ok(Some(answer));
        }
        self.scene.note_wrong_answer(&format!("{}: {}", first_line(request), answer.text()));
        Ok(None)
    }

    pub fn get<T: DeserializeOwned>(&mut self, path: &str, token: &str) -> Result<T> {
        let answer = self.call(&render(&format!("GET {path}"), token, ""))?;
        ensure!(answer.status == 200, "{path}: {}", answer.text());
        answer.parse()
    }

    pub fn try_once(&mut self, request: &[u8], patience: Duration) -> Result<Answer> {
        let kept = self.wire.take().filter(|_| self.only_node.is_some() || self.rng.u8(..STAY) > 0);
        let mut wire = match kept {
            Some(wire) => wire,
            None => Wire::new(self.connect(patience)?)?,
        };
        let answer = Answer::read(&wire.exchange(request)?)?;
        self.wire = Some(wire);
        Ok(answer)
    }

    pub fn connect(&mut self, patience: Duration) -> Result<TcpStream> {
        let nodes = self.only_node.map_or(0..self.scene.nodes(), |node| node..node + 1);
        let up: Vec<_> = nodes.filter_map(|node| self.scene.address(node)).collect();
        let stream = TcpStream::connect(self.rng.choice(up).context("no node is up")?)?;
        stream.set_read_timeout(Some(patience))?;
        stream.set_write_timeout(Some(patience))?;
        Ok(stream)
    }

    fn note_refusal(&self, answer: &Answer) {
        if answer.retry_after.is_none() {
            self.scene.note_wrong_answer(&format!("no Retry-After: {}", answer.text()));
        }
        self.scene.store_failures.add(answer.text().contains("\"unavailable\"").into());
    }
}

impl Answer {
    fn read(message: &[u8]) -> Result<Self> {
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut head = httparse::Response::new(&mut headers);
        head.parse(message)?;
        let wait = head.headers.iter().find(|header| header.name == "retry-after");
        let seconds = wait.and_then(|header| str::from_utf8(header.value).ok()?.parse().ok());
        Ok(Self {
            status: head.code.context("no status")?,
            body: wire::body(message).context("no body")?.into(),
            retry_after: seconds.map(Duration::from_secs),
            earlier_tries: 0,
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).with_context(|| self.text())
    }

    pub fn text(&self) -> String {
        format!("{} {}", self.status, String::from_utf8_lossy(&self.body))
    }
}

impl Backoff {
    pub fn new() -> Self {
        Self { tries: 0, began: Instant::now() }
    }

    /// How long the next try waits for its answer.
    pub fn patience(&self) -> Duration {
        MOST_PATIENCE.min(PATIENCE * (1 << self.tries.min(4)))
    }

    pub fn wait(&mut self, scene: &Scene, rng: &mut Rng, asked: Option<Duration>) -> Result<()> {
        ensure!(self.began.elapsed() < LONGEST_WAIT, "no answer in {} tries", self.tries);
        let own = Duration::from_millis(rng.u64(..1_000 << self.tries.min(2)));
        self.tries += 1;
        scene.retries.add(1);
        pause(own.max(asked.unwrap_or_default()))
    }
}

fn first_line(request: &[u8]) -> String {
    String::from_utf8_lossy(request).lines().next().unwrap_or_default().into()
}
