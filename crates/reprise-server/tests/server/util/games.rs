use std::{io, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::Package;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Its score is its last input, so a test gets the score that it asks for. A few inputs are orders.
const ECHO: &str = r#"(module
  (global $score (mut i64) (i64.const 0))
  (global $frames (mut i64) (i64.const 0))
  (func (export "reprise_init") (param i64))
  (func (export "reprise_step") (param $input i64) (result i32)
    (if (i64.eq (local.get $input) (i64.const -101)) (then (return (i32.const 1))))
    (if (i64.eq (local.get $input) (i64.const -102)) (then unreachable))
    (if (i64.eq (local.get $input) (i64.const -103)) (then (loop $forever (br $forever))))
    (global.set $score (local.get $input))
    (global.set $frames (i64.add (global.get $frames) (i64.const 1)))
    (i32.const 0))
  (func (export "reprise_stat") (param i32) (result i64)
    (select (global.get $frames) (global.get $score) (local.get 0))))"#;

pub fn echo(more: &str) -> Package {
    let manifest = format!(
        "name = 'echo'\nmodule = 'echo.wasm'\ninput_bits = 64\nstats = ['score', 'moves']\n{more}"
    );
    let module = wat::parse_str(ECHO).unwrap();
    let open = |path: &Path| {
        io::Result::Ok(match path.to_str() {
            Some("game.toml") => manifest.as_bytes(),
            Some("view.js") => b"export default () => ({});",
            _ => &module,
        })
    };
    Package::load_with(Path::new("game.toml"), open).unwrap()
}

pub fn walker(manifest: &str) -> Package {
    Package::load(format!("{}/../../vectors/{manifest}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The body of a submission.
#[derive(Clone)]
pub struct Run(pub Value);

impl Run {
    pub const FINISH: i64 = -101;
    pub const TRAP: i64 = -102;
    pub const SPIN: i64 = -103;

    pub fn of_tape(frames: u32, tape: &[u8]) -> Self {
        let (text, sha256) = (BASE64_STANDARD.encode(tape), hex::encode(Sha256::digest(tape)));
        Self(json!({ "frames": frames, "tape": text, "sha256": sha256 }))
    }

    /// A run of the echo game.
    pub fn of(inputs: &[i64]) -> Self {
        let tape: Vec<_> = inputs.iter().flat_map(|input| input.to_le_bytes()).collect();
        Self::of_tape(inputs.len() as u32, &tape)
    }

    /// A run of a four-bit game in which nothing is pressed.
    pub fn idle(frames: u32) -> Self {
        Self::of_tape(frames, &vec![0; frames.div_ceil(2) as usize])
    }

    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0[field] = value.into();
        self
    }

    pub fn claiming(self, score: i64) -> Self {
        self.with("claimed", json!({ "score": score }))
    }

    pub fn tape(&self) -> &str {
        self.0["tape"].as_str().unwrap()
    }
}
