//! Builds the firmware, and runs it in QEMU with a phone and a server.

mod cable;
mod footprint;
mod rig;
mod story;
mod symbols;

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::{binary, process, target_dir, tools};
pub use footprint::footprint;
pub use story::{show, test};

const GAME: &str = "crates/reprise-server/generated/games/asteroids/game.toml";

pub fn lint(sh: &Shell, cargo_deny: &Path) -> Result<()> {
    cmd!(sh, "cargo fmt --check --manifest-path firmware/Cargo.toml").run()?;
    run_pinned(sh, cmd!(sh, "{cargo_deny} check --config ../deny.toml bans licenses sources"))?;
    cargo(sh, "clippy", &["--", "-D", "warnings"], "")
}

/// The debug binary, built with the tests' features so that nothing is built twice.
fn reprise(sh: &Shell) -> Result<PathBuf> {
    if let Some(built) = sh.var_os("REPRISE_BIN") {
        return Ok(built.into());
    }
    cmd!(sh, "cargo test --locked --workspace --test cli --no-run").run()?;
    Ok(binary(sh, "debug", "reprise"))
}

/// Returns its ELF file.
fn build_image(sh: &Shell, reprise: &Path, name: &str) -> Result<PathBuf> {
    let version = cmd!(sh, "{reprise} game version {GAME}").quiet().read()?;
    cargo(sh, "build", &["--bin", name], &version)?;
    Ok(target_dir(sh).join("firmware/thumbv7em-none-eabihf/release").join(name))
}

fn cargo(sh: &Shell, command: &str, args: &[&str], game_version: &str) -> Result<()> {
    let target = target_dir(sh).join("firmware");
    let cargo =
        cmd!(sh, "cargo {command} --locked --release --features game --target-dir {target}");
    run_pinned(sh, cargo.args(args).env("GAME_VERSION", game_version))
}

/// Anything that reads `firmware/.cargo` needs the compiler that its options are for.
fn run_pinned(sh: &Shell, command: Cmd) -> Result<()> {
    let toolchain = tools::firmware_toolchain(sh)?;
    let path = sh.var_os("PATH").unwrap_or_default();
    let path = env::join_paths([toolchain.clone()].into_iter().chain(env::split_paths(&path)))?;
    let _here = sh.push_dir("firmware");
    Ok(command
        .env("CARGO", toolchain.join("cargo"))
        .env("PATH", path)
        .env("RUSTC", toolchain.join("rustc"))
        .env("RUSTC_BOOTSTRAP", "1")
        .env_remove("RUSTFLAGS")
        .run()?)
}
