//! The real binary.

use std::{env, net::SocketAddr, process::Command};

use anyhow::{Context, Result, ensure};

use crate::process::Running;

/// One `reprise serve`.
pub struct Node {
    pub address: SocketAddr,
    pub process: Running,
}

impl Node {
    /// All clients have one address, so rates are not limited.
    pub fn command(database: &str) -> Result<Command> {
        let mut command = reprise()?;
        command.args(["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"]);
        command.args(["--database", database]);
        Ok(command)
    }

    pub fn start(database: &str) -> Result<Self> {
        Self::once_ready(Running::start(&mut Self::command(database)?)?)
    }

    pub fn once_ready(mut process: Running) -> Result<Self> {
        let ready = process.first_line()?;
        let (_, address) = ready.split_once("http://").context("the server did not start")?;
        Ok(Self { address: address.parse()?, process })
    }
}

/// Runs one of the operator's commands, and returns what it prints.
pub fn operate(arguments: &[&str]) -> Result<String> {
    let output = reprise()?.args(arguments).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "reprise {}: {complaint}", arguments.join(" "));
    Ok(str::from_utf8(&output.stdout)?.trim().into())
}

fn reprise() -> Result<Command> {
    Ok(Command::new(env::var_os("REPRISE_BIN").context("run this through `cargo xtask`")?))
}
