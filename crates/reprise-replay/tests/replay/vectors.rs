use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_game::tape::Recorder;
use reprise_replay::{Package, ReplayFile, Sandbox};
use serde_json::{Value, json};

use crate::util::{assert_says, never, vector};

fn cases() -> Vec<(Package, Value)> {
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(vector("cases.json")).unwrap()).unwrap();
    assert!(!cases.is_empty());
    let load = |case: &Value| Package::load(vector(case["game"].as_str().unwrap())).unwrap();
    cases.into_iter().map(|case| (load(&case), case)).collect()
}

#[test]
fn every_case_gets_its_verdict() {
    let sandbox = Sandbox::new(1).unwrap();
    for (package, case) in cases() {
        let game = sandbox.compile(&package.manifest, &package.module).unwrap();
        let file = ReplayFile::read(case["replay"].to_string().as_bytes()).unwrap();
        let seed = file.seed.0;
        let run = file.into_submission().check(&package.manifest);
        let verdict = match run.and_then(|run| game.verify(seed, run, never())).map(|v| v.outcome) {
            Ok(end) => json!({"frames": end.frames, "finished": end.finished, "stats": end.stats}),
            Err(rejection) => json!({"code": rejection.reason.code()}),
        };
        assert_eq!(verdict, case["expect"], "{}", case["name"]);
    }
}

#[test]
fn recording_a_cases_inputs_gives_its_tape() {
    for (package, case) in cases() {
        let Some(inputs) = case["inputs"].as_array() else { continue };
        let mut recorder = Recorder::new(package.manifest.input_bits, Vec::new());
        inputs.iter().for_each(|input| recorder.record(input.as_str().unwrap().parse().unwrap()));
        assert_eq!(BASE64_STANDARD.encode(recorder.finish()), case["replay"]["tape"]);
    }
}

#[test]
fn a_replay_file_that_cannot_be_read_says_why() {
    let read = |text: &str| ReplayFile::read(text.as_bytes());
    assert!(
        read("\u{feff}{\r\n\"seed\": \"1\", \"frames\": 0, \"tape\": \"\"\r\n}\r\n\r\n").is_ok()
    );
    assert_says(
        read(r#"{"seed": 1, "frames": 0, "tape": ""}"#).unwrap_err(),
        "seed must be a string",
    );
    assert_says(read(r#"{"seed": "1", "frames": 0}"#).unwrap_err(), "tape");
    let newer = r#"{"format": 2, "seed": "1", "frames": 0, "tape": ""}"#;
    assert_says(read(newer).unwrap_err(), "newer release");
    assert_says(ReplayFile::read(std::io::repeat(b' ')).unwrap_err(), "limit of 16 MiB");
}
