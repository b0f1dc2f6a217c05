//! Builds what is committed so that `cargo` alone runs the product.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{target_dir, tools};

const EMBEDDED: &str = "crates/reprise-server/generated";
const API_TYPES: &str = "sdk/js/src/api/schema.ts";
/// A small stack keeps a game's memory to a few pages, which are quick to set up for each run.
const GAME_FLAGS: &str = "-C target-feature=+simd128 -C link-arg=-zstack-size=65536";
/// The linker's default of 1 MiB would be paid for by each instance in each tab.
const BROWSER_FLAGS: &str = "-C link-arg=-zstack-size=262144";

pub fn run(sh: &Shell) -> Result<()> {
    tools::npm_packages(sh)?;
    build_game(sh, "asteroids")?;
    build_browser_module(sh)?;
    Ok(cmd!(sh, "npm run build").run()?)
}

pub fn check(sh: &Shell) -> Result<()> {
    let before = generated_files(sh)?;
    run(sh)?;
    let after = generated_files(sh)?;
    let stale: Vec<_> = after.keys().filter(|&path| before.get(path) != after.get(path)).collect();
    ensure!(stale.is_empty(), "these were stale, and are now rebuilt; commit them: {stale:#?}");
    Ok(())
}

fn build_game(sh: &Shell, game: &str) -> Result<()> {
    let module = build_module(sh, game, "game", GAME_FLAGS)?;
    let folder = sh.create_dir(format!("{EMBEDDED}/games/{game}"))?;
    sh.write_file(folder.join(format!("{game}.wasm")), sh.read_binary_file(module)?)?;
    Ok(sh.copy_file(format!("games/{game}/game.toml"), folder)?)
}

/// The site serves it, and the SDK's package copies it from there.
fn build_browser_module(sh: &Shell) -> Result<()> {
    let module = build_module(sh, "reprise-browser", "browser", BROWSER_FLAGS)?;
    Ok(sh.write_file(format!("{EMBEDDED}/site/reprise.wasm"), sh.read_binary_file(module)?)?)
}

fn build_module(sh: &Shell, package: &str, profile: &str, flags: &str) -> Result<PathBuf> {
    let toolchain = tools::wasm_toolchain(sh)?;
    let (cargo, target) = (toolchain.join("cargo"), target_dir(sh).join("wasm"));
    cmd!(sh, "{cargo} rustc --locked --package {package} --lib --crate-type cdylib")
        .args(["--profile", profile, "--target", tools::WASM_TARGET, "--target-dir"])
        .arg(&target)
        .env("RUSTC", toolchain.join("rustc"))
        .env("RUSTFLAGS", flags)
        .run()?;
    let name = package.replace('-', "_");
    Ok(target.join(tools::WASM_TARGET).join(format!("{profile}/{name}.wasm")))
}

fn generated_files(sh: &Shell) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut files = BTreeMap::new();
    let mut paths = Vec::from([EMBEDDED, API_TYPES].map(|path| sh.current_dir().join(path)));
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(sh.read_dir(path)?);
        } else {
            files.insert(path.clone(), sh.read_binary_file(path)?);
        }
    }
    Ok(files)
}
