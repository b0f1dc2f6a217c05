//! Proves that what is published works away from the checkout.

mod archives;
mod includes;

use std::{
    env::consts,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{bindings, server::Server, target_dir, tools};
pub use archives::check;

const GENERATED: &str = "crates/reprise-server/generated";
const PYTHON_EXAMPLE: &str = "sdk/python/examples/play_offline.py";

pub fn prove(sh: &Shell) -> Result<()> {
    let changes = cmd!(sh, "git status --porcelain").read()?;
    ensure!(changes.is_empty(), "only what is committed can be installed; commit:\n{changes}");
    check(sh)?;
    let scratch = sh.create_temp_dir()?;
    let folder = |name: &str| sh.create_dir(scratch.path().join(name));

    let url = format!("file://{}", sh.current_dir().display());
    let from_git = install(sh, &["--git".as_ref(), url.as_ref()], &folder("git")?)?;
    serves_its_games(sh, &from_git)?;

    let unpacked = archives::unpack(sh, &folder("crates")?)?;
    let from_crates = install(sh, &["--path".as_ref(), &unpacked], &folder("package")?)?;
    sh.remove_path(folder("crates")?)?;
    serves_its_games(sh, &from_crates)?;

    the_wheel_plays(sh, &from_crates, &folder("wheel")?)?;
    println!("Both installs serve their games, and the wheel's run is ranked");
    Ok(())
}

/// With the checkout's target folder and lock file, so that wasmtime is compiled once.
fn install(sh: &Shell, source: &[&Path], root: &Path) -> Result<PathBuf> {
    let (target, _outside) = (target_dir(sh), sh.push_dir(root));
    cmd!(sh, "cargo install {source...} reprise --locked --root {root} --target-dir {target}")
        .run()?;
    Ok(root.join("bin/reprise").with_extension(consts::EXE_EXTENSION))
}

fn serves_its_games(sh: &Shell, reprise: &Path) -> Result<()> {
    let empty = sh.create_temp_dir()?;
    let server = Server::start(reprise, empty.path(), &[])?;
    let serves = |path: &str, file: PathBuf| {
        let is_same = server.get(path)? == sh.read_binary_file(&file)?;
        ensure!(is_same, "{path} is not {}", file.display());
        Ok(())
    };
    serves("/site.js", Path::new(GENERATED).join("site/site.js"))?;
    for folder in sh.read_dir(format!("{GENERATED}/games"))? {
        let game = folder.file_name().context("a game's folder has no name")?.display();
        let version = cmd!(sh, "{reprise} game version {folder}/game.toml").env_clear().read()?;
        let path = format!("/v1/games/{game}/versions/{version}");
        serves(&format!("{path}/module"), folder.join(format!("{game}.wasm")))?;
        serves(&format!("{path}/view"), folder.join("view.js"))?;
        println!("It serves {game}");
    }
    Ok(())
}

/// In a new environment, which has nothing but the wheel.
fn the_wheel_plays(sh: &Shell, reprise: &Path, folder: &Path) -> Result<()> {
    let (wheel, ours) = (bindings::release_wheel(sh)?, tools::python(sh)?);
    sh.copy_file(PYTHON_EXAMPLE, folder)?;
    let (python, _outside) = (folder.join("venv/bin/python"), sh.push_dir(folder));
    cmd!(sh, "{ours} -m venv --without-pip venv").run()?;
    cmd!(sh, "{ours} -m pip --python {python} install --quiet --no-index {wheel}").run()?;

    let server = Server::start(reprise, folder, &[])?;
    let printed = cmd!(sh, "{python} play_offline.py").arg(&server.url).env_clear().read()?;
    ensure!(printed.ends_with("1. Alice, offline"), "the run is not ranked:\n{printed}");
    Ok(())
}
