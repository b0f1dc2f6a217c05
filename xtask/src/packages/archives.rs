//! What `cargo package` makes of the crates that are published.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::includes;
use crate::target_dir;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// As in the workspace's `exclude`: they read the docs and the vectors.
const LEFT_OUT: &str = "tests";
const IN_EVERY_ARCHIVE: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];

/// It compiles nothing.
pub fn check(sh: &Shell) -> Result<()> {
    let mut faults = Vec::new();
    for name in published(sh)? {
        let _in_crate = sh.push_dir(Path::new("crates").join(&name));
        let listed = cmd!(sh, "cargo package --quiet --locked --list --allow-dirty").read()?;
        let packaged = BTreeSet::from_iter(listed.lines().map(Path::new));

        let tracked = cmd!(sh, "git ls-files -z").read()?;
        let wanted = tracked.split_terminator('\0').chain(IN_EVERY_ARCHIVE).map(Path::new);
        let lacking = wanted.filter(|it| !it.starts_with(LEFT_OUT) && !packaged.contains(it));
        faults.extend(lacking.map(|file| format!("{name} is packaged without {}", file.display())));

        for file in packaged.iter().filter(|file| file.extension() == Some("rs".as_ref())) {
            for path in includes::outside(file, &sh.read_file(file)?, &packaged) {
                faults.push(format!(
                    "{name}/{} includes {path}, outside its archive",
                    file.display()
                ));
            }
        }
    }
    let hint = "Cargo leaves out any folder that has a Cargo.toml of its own.";
    ensure!(faults.is_empty(), "{}\n{hint}", faults.join("\n"));
    Ok(())
}

/// Unpacks every archive into `folder`, and returns the binary's, which finds the others beside it.
pub fn unpack(sh: &Shell, folder: &Path) -> Result<PathBuf> {
    let names = published(sh)?;
    let packages = names.iter().flat_map(|name| ["--package", name]);
    cmd!(sh, "cargo package --locked --no-verify {packages...}").run()?;
    for name in &names {
        let archive = target_dir(sh).join(format!("package/{name}-{VERSION}.crate"));
        // With today's dates, since cargo takes an old file for one that it has compiled.
        cmd!(sh, "tar -xzmf {archive} -C {folder}").quiet().run()?;
    }

    let binary = folder.join(format!("reprise-{VERSION}"));
    let _in_binary = sh.push_dir(&binary);
    let (mut lock, mut manifest) = (sh.read_file("Cargo.lock")?, sh.read_file("Cargo.toml")?);
    manifest += "\n[patch.crates-io]\n";
    for name in &names {
        if let Some(patched) = without_registry(&lock, name) {
            lock = patched;
            manifest += &format!("{name} = {{ path = \"../{name}-{VERSION}\" }}\n");
        }
    }
    sh.write_file("Cargo.lock", lock)?;
    sh.write_file("Cargo.toml", manifest)?;
    // `cargo install --locked` may go on without a lock file that does not fit.
    cmd!(sh, "cargo tree --locked --depth 0").run()?;
    Ok(binary)
}

/// A packaged lock file expects our crates on the registry. `None` if it does not expect this one.
fn without_registry(lock: &str, name: &str) -> Option<String> {
    let entry = format!("name = \"{name}\"\nversion = \"{VERSION}\"\n");
    let (before, rest) = lock.split_once(&format!("{entry}source = "))?;
    let (_, after) = rest.split_once("\nchecksum = ")?.1.split_once('\n')?;
    Some(format!("{before}{entry}{after}"))
}

fn published(sh: &Shell) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for folder in sh.read_dir("crates")? {
        if !sh.read_file(folder.join("Cargo.toml"))?.lines().any(|it| it == "publish = false") {
            names.extend(folder.file_name().map(|name| name.display().to_string()));
        }
    }
    Ok(names)
}
