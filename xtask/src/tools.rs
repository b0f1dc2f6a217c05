//! Finds each tool, or installs it. What is installed goes to a cache outside the checkout.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Pinned, because the committed modules must come out byte for byte.
const WASM_RUST: &str = "1.96.0";
const LLVM: &str = "19.1.7";
const CARGO_DENY: &str = "0.19.0";
const KOTLIN: [&str; 2] = ["kotlin=2.3", "ktlint=1.8"];
const OLDEST_NODE: (u32, u32) = (20, 19);

/// The folder that holds the `cargo` and `rustc` that build games.
pub fn wasm_toolchain(sh: &Shell) -> Result<PathBuf> {
    let rustup =
        cmd!(sh, "rustup toolchain install {WASM_RUST} --profile minimal --no-self-update");
    if !cache(sh)?.join("rust-wasm").exists()
        && rustup.args(["--target", WASM_TARGET]).run().is_ok()
    {
        let rustc = PathBuf::from(cmd!(sh, "rustup which --toolchain {WASM_RUST} rustc").read()?);
        return Ok(rustc.with_file_name(""));
    }
    let packages = [format!("rust={WASM_RUST}"), format!("rust-std-{WASM_TARGET}={WASM_RUST}")];
    conda(sh, "rust-wasm", &packages)
        .with_context(|| format!("install Rust {WASM_RUST} with the {WASM_TARGET} target"))
}

/// The folder that holds the `clang-19` and `wasm-ld` that build the bundled game in C. They are
/// pinned as Rust is.
pub fn pinned_llvm(sh: &Shell) -> Result<PathBuf> {
    conda(sh, "clang", &[format!("clang-19={LLVM}"), format!("lld={LLVM}")])
        .with_context(|| format!("install micromamba, for clang and lld {LLVM}"))
}

/// The system's `clang` and `wasm-ld`, as a game's maker has them.
pub fn clang(sh: &Shell) -> Result<()> {
    for (package, program) in [("clang", "clang"), ("lld", "wasm-ld")] {
        find_or_apt(sh, package, || on_path(sh, program))
            .with_context(|| format!("install {package}, and put {program} on the PATH"))?;
    }
    Ok(())
}

/// The folder that holds the `cargo` and `rustc` that build the firmware, with `core` from its source.
/// They are pinned too, since that takes unstable options.
pub fn firmware_toolchain(sh: &Shell) -> Result<PathBuf> {
    let rustup =
        cmd!(sh, "rustup toolchain install {WASM_RUST} --profile minimal --no-self-update");
    if !cache(sh)?.join("rust-firmware").exists()
        && rustup.args(["--component", "rust-src,clippy"]).run().is_ok()
    {
        let rustc = PathBuf::from(cmd!(sh, "rustup which --toolchain {WASM_RUST} rustc").read()?);
        return Ok(rustc.with_file_name(""));
    }
    conda(sh, "rust-firmware", &[format!("rust={WASM_RUST}"), format!("rust-src={WASM_RUST}")])
        .with_context(|| format!("install Rust {WASM_RUST} with rust-src and Clippy"))
}

/// Unpacked with the libraries that it lacks, since installing it may remove another QEMU's tools.
pub fn qemu(sh: &Shell) -> Result<PathBuf> {
    const NAME: &str = "qemu-system-arm";
    const LAUNCHER: &str = r#"#!/bin/sh
here=$(dirname "$0") libraries=lib/$(uname -m)-linux-gnu
LD_LIBRARY_PATH="$here/usr/$libraries:$here/$libraries" exec "$here/usr/bin/qemu-system-arm" "$@"
"#;
    let folder = cache(sh)?.join("qemu");
    let launcher = on_path(sh, NAME).unwrap_or(folder.join(NAME));
    if !launcher.exists() {
        let plan = || cmd!(sh, "apt-get --simulate install --no-install-recommends {NAME}").read();
        // A new machine may have no lists of packages yet.
        let plan = plan().or_else(|_| apt(sh, &[]).and_then(|()| Ok(plan()?)));
        let plan = plan.context("install QEMU, and put qemu-system-arm on the PATH")?;
        let packages =
            plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
        let _here = sh.push_dir(sh.create_dir(&folder)?);
        cmd!(sh, "apt-get download {packages...}").run()?;
        for file in sh.read_dir(".")?.iter().filter(|it| it.extension() == Some("deb".as_ref())) {
            cmd!(sh, "dpkg --extract {file} .").quiet().run()?;
            sh.remove_path(file)?;
        }
        sh.write_file("launcher", LAUNCHER)?;
        cmd!(sh, "install --mode 755 launcher {launcher}").quiet().run()?;
    }
    Ok(launcher)
}

pub fn cargo_deny(sh: &Shell) -> Result<PathBuf> {
    if let Some(found) = on_path(sh, "cargo-deny") {
        return Ok(found);
    }
    if let Ok(bin) = conda(sh, "cargo-deny", &[format!("cargo-deny={CARGO_DENY}")]) {
        return Ok(bin.join("cargo-deny"));
    }
    let root = cache(sh)?.join("cargo-deny");
    cmd!(sh, "cargo install cargo-deny@{CARGO_DENY} --root {root}").run()?;
    Ok(root.join("bin/cargo-deny"))
}

/// Puts a recent enough `node` and `npm` on the path.
pub fn node(sh: &Shell) -> Result<()> {
    if has_node(sh) {
        return Ok(());
    }
    match conda(sh, "node", &["nodejs=22".into()]) {
        Ok(bin) => {
            let path = sh.var_os("PATH").unwrap_or_default();
            sh.set_var("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
        }
        Err(_) => drop(apt(sh, &["nodejs", "npm"])),
    }
    let (major, minor) = OLDEST_NODE;
    ensure!(has_node(sh), "install Node.js {major}.{minor} or later, with npm");
    Ok(())
}

pub fn npm_packages(sh: &Shell) -> Result<()> {
    node(sh)?;
    Ok(cmd!(sh, "npm install --no-save --no-audit --no-fund").run()?)
}

pub fn chromium(sh: &Shell) -> Result<PathBuf> {
    let find = || {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let chosen = sh.var_os("CHROMIUM").map(PathBuf::from);
        chosen.or_else(|| names.into_iter().find_map(|name| on_path(sh, name)))
    };
    find_or_apt(sh, "chromium", find)
        .context("install Chromium or Chrome, and put it on the PATH or its path in CHROMIUM")
}

pub fn mosquitto(sh: &Shell) -> Result<PathBuf> {
    let find = || {
        on_path(sh, "mosquitto")
            .or(Some("/usr/sbin/mosquitto".into()).filter(|path: &PathBuf| path.exists()))
    };
    find_or_apt(sh, "mosquitto", find).context("install Mosquitto, and put it on the PATH")
}

/// From conda-forge, since Debian's package would also start a server.
pub fn redis(sh: &Shell) -> Result<PathBuf> {
    if let Some(found) = on_path(sh, "redis-server") {
        return Ok(found);
    }
    let bin = conda(sh, "redis", &["redis-server".into()]);
    Ok(bin.context("install Redis, and put redis-server on the PATH")?.join("redis-server"))
}

/// The folder that holds PostgreSQL's programs, which Debian keeps off the PATH.
pub fn postgres(sh: &Shell) -> Result<PathBuf> {
    let find = || {
        let releases = sh.read_dir("/usr/lib/postgresql").unwrap_or_default();
        let debian = releases.into_iter().rev().map(|release| release.join("bin/initdb"));
        on_path(sh, "initdb").into_iter().chain(debian).find(|initdb| initdb.is_file())
    };
    let initdb = find_or_apt(sh, "postgresql", find);
    // The PATH may have links to only some of the programs.
    let initdb =
        initdb.context("install PostgreSQL, and put initdb on the PATH")?.canonicalize()?;
    Ok(initdb.with_file_name(""))
}

/// A Python of our own, with the tools that build, lint and test the wheel.
pub fn python(sh: &Shell) -> Result<PathBuf> {
    python_with(sh, "python", "sdk/python/tools.txt")
}

/// A Python of our own under this name, with the packages that a file lists.
pub fn python_with(sh: &Shell, name: &str, requirements: &str) -> Result<PathBuf> {
    let home = cache(sh)?.join(name);
    let python = home.join("bin/python");
    if !home.join("bin/pip").exists() && cmd!(sh, "python3 -m venv {home}").run().is_err() {
        sh.remove_path(&home)?;
        conda(sh, name, &["python=3.11".into(), "pip".into()])
            .context("install Python 3.10 or later, with its venv module")?;
    }
    let pip = "-m pip install --quiet --disable-pip-version-check".split(' ');
    cmd!(sh, "{python} {pip...} --requirement {requirements}").run()?;
    Ok(python)
}

/// Kotlin's compiler and linter with a JVM, and JNA, through which it calls Rust.
pub struct Kotlin {
    prefix: PathBuf,
    pub jna: PathBuf,
}

pub fn kotlin(sh: &Shell) -> Result<Kotlin> {
    conda(sh, "kotlin", &KOTLIN.map(String::from)).context("install micromamba, for Kotlin")?;
    let find = || {
        let debians = Some("/usr/share/java/jna.jar".into()).filter(|path: &PathBuf| path.exists());
        sh.var_os("JNA_JAR").map(PathBuf::from).or(debians)
    };
    let jna = find_or_apt(sh, "libjna-java", find)
        .context("put the path of JNA's jar, 5.12 or later, in JNA_JAR")?;
    Ok(Kotlin { prefix: cache(sh)?.join("kotlin"), jna })
}

impl Kotlin {
    pub fn tool<'a>(&self, sh: &'a Shell, name: &str) -> Cmd<'a> {
        let tool = self.prefix.join("bin").join(name);
        // These runs are over before the JVM's better compiler has paid for itself.
        cmd!(sh, "{tool}")
            .env("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xmx1g --enable-native-access=ALL-UNNAMED")
            .env("JAVA_HOME", self.prefix.join("lib/jvm"))
            .env("CONDA_PREFIX", &self.prefix)
    }

    pub fn assertions(&self) -> PathBuf {
        self.prefix.join("libexec/kotlin/lib/kotlin-test.jar")
    }
}

/// The tests of nearby devices build networks with `ip`, and look for it in the system's folders.
pub fn iproute2(sh: &Shell) -> Result<()> {
    let places = ["/usr/sbin/ip", "/usr/bin/ip", "/sbin/ip", "/bin/ip"].map(PathBuf::from);
    let find = || places.iter().find(|place| place.exists()).cloned();
    if cfg!(target_os = "linux") {
        find_or_apt(sh, "iproute2", find).context("install iproute2")?;
    }
    Ok(())
}

pub fn promtool(sh: &Shell) -> Result<PathBuf> {
    // It has a package of its own from Debian 13.
    find_or_unpack(sh, "prometheus", "usr/bin/promtool", &["promtool", "prometheus"])
}

/// And `curl`, which is its client in the tests.
pub fn nginx(sh: &Shell) -> Result<PathBuf> {
    find_or_apt(sh, "curl", || on_path(sh, "curl")).context("install curl")?;
    find_or_unpack(sh, "nginx", "usr/sbin/nginx", &["nginx"])
}

/// Unpacked rather than installed, since Debian's package would also start a server.
fn find_or_unpack(sh: &Shell, name: &str, path: &str, packages: &[&str]) -> Result<PathBuf> {
    let (folder, program) = (cache(sh)?.join(name), path.rsplit('/').next().unwrap_or(path));
    let tool = on_path(sh, program).unwrap_or(folder.join(path));
    if !tool.exists() {
        // A new machine's lists of packages may be missing or stale. Only root can mend that.
        let _ = apt(sh, &[]);
    }
    for package in packages {
        let _here = sh.push_dir(sh.create_dir(&folder)?);
        if !tool.exists() && cmd!(sh, "apt-get download {package}").ignore_stderr().run().is_ok() {
            let files = sh.read_dir(".")?;
            for file in files.iter().filter(|file| file.extension() == Some("deb".as_ref())) {
                cmd!(sh, "dpkg --extract {file} .").run()?;
                sh.remove_path(file)?;
            }
        }
    }
    ensure!(tool.exists(), "put {program} on the PATH, or run `apt-get update`");
    Ok(tool)
}

fn has_node(sh: &Shell) -> bool {
    let version = cmd!(sh, "node --version").quiet().read().unwrap_or_default();
    let mut parts = version.trim_start_matches('v').split('.').map_while(|part| part.parse().ok());
    parts.next().zip(parts.next()) >= Some(OLDEST_NODE) && on_path(sh, "npm").is_some()
}

fn on_path(sh: &Shell, program: &str) -> Option<PathBuf> {
    let path = sh.var_os("PATH")?;
    env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}

/// Installs conda-forge's packages, unless that was done before, and returns their `bin` folder.
fn conda(sh: &Shell, name: &str, packages: &[String]) -> Result<PathBuf> {
    let prefix = cache(sh)?.join(name);
    // Written last, so that an interrupted install is done again, as one of other versions is.
    let (receipt, wanted) = (prefix.join("installed"), packages.join(" "));
    if sh.read_file(&receipt).ok().as_ref() != Some(&wanted) {
        sh.remove_path(&prefix)?;
        cmd!(sh, "micromamba create --yes --quiet --prefix {prefix} -c conda-forge {packages...}")
            .run()?;
        sh.write_file(receipt, wanted)?;
    }
    Ok(prefix.join("bin"))
}

fn find_or_apt(sh: &Shell, package: &str, find: impl Fn() -> Option<PathBuf>) -> Option<PathBuf> {
    find().or_else(|| apt(sh, &[package]).ok().and_then(|()| find()))
}

fn apt(sh: &Shell, packages: &[&str]) -> Result<()> {
    let as_root = if cmd!(sh, "id -u").quiet().read()? == "0" { "env" } else { "sudo" };
    cmd!(sh, "{as_root} apt-get update").run()?;
    Ok(cmd!(sh, "{as_root} apt-get install --yes --no-install-recommends {packages...}").run()?)
}

fn cache(sh: &Shell) -> Result<PathBuf> {
    let home = || env::home_dir().map(|home| home.join(".cache"));
    let cache = sh.var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(home);
    Ok(cache.context("set XDG_CACHE_HOME to a folder for tools")?.join("reprise"))
}
