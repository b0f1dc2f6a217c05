//! Tests `reprise-c` from C. It builds no Rust, and takes the debug binaries as they are.

use std::{
    collections::BTreeSet,
    env::consts,
    net::TcpListener,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, TempDir, cmd};

use crate::{binary, server::Server, target_dir};

const INCLUDE: &str = "crates/reprise-c/include";
const EXAMPLE: &str = "sdk/c/examples/play_offline.c";
const MANUAL: &str = "docs/c-api.md";
const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];

pub fn test(sh: &Shell) -> Result<()> {
    let (scratch, header) = (sh.create_temp_dir()?, format!("{INCLUDE}/reprise.h"));
    let (built, reprise) = (target_dir(sh).join("debug"), binary(sh, "debug", "reprise"));
    compare_exports(sh, &sh.read_file(&header)?, &built)?;
    compare_manual(sh)?;
    cmd!(sh, "c++ -x c++ -fsyntax-only {STRICT...} {header}").run()?;

    let no_server = no_server()?;
    run_example(sh, &compile(sh, EXAMPLE, &built, &scratch)?, &reprise, &no_server)?;

    let (tests, checkout) = (compile(sh, "sdk/c/tests/api.c", &built, &scratch)?, sh.current_dir());
    let games = ["sdk/c/tests/game.toml", "vectors/walker-traps.toml"].map(|it| checkout.join(it));
    let server = Server::start(&reprise, scratch.path(), &games)?;
    let (url, _in_scratch) = (&server.url, sh.push_dir(scratch.path()));
    Ok(cmd!(sh, "{tests} {checkout} {url} {no_server}").env_clear().run()?)
}

/// The library's build checks the types of what the header declares, and this that there is no more.
fn compare_exports(sh: &Shell, header: &str, built: &Path) -> Result<()> {
    let library = built.join(format!("{}reprise_c{}", consts::DLL_PREFIX, consts::DLL_SUFFIX));
    let symbols = cmd!(sh, "nm -g {library}").read()?;
    let functions = symbols.lines().filter_map(|line| Some(line.split_once(" T ")?.1));
    let exported = BTreeSet::from_iter(functions.map(|name| name.trim_start_matches('_')));
    let called = header.split('(').filter_map(|before| before.rsplit([' ', '*']).next());
    let declared = BTreeSet::from_iter(called.filter(|name| name.starts_with("reprise_")));
    let odd = Vec::from_iter(exported.symmetric_difference(&declared));
    ensure!(odd.is_empty(), "only one of the header and the library has {odd:?}");
    Ok(())
}

fn compare_manual(sh: &Shell) -> Result<()> {
    let manual = sh.read_file(MANUAL)?;
    let block = manual.split_once("```c\n").and_then(|(_, rest)| rest.split_once("```"));
    let (excerpt, _) = block.with_context(|| format!("{MANUAL} has no C"))?;
    ensure!(sh.read_file(EXAMPLE)?.contains(excerpt), "the C in {MANUAL} is not in {EXAMPLE}");
    Ok(())
}

fn compile(sh: &Shell, source: &str, built: &Path, scratch: &TempDir) -> Result<PathBuf> {
    let program = scratch.path().join(Path::new(source).file_stem().context("it has no name")?);
    cmd!(sh, "cc -std=c99 -pthread {STRICT...} -I {INCLUDE} {source} -o {program}")
        .args(["-L".as_ref(), built.as_os_str(), "-lreprise_c".as_ref(), "-lm".as_ref()])
        .args(["-Xlinker".as_ref(), "-rpath".as_ref(), "-Xlinker".as_ref(), built.as_os_str()])
        .run()?;
    Ok(program)
}

/// The server is down while the run is played, and comes back on the same database.
fn run_example(sh: &Shell, example: &Path, reprise: &Path, no_server: &str) -> Result<()> {
    let folder = sh.create_temp_dir()?;
    let launch = |url: &str, step: &str| {
        let store = folder.path().join("player");
        let printed = cmd!(sh, "{example} {store} {url} {step}").env_clear().read()?;
        println!("{printed}");
        anyhow::Ok(printed)
    };
    let serve = || Server::start(reprise, folder.path(), &[]);

    launch(&serve()?.url, "prepare")?;
    let played = launch(no_server, "play")?;
    let (picture, score) = played.split_once("Scored ").context("there is no score")?;
    ensure!(picture.contains('A') && picture.contains('O'), "the ship or the rocks are not drawn");
    let synced = launch(&serve()?.url, "sync")?;
    ensure!(synced == format!("Ranked 1\n1. Alice, {score}, offline"), "the run is not ranked");
    Ok(())
}

/// The URL of a port that hangs up on every caller.
fn no_server() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || listener.incoming().for_each(drop));
    Ok(url)
}
