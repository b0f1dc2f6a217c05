use std::{
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use reprise_game::tape::Tape;
use reprise_replay::{FileError, Game, ModuleError, Outcome, Package, Rejection, Sandbox};

pub const HEAD: &str = r#"
name = "test"
module = "test.wasm"
input_bits = 8
stats = ["score", "level"]
"#;

pub fn vector(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../vectors").join(file)
}

pub fn never() -> Instant {
    Instant::now() + Duration::from_secs(3_600)
}

pub fn package(manifest: &str, module: &[u8]) -> Result<Package, FileError> {
    Package::load_with(Path::new("game.toml"), |path| {
        io::Result::Ok(if path.ends_with("game.toml") { manifest.as_bytes() } else { module })
    })
}

/// A game written as the parts in which it differs from one that does nothing. Its stats are all
/// the global `$score`.
#[derive(Default)]
pub struct Sketch<'a> {
    pub manifest: &'a str,
    pub items: &'a str,
    pub init: &'a str,
    pub step: &'a str,
}

impl Sketch<'_> {
    pub fn compile(&self) -> Result<Game, ModuleError> {
        let Self { manifest, items, init, step } = self;
        compile(
            manifest,
            &format!(
                r#"(module {items}
                  (global $score (mut i64) (i64.const 0))
                  (func (export "reprise_init") (param $seed i64) {init})
                  (func (export "reprise_step") (param $input i64) (result i32) {step} i32.const 0)
                  (func (export "reprise_stat") (param i32) (result i64) global.get $score))"#
            ),
        )
    }

    pub fn play(&self, inputs: &[u8]) -> Result<Outcome, Rejection> {
        play(&self.compile().unwrap(), inputs, never())
    }

    pub fn score(&self, inputs: &[u8]) -> i64 {
        self.play(inputs).unwrap().stats["score"]
    }
}

pub fn compile(manifest_tail: &str, wat: &str) -> Result<Game, ModuleError> {
    let package =
        package(&format!("{HEAD}{manifest_tail}"), &wat::parse_str(wat).unwrap()).unwrap();
    Sandbox::new(1).unwrap().compile(&package.manifest, &package.module)
}

pub fn play(game: &Game, inputs: &[u8], deadline: Instant) -> Result<Outcome, Rejection> {
    let tape = Tape::new(game.manifest().input_bits, inputs.len() as u32, inputs).unwrap();
    game.replay(0, tape, deadline)
}

#[track_caller]
pub fn assert_says(error: impl ToString, words: &str) {
    let error = error.to_string();
    assert!(error.contains(words), "{error:?} does not say {words:?}");
}
