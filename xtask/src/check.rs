use std::{
    env,
    io::{self, Write},
    process::Command,
    thread,
};

use anyhow::{Context, Result, ensure};
use scratch_postgres::Postgres;
use xshell::{Shell, cmd};

use crate::{binary, bindings, c_api, firmware, packages, sim, tools};

pub fn test(sh: &Shell) -> Result<()> {
    tools::npm_packages(sh)?;
    tools::iproute2(sh)?;
    sh.set_var("CHROMIUM", tools::chromium(sh)?);
    tools::clang(sh)?;
    sh.set_var("GAME_COMPILERS", tools::wasm_toolchain(sh)?);
    sh.set_var("PROMTOOL", tools::promtool(sh)?);
    sh.set_var("NGINX_BIN", tools::nginx(sh)?);
    sh.set_var("POSTGRES_BIN", tools::postgres(sh)?);
    sh.set_var("STORM_BIN", binary(sh, "debug/examples", "storm"));
    sh.set_var("REPRISE_BIN", binary(sh, "debug", "reprise"));
    sh.set_var("ASTEROIDS_BOT_BIN", binary(sh, "debug", "asteroids-bot"));

    // With the tests' features, so that nothing is built twice.
    cmd!(sh, "cargo build --locked --workspace --all-targets").run()?;

    // The browser's tests spend half of their time waiting, so they run beside the others.
    let mut browser = Command::from(cmd!(sh, "npm test"));
    let browser = thread::spawn(move || browser.output());
    let native = test_natively(sh);
    let browser = browser.join().ok().context("the browser's tests were lost")??;
    io::stdout().write_all(&browser.stdout)?;
    io::stderr().write_all(&browser.stderr)?;
    native?;
    ensure!(browser.status.success(), "npm test failed");
    Ok(())
}

fn test_natively(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo test --locked --workspace --no-fail-fast").run()?;
    // Those have just run, on servers of their own.
    test_on_postgres(sh, &["--skip", "on_postgres"])?;
    bindings::test(sh)?;
    c_api::test(sh)?;
    firmware::test(sh)?;
    firmware::footprint(sh)?;
    sim::run(sh, &["--seconds", "60"])
}

/// The server's suite again, each test in a database of its own.
pub fn test_on_postgres(sh: &Shell, filter: &[&str]) -> Result<()> {
    let programs = tools::postgres(sh)?;
    let settings = "fsync = off\nmax_connections = 1000";
    let mut postgres = Postgres::create(&programs, &env::temp_dir(), settings)?;
    postgres.resume()?;
    let test = cmd!(sh, "cargo test --locked --workspace --test server -- {filter...}");
    let test = test.env("POSTGRES_BIN", programs).env("PROMTOOL", tools::promtool(sh)?);
    Ok(test.env("REPRISE_TEST_DATABASE", postgres.url("postgres")).run()?)
}

pub fn lint(sh: &Shell) -> Result<()> {
    tools::npm_packages(sh)?;
    let cargo_deny = tools::cargo_deny(sh)?;

    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo clippy --locked --workspace --all-targets -- -D warnings").run()?;
    // The workspace turns on its feature `replay`, which an app need not.
    cmd!(sh, "cargo clippy --locked --package reprise-client -- -D warnings").run()?;
    // Naming an example turns on the tests' features, so that Clippy's dependencies are used again.
    cmd!(sh, "cargo doc --locked --workspace --no-deps --lib --example sensor")
        .env("RUSTDOCFLAGS", "-D warnings")
        .run()?;
    // Advisories are left out: they need the network, and change while the code does not.
    cmd!(sh, "{cargo_deny} --workspace check bans licenses sources").run()?;
    packages::check(sh)?;
    bindings::lint(sh)?;
    firmware::lint(sh, &cargo_deny)?;
    Ok(cmd!(sh, "npm run lint").run()?)
}
