//! A side of the comparison that lives in another process, and stays warm between rounds.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

/// One replay of every game, as the side that did it measured it.
#[derive(Deserialize)]
pub struct Timing {
    pub cpu_seconds: f64,
    /// The part that was spent on frames, if the side can tell.
    pub stepping_seconds: Option<f64>,
    pub stats: Vec<Vec<i64>>,
}

pub struct Peer {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(command: &mut Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.with_context(|| format!("cannot start {command:?}"))?;
        let answers = BufReader::new(child.stdout.take().context("no pipe from the peer")?);
        Ok(Self { child, answers })
    }

    pub fn tell(&mut self, message: &Value) -> Result<()> {
        let pipe = self.child.stdin.as_mut().context("no pipe to the peer")?;
        Ok(pipe.write_all(format!("{message}\n").as_bytes())?)
    }

    pub fn time(&mut self) -> Result<Timing> {
        self.tell(&"time".into())?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        serde_json::from_str(&answer).with_context(|| format!("the peer answered {answer:?}"))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes the peer's input, which is its signal to exit.
        self.child.wait().ok();
    }
}
