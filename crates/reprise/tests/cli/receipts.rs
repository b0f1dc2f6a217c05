use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise, vector};

/// Three frames of the walker, and another three.
const TAPE: &str = "IQM=";
const SHA256: &str = "3bd9484dd8e6405b6bd15765277196ad7dc2fd5ed6e8e88d7719891bbae17c70";
const OTHER_TAPE: &str = "IQI=";

/// What a server of its own says of its keys, and the replay file of a run on it.
async fn keys_and_replay() -> (Value, Value) {
    let folder = TempDir::new().unwrap();
    let serve = ["serve", "--listen", "127.0.0.1:0", "--game", &vector("walker.toml")];
    let server = Serving::start(&mut reprise(folder.path(), &serve));
    let player = server.call("POST /v1/players", "", json!({})).await;
    let token = player["token"].as_str().unwrap();
    let ticket = server.call("POST /v1/games/walker/tickets", token, json!({})).await;
    let id = ticket["id"].as_str().unwrap();
    let run = json!({ "frames": 3, "tape": TAPE, "sha256": SHA256 });
    server.call(&format!("PUT /v1/tickets/{id}/run"), token, run).await;
    (server.get("/v1/server").await, server.get(&format!("/v1/runs/{id}/replay")).await)
}

/// The exit code, and all that it printed.
fn verify(folder: &Path, game: &str, replay: &Value, flags: &[&str]) -> (i32, String) {
    fs::write(folder.join("run.json"), replay.to_string()).unwrap();
    let output = reprise(folder, &["verify", game, "run.json"]).args(flags).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

#[tokio::test]
async fn a_receipt_is_checked_by_a_saved_answer_or_one_key_and_otherwise_said_not_to_be() {
    let ((keys, replay), folder) = (keys_and_replay().await, TempDir::new().unwrap());
    let verify = |flags: &[&str]| verify(folder.path(), &vector("walker.toml"), &replay, flags);
    fs::write(folder.path().join("server.json"), keys.to_string()).unwrap();
    for key in ["server.json", &keys["receipt_keys"][0].to_string()] {
        let (exit, printed) = verify(&["--server-key", key]);
        assert!(exit == 0 && printed.contains("The receipt is the server's"), "{printed}");
    }
    let (exit, printed) = verify(&["--server-key", "server.json", "--json"]);
    let contracts =
        json!({ "frames": 3, "finished": replay["finished"], "stats": replay["stats"] });
    assert_eq!((exit, printed.parse::<Value>().unwrap()), (0, contracts));

    let (exit, printed) = verify(&[]);
    assert!(exit == 0 && printed.contains("the receipt was not checked"), "{printed}");
    let (exit, printed) = verify(&["--server-key", &keys_and_replay().await.0.to_string()]);
    assert!(exit == 1 && printed.contains("receipt_invalid"), "{printed}");

    for (key, words) in [("gone.json", "gone.json"), ("run.json", "not a JSON Web Key")] {
        let arguments = ["verify", &vector("walker.toml"), "run.json", "--server-key", key];
        assert_fails_saying(&mut reprise(folder.path(), &arguments), words);
    }
}

#[tokio::test]
async fn a_true_receipt_proves_nothing_of_another_replay() {
    let ((keys, mut replay), folder) = (keys_and_replay().await, TempDir::new().unwrap());
    replay.as_object_mut().unwrap().remove("stats");
    let refusal = |game: &str, replay: &Value| {
        let (exit, printed) =
            verify(folder.path(), game, replay, &["--server-key", &keys.to_string()]);
        assert_eq!(exit, 1, "{printed}");
        printed
    };
    for (field, value, words) in [
        ("tape", json!(OTHER_TAPE), "(receipt_mismatch): the receipt has sha256"),
        ("seed", json!("1"), "has seed"),
        ("frames", json!(4), "has frames 3"),
        ("id", json!("another"), "has run"),
        ("player", json!({ "id": "another" }), "has player"),
        ("level", json!("offline"), "has level \"online\""),
        ("receipt", json!(7), "receipt_invalid"),
    ] {
        let mut edited = replay.clone();
        edited[field] = value;
        let printed = refusal(&vector("walker.toml"), &edited);
        assert!(printed.contains(words), "{printed}");
    }

    let manifest = fs::read_to_string(vector("walker.toml")).unwrap();
    fs::write(folder.path().join("game.toml"), manifest.replace("= 60", "= 30")).unwrap();
    fs::copy(vector("walker.wasm"), folder.path().join("walker.wasm")).unwrap();
    assert!(refusal("game.toml", &replay).contains("the receipt has version"));

    replay.as_object_mut().unwrap().remove("receipt");
    assert!(refusal(&vector("walker.toml"), &replay).contains("receipt_missing"));
}

#[tokio::test]
async fn keys_are_rotated_and_listed_beside_a_running_server() {
    let folder = TempDir::new().unwrap();
    let keys = |command| {
        let output = reprise(folder.path(), &["keys", command]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_fails_saying(&mut reprise(folder.path(), &["keys", "rotate"]), "there is no database");
    let serve = ["serve", "--listen", "127.0.0.1:0", "--game", &vector("walker.toml")];
    let server = Serving::start(&mut reprise(folder.path(), &serve));

    let (rotated, listed) = (keys("rotate"), keys("list"));
    let published = server.get("/v1/server").await;
    let [new, old] = [0, 1].map(|at| published["receipt_keys"][at]["kid"].as_str().unwrap());
    assert!(rotated.trim_end().ends_with(new), "{rotated}");
    let [first, second] = listed.lines().collect::<Vec<_>>().try_into().unwrap();
    assert!(first.starts_with(new) && first.ends_with("signs"), "{listed}");
    assert!(second.starts_with(old) && second.ends_with("checks old receipts"), "{listed}");
}
