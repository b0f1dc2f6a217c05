//! Project chores. Each installs what it needs, so that one command works on a new machine.

mod bench;
mod bindings;
mod c_api;
mod check;
mod firmware;
mod fuzz;
mod generate;
mod packages;
mod process;
mod schemathesis;
mod server;
mod sim;
mod tools;

use std::{env, path::PathBuf};

use anyhow::{Context, Result, bail};
use xshell::Shell;

const USAGE: &str = "\
cargo xtask test                run every test: Rust, the SDKs, and the site in Chromium
cargo xtask lint                rustfmt, clippy, rustdoc, cargo-deny, Biome, tsc, Ruff and ktlint
cargo xtask generate [--check]  rebuild the files that the binary embeds, or fail if they are stale
cargo xtask bindings [LANGUAGE] package the client for python, kotlin, swift or all three
cargo xtask test-bindings       test Python and Kotlin on the debug build as it stands
cargo xtask test-postgres [F]   run the server's tests, or those that match F, on PostgreSQL
cargo xtask test-c              test the C API and its example on the debug build as it stands
cargo xtask packages            install from git, from the crates' archives and from the wheel, and try each
cargo xtask packages --check    only check that each crate's archive has all that it includes
cargo xtask leaf                boot the handheld in QEMU, with a phone and a server, until it is ranked
cargo xtask test-firmware       the same through cuts of its power and its link, and check the board
cargo xtask footprint           measure the leaf's flash and RAM, in QEMU
cargo xtask fuzz [SECS [NAME]]  fuzz each parser, the courier and the node, for 20 s unless told
cargo xtask schemathesis [SEED] try the API against its OpenAPI document, on SQLite and PostgreSQL
cargo xtask bench NAME          run a benchmark
cargo xtask chaos               put real servers through faults under load; see --help for more
cargo xtask sim --seeds N       run the courier through seeded faults; see --help for more";

fn main() -> Result<()> {
    let sh = Shell::new()?;
    let xtask = env::var("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    sh.change_dir(PathBuf::from(xtask).parent().context("xtask is inside the workspace")?);

    let args: Vec<_> = env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => check::test(&sh),
        ["lint"] => check::lint(&sh),
        ["generate"] => generate::run(&sh),
        ["generate", "--check"] => generate::check(&sh),
        ["bindings"] => bindings::build(&sh, None),
        ["bindings", only @ ("python" | "kotlin" | "swift")] => bindings::build(&sh, Some(only)),
        ["test-bindings"] => bindings::test(&sh),
        ["test-postgres", ref filter @ ..] => check::test_on_postgres(&sh, filter),
        ["test-c"] => c_api::test(&sh),
        ["packages"] => packages::prove(&sh),
        ["packages", "--check"] => packages::check(&sh),
        ["leaf"] => firmware::show(&sh),
        ["test-firmware"] => firmware::test(&sh),
        ["footprint"] => firmware::footprint(&sh),
        ["fuzz", ref options @ ..] => fuzz::run(&sh, options),
        ["schemathesis", ref options @ ..] => schemathesis::run(&sh, options),
        ["bench", name] => bench::run(&sh, name),
        ["chaos", ref options @ ..] => bench::chaos(&sh, options),
        ["sim", ref options @ ..] => sim::run(&sh, options),
        _ => bail!("usage:\n{USAGE}"),
    }
}

fn target_dir(sh: &Shell) -> PathBuf {
    sh.current_dir().join(sh.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn binary(sh: &Shell, profile: &str, name: &str) -> PathBuf {
    target_dir(sh).join(profile).join(name).with_extension(env::consts::EXE_EXTENSION)
}
