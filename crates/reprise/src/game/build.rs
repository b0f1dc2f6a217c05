//! Runs the command in a manifest's `build`.

use std::{
    env,
    ffi::OsString,
    io,
    path::{self, Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use reprise_replay::Package;

use super::{operator::TOKEN_VARIABLE, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// The game's folder, or its game.toml
    #[arg(default_value = ".")]
    game: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let manifest = manifest_path(&args.game);
    ensure!(
        build(&manifest)?,
        "{} has no build command; add one, like build = [\"make\"]",
        manifest.display()
    );
    let package = Package::load(&manifest).context("the build ran, but the game is not whole")?;
    let (name, bytes) = (&package.manifest.name, package.module.len());
    println!("built {name}: {bytes} bytes, version {}", package.version());
    Ok(())
}

/// The manifest of a game that was named by its folder or by its manifest.
pub fn manifest_path(game: &Path) -> PathBuf {
    if game.is_dir() { game.join("game.toml") } else { game.to_owned() }
}

/// Runs the manifest's build command, and says whether it has one. All that the command prints
/// goes to standard error, which leaves standard output to the caller's own report.
pub fn build(manifest: &Path) -> Result<bool> {
    build_with(manifest, |command| command.stdout(io::stderr()).status())
}

/// Like [`build`], for a caller that runs the command its own way.
pub fn build_with(
    manifest: &Path,
    run: impl FnOnce(&mut Command) -> io::Result<ExitStatus>,
) -> Result<bool> {
    let Some(words) = Package::build_command(manifest)? else { return Ok(false) };
    let Some((program, arguments)) = words.split_first().filter(|(it, _)| !it.is_empty()) else {
        bail!("{}: build must start with a program, like build = [\"make\"]", manifest.display());
    };
    let folder = path::absolute(manifest)?.with_file_name("");
    let search_path = search_path(&folder)?;
    let command = |program: &str| {
        // Platforms differ on which folder a relative program is found from.
        let is_path = program.contains(path::is_separator);
        let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
        command.current_dir(&folder).env("PATH", &search_path).stdin(Stdio::null());
        // A build runs its dependencies' scripts, and may print its environment to a log.
        command.env_remove(TOKEN_VARIABLE);
        command
    };

    match run(command(program).args(arguments)) {
        Ok(status) if status.success() => Ok(true),
        Ok(status) => Err(match toolchain::missing_part(program, arguments, command) {
            Some(advice) => anyhow!("the build failed: {advice}"),
            None => anyhow!("the build failed: {program} ended with {status}"),
        }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("the build needs {program}, which was not found; {}", toolchain::source(program))
        }
        Err(error) => Err(error).with_context(|| format!("the build cannot start {program}")),
    }
}

/// As in an npm script, so that a compiler in the game's `package.json` is found by its name.
fn search_path(folder: &Path) -> Result<OsString> {
    let inherited = env::var_os("PATH");
    let packages = folder.ancestors().map(|it| it.join("node_modules/.bin"));
    let all = packages.filter(|it| it.is_dir()).chain(inherited.iter().flat_map(env::split_paths));
    env::join_paths(all).with_context(|| format!("{} cannot go on the PATH", folder.display()))
}
