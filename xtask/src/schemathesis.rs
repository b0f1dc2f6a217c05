//! Tries a server on loopback against its own OpenAPI document, on each database.

use std::process::Command;

use anyhow::{Context, Result};
use scratch_postgres::Postgres;
use xshell::{Shell, cmd};

use crate::{
    binary,
    process::{Log, Process},
    tools,
};

pub fn run(sh: &Shell, options: &[&str]) -> Result<()> {
    let seed: u64 = options.first().unwrap_or(&"1").parse().context("SEED is a number")?;
    let python = tools::python_with(sh, "schemathesis", "fuzz/api/tools.txt")?;
    // Naming a test gives the tests' features, so that nothing is built twice.
    cmd!(sh, "cargo build --locked --workspace --bin reprise --test cli").run()?;
    let reprise = binary(sh, "debug", "reprise");
    let [game, script] =
        ["vectors/walker.toml", "fuzz/api/run.py"].map(|it| sh.current_dir().join(it));

    let folder = sh.create_temp_dir()?;
    let mut postgres =
        Postgres::create(&tools::postgres(sh)?, &std::env::temp_dir(), "fsync = off")?;
    postgres.resume()?;
    let _here = sh.push_dir(folder.path());
    for database in [postgres.create_database("reprise")?, "reprise.db".into()] {
        let (mut serve, log) = (Command::new(&reprise), Log::default());
        serve.current_dir(folder.path()).env_clear().env("RUST_LOG", "error");
        serve.args(["serve", "--listen=127.0.0.1:0", "--no-rate-limits", "--database", &database]);
        serve.arg("--game").arg(&game);
        let server = Process::start(serve, &log)?;
        server.wait_until("the server to start", || log.has("The token"))?;
        let printed = |start| last_word(&log.after(start).concat());
        cmd!(sh, "{reprise} telemetry add app --database {database}").ignore_stdout().run()?;

        let (url, seed) = (printed("Reprise is ready"), seed.to_string());
        cmd!(sh, "{python} {script} {url} {seed}")
            .env("OPERATOR_TOKEN", printed("The token"))
            .env("NO_PROXY", "127.0.0.1")
            .run()
            .with_context(|| format!("there are findings on {database}"))?;
    }
    Ok(())
}

fn last_word(text: &str) -> String {
    text.split_whitespace().next_back().unwrap_or_default().into()
}
