//! Games to publish, and runs of them.

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::Package;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::capped::{Answer, Caller, Capped};
use crate::util::vector;

/// A turn-based game of 64 bits a frame, with `items` in its module, that does `step` in each.
pub fn upload(name: &str, items: &str, step: &str) -> Value {
    let module = wat::parse_str(format!(
        r#"(module {items}
          (func (export "reprise_rule") (param i32 i64))
          (func (export "reprise_init") (param i64))
          (func (export "reprise_step") (param i64) (result i32) {step} i32.const 0)
          (func (export "reprise_stat") (param i32) (result i64) i64.const 1))"#
    ));
    let mut manifest = Package::load(vector("walker-64.toml")).unwrap().manifest;
    (manifest.name, manifest.tick_rate) = (name.into(), None);
    json!({ "manifest": manifest, "module": BASE64_STANDARD.encode(module.unwrap()), "boards": "keep" })
}

pub fn publish(server: &Capped, upload: Value) -> Answer {
    server.operator().post("/v1/admin/games", upload)
}

/// Publishes a game whose manifest has `value` at `pointer`.
pub fn publish_with(server: &Capped, pointer: &str, value: impl Into<Value>) -> Answer {
    let mut upload = upload("odd", "", "");
    *upload["manifest"].pointer_mut(pointer).unwrap() = value.into();
    publish(server, upload)
}

pub fn board(name: &str) -> Value {
    let mut board = upload("odd", "", "")["manifest"]["boards"][0].take();
    board["name"] = name.into();
    board
}

pub fn idle(frames: usize) -> Value {
    let tape = vec![0; frames * 8];
    let sha256 = hex::encode(Sha256::digest(&tape));
    json!({ "frames": frames, "tape": BASE64_STANDARD.encode(tape), "sha256": sha256 })
}

pub fn play(player: &Caller, game: &str, run: Value) -> Answer {
    player.put(&format!("{}/run", player.ticket(game)), run)
}
