//! Builds what is committed so that `cargo` alone runs the product.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{target_dir, tools};

const EMBEDDED: &str = "crates/reprise-server/generated";
const API_TYPES: &str = "sdk/js/src/api/schema.ts";
/// A small stack keeps a game's memory to a few pages, which are quick to set up for each run.
const GAME_FLAGS: &str = "-C target-feature=+simd128 -C link-arg=-zstack-size=65536";
const C_FLAGS: &str = "--target=wasm32 -std=c17 -O2 -flto -mbulk-memory -mnontrapping-fptoint \
                       -ffreestanding -Wall -Wextra -Werror";
const ASC_FLAGS: &str = "-O3 --runtime stub --use abort=";
/// The linker's default of 1 MiB would be paid for by each instance in each tab.
const BROWSER_FLAGS: &str = "-C link-arg=-zstack-size=262144";

pub fn run(sh: &Shell) -> Result<()> {
    tools::npm_packages(sh)?;
    bundle(sh, "asteroids", &build_module(sh, "asteroids", "game", GAME_FLAGS)?)?;
    bundle(sh, "cascade", &build_cascade(sh)?)?;
    bundle(sh, "drift", &build_drift(sh)?)?;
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

fn build_cascade(sh: &Shell) -> Result<PathBuf> {
    let module = target_dir(sh).join("wasm/cascade.wasm");
    cmd!(sh, "node node_modules/assemblyscript/bin/asc.js games/cascade/src/game.ts")
        .args(ASC_FLAGS.split(' '))
        .arg("--outFile")
        .arg(&module)
        .run()?;
    Ok(module)
}

/// Linked in a step of its own, because clang would also run any `wasm-opt` that it found.
fn build_drift(sh: &Shell) -> Result<PathBuf> {
    let (llvm, folder) =
        (tools::pinned_llvm(sh)?, sh.create_dir(target_dir(sh).join("wasm/drift"))?);
    let (clang, linker) = (llvm.join("clang-19"), llvm.join("wasm-ld"));
    let mut objects = Vec::new();
    for name in ["car", "race", "track"] {
        let (flags, object) = (C_FLAGS.split(' '), folder.join(format!("{name}.o")));
        cmd!(sh, "{clang} {flags...} -c games/drift/src/{name}.c -o {object}").run()?;
        objects.push(object);
    }
    let module = folder.join("drift.wasm");
    cmd!(sh, "{linker} --no-entry --strip-all -z stack-size=16384 {objects...} -o {module}")
        .run()?;
    Ok(module)
}

fn bundle(sh: &Shell, game: &str, module: &Path) -> Result<()> {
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
