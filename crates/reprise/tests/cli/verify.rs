use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::util::{assert_fails_saying, reprise, vector};

fn verify(game: &str, replay: &Value, flags: &[&str]) -> (Option<i32>, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("run.json"), replay.to_string()).unwrap();
    let output = reprise(folder.path(), &["verify", &vector(game), "run.json"])
        .args(flags)
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn every_shared_vector_gets_its_verdict() {
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(vector("cases.json")).unwrap()).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let (exit, printed) = verify(case["game"].as_str().unwrap(), &case["replay"], &["--json"]);
        let mut printed: Value = serde_json::from_str(&printed).unwrap();
        let detail = printed.as_object_mut().unwrap().remove("detail");
        let rejected = case["expect"].get("code").is_some();
        let expected = (Some(rejected.into()), rejected, &case["expect"]);
        assert_eq!((exit, detail.is_some(), &printed), expected, "{}", case["name"]);
    }
}

#[test]
fn a_file_whose_stats_were_edited_does_not_verify() {
    let replay =
        |score| json!({ "seed": "1", "frames": 3, "tape": "IQM=", "stats": { "score": score } });
    let (exit, printed) = verify("walker.toml", &replay(108), &[]);
    assert!(exit == Some(0) && printed.contains("score = 108"), "{printed}");
    let (exit, printed) = verify("walker.toml", &replay(109), &[]);
    assert!(exit == Some(1) && printed.contains("score is 108, and 109 was claimed"), "{printed}");
}

#[test]
fn a_file_that_cannot_be_read_or_parsed_exits_2() {
    let (folder, game) = (TempDir::new().unwrap(), vector("walker.toml"));
    fs::write(folder.path().join("cut.json"), r#"{"seed": "1", "#).unwrap();
    for (game, replay, named) in [
        (&*game, "missing.json", "missing.json"),
        (&game, "cut.json", "cut.json: EOF"),
        ("missing.toml", "cut.json", "missing.toml"),
        ("cut.json", "cut.json", "cut.json:1: "),
    ] {
        assert_fails_saying(
            &mut reprise(folder.path(), &["verify", game, replay, "--json"]),
            named,
        );
    }
}
