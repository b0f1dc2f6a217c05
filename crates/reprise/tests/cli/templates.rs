//! `reprise game new` and `reprise game build`, with real compilers.

use std::{
    env, fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use base64::prelude::*;
use reprise_replay::Package;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::util::{assert_fails_saying, reprise, reprise_with_compilers};

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn new_game(parent: &TempDir, folder: &str, language: &str) -> PathBuf {
    succeeds(&mut reprise(parent.path(), &["game", "new", folder, "--lang", language]));
    parent.path().join(folder)
}

/// What `reprise verify` makes of 200 frames to the right and 100 to the left.
fn verdict(game: &Path) -> Value {
    let tape = [[0b1010_1010; 50].as_slice(), &[0b0101_0101; 25]].concat();
    let run = json!({ "seed": "1", "frames": 300, "tape": BASE64_STANDARD.encode(tape) });
    fs::write(game.join("run.json"), run.to_string()).unwrap();
    let printed = succeeds(&mut reprise(game, &["verify", "game.toml", "run.json", "--json"]));
    serde_json::from_str(&printed).unwrap()
}

#[track_caller]
fn makes_builds_and_verifies(language: &str) {
    let parent = TempDir::new().unwrap();
    let game = new_game(&parent, "Étoile \"du\" Soir", language);
    let mut build = reprise_with_compilers(parent.path(), &["game", "build"]);
    let printed = succeeds(build.arg(game.file_name().unwrap()));

    let package = Package::load(game.join("game.toml")).unwrap();
    assert_eq!(package.manifest.name, "etoile-du-soir");
    assert_eq!(package.manifest.title, "Étoile \"du\" Soir");
    assert!(package.view.is_some() && printed.contains(&package.version()), "{printed}");
    // The templates are one game, so they agree: a star is caught, and the next is missed.
    let stats = json!({ "score": 10, "lives": 2 });
    assert_eq!(verdict(&game), json!({ "frames": 300, "finished": false, "stats": stats }));
}

#[test]
fn a_new_game_in_rust_builds_and_verifies() {
    makes_builds_and_verifies("rust");
}

#[test]
fn a_new_game_in_c_builds_and_verifies() {
    makes_builds_and_verifies("c");
}

#[test]
fn a_new_game_in_assemblyscript_builds_and_verifies() {
    makes_builds_and_verifies("assemblyscript");
}

/// What a check finds once `line` follows `after` in a new game's `source`.
fn finding_with(language: &str, source: &str, after: &str, line: &str) -> String {
    let parent = TempDir::new().unwrap();
    let game = new_game(&parent, "faulty", language);
    let text = fs::read_to_string(game.join(source)).unwrap();
    assert!(text.contains(after), "{text}");
    fs::write(game.join(source), text.replacen(after, &format!("{after}\n{line}"), 1)).unwrap();
    let check = ["game", "check", "--tapes", "8", "--frames", "60"];
    let output = reprise_with_compilers(&game, &check).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn faults_in_assemblyscript_are_told_in_its_own_words() {
    let faults = r#"
        if (input == 0) score += i64(Math.random() * 9);
        if (input == 1) score += Date.now();
        if (input == 2) score += stars[9].x;
        if (input == 3) failed(0, 0, 0, 0);"#;
    // The template's build turns the compiler's own calls of this import into traps.
    let import = r#"@external("env", "abort")
        declare function failed(message: usize, file: usize, line: u32, column: u32): void;"#;
    let step = "export function reprise_step(input: u64): bool {";
    let body = format!(
        "{faults}\nreturn played(input);\n}}\n{import}\nfunction played(input: u64): bool {{"
    );
    let report = finding_with("assemblyscript", "game.ts", step, &body);
    for words in [
        "seeds Math.random",
        "no clock for Date.now",
        "AssemblyScript calls it on an index out of range",
        "an index out of range, a panic or a failed assertion",
        "game/reprise_step",
    ] {
        assert!(report.contains(words), "{words}: {report}");
    }
}

#[test]
fn a_panic_in_rust_is_placed_in_the_games_own_code() {
    let step = "pub fn step(&mut self, input: u64) -> bool {";
    let report = finding_with("rust", "src/game.rs", step, "self.score += [1, 2][input as usize];");
    let place = "while stepping, in core::panicking::panic_bounds_check, called by";
    assert!(report.contains(place) && report.contains("reprise_step"), "{report}");
}

#[test]
fn the_template_asks_for_the_assemblyscript_that_it_is_tested_with() {
    let wanted = |text| {
        serde_json::from_str::<Value>(text).unwrap()["devDependencies"]["assemblyscript"].take()
    };
    let template = wanted(include_str!("../../templates/assemblyscript/package.json"));
    assert!(template.is_string());
    assert_eq!(template, wanted(include_str!("../../../../package.json")));
}

#[test]
fn a_new_game_overwrites_nothing() {
    let folder = TempDir::new().unwrap();
    let mut new = reprise(folder.path(), &["game", "new", ".", "--lang", "c"]);
    fs::write(folder.path().join(".gitignore"), "mine").unwrap();
    fs::write(folder.path().join("view.js"), "mine").unwrap();
    assert_fails_saying(&mut new, "view.js exists already");
    assert!(!folder.path().join("game.toml").exists());

    fs::remove_file(folder.path().join("view.js")).unwrap();
    symlink("elsewhere.js", folder.path().join("view.js")).unwrap();
    assert_fails_saying(&mut new, "view.js exists already");

    fs::remove_file(folder.path().join("view.js")).unwrap();
    succeeds(&mut new);
    assert_eq!(fs::read_to_string(folder.path().join(".gitignore")).unwrap(), "mine");
}

fn script(path: &Path, body: &str) {
    // A file that this process had open for writing could be busy in another test's child.
    let source = path.with_extension("txt");
    fs::write(&source, format!("#!/bin/sh\n{body}\n")).unwrap();
    succeeds(Command::new("cp").arg(source).arg(path));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_missing_tool_is_named_with_what_to_install() {
    let (parent, tools) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let [rust, c, assemblyscript] =
        ["rust", "c", "assemblyscript"].map(|it| new_game(&parent, it, it));
    let fails = |game: &Path, words| {
        assert_fails_saying(reprise(game, &["game", "build"]).env("PATH", tools.path()), words);
    };
    fails(&rust, "needs cargo, which was not found; install Rust");
    fails(&c, "needs clang, which was not found; install clang and lld");
    fails(&assemblyscript, "needs asc, which was not found; run `npm install`");

    script(&tools.path().join("cargo"), "exit 101");
    script(&tools.path().join("rustc"), "echo /no/such/target/lib");
    fails(&rust, "run `rustup target add wasm32-unknown-unknown`");

    let clang =
        |answers| script(&tools.path().join("clang"), &format!("case $* in {answers} esac"));
    clang("--print-targets) echo arm64;; *) exit 1;;");
    fails(&c, "this clang cannot make WebAssembly");
    clang("--print-targets) echo wasm32;; *-print-prog-name*) echo wasm-ld;; *) exit 1;;");
    fails(&c, "the linker wasm-ld was not found; install clang and lld");

    let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules");
    symlink(packages, assemblyscript.join("node_modules")).unwrap();
    fails(&assemblyscript, "node was not found; install Node.js");
}

#[test]
fn a_mistake_in_the_source_shows_the_compilers_words_and_blames_no_tool() {
    let parent = TempDir::new().unwrap();
    let game = new_game(&parent, "broken", "c");
    fs::write(game.join("game.c"), "#error not yet\n").unwrap();
    let mut build = reprise_with_compilers(&game, &["game", "build", "game.toml"]);
    assert_fails_saying(&mut build, "game.c:1:2: error: not yet");
    assert_fails_saying(&mut build, "the build failed: clang ended with exit status: 1");
}

#[test]
fn a_build_command_that_cannot_work_is_explained() {
    let folder = TempDir::new().unwrap();
    let head = "name = 'a'\nmodule = 'a.wasm'\ninput_bits = 1\nstats = ['score']";
    script(&folder.path().join("idle"), "exit 0");
    for (line, words) in [
        ("", "has no build command"),
        ("build = []", "build must start with a program"),
        ("build = 'make wasm'", "expected a sequence"),
        ("build = ['./idle']", "the build ran, but the game is not whole"),
    ] {
        fs::write(folder.path().join("game.toml"), format!("{head}\n{line}")).unwrap();
        let mut build = reprise(&env::temp_dir(), &["game", "build"]);
        assert_fails_saying(build.arg(folder.path()), words);
    }
}
