use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{binary, tools};

pub fn run(sh: &Shell, name: &str) -> Result<()> {
    if name == "replay" {
        tools::npm_packages(sh)?;
        cmd!(sh, "cargo build --locked --profile game --package asteroids-bot").run()?;
        sh.set_var("ASTEROIDS_BOT_BIN", binary(sh, "game", "asteroids-bot"));
    }
    if name == "boards" {
        sh.set_var("REDIS_SERVER", tools::redis(sh)?);
    }
    if name == "cluster" {
        sh.set_var("POSTGRES_BIN", tools::postgres(sh)?);
    }
    if name == "offline" {
        tools::npm_packages(sh)?;
    }
    if name == "courier" {
        sh.set_var("MOSQUITTO", tools::mosquitto(sh)?);
    }
    in_release(sh, name, &[])
}

pub fn chaos(sh: &Shell, options: &[&str]) -> Result<()> {
    sh.set_var("POSTGRES_BIN", tools::postgres(sh)?);
    in_release(sh, "chaos", options)
}

fn in_release(sh: &Shell, name: &str, options: &[&str]) -> Result<()> {
    cmd!(sh, "cargo build --locked --release --package reprise --package reprise-bench").run()?;
    sh.set_var("REPRISE_BIN", binary(sh, "release", "reprise"));
    let bench = binary(sh, "release", "reprise-bench");
    Ok(cmd!(sh, "{bench} {name} {options...}").run()?)
}
