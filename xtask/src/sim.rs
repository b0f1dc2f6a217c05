use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell, options: &[&str]) -> Result<()> {
    Ok(cmd!(sh, "cargo run --locked --profile sim --package reprise-sim -- {options...}").run()?)
}
