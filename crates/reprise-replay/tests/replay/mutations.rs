//! Each parser, on seeded mutations of what it should take.

use jiff::Timestamp;
use reprise_replay::{Checkpoint, Manifest, Package, Reason, ReplayFile, Sandbox};

use crate::util::{HEAD, never, package, play, vector};

const TAIL: &str = r#"
tick_rate = 60
analog_bits = [0, 7]
rules = [{ name = "lives", value = 3 }]
limits = { max_frames = 100, fuel_per_frame = 10, memory_mib = 1 }
[[boards]]
name = "weekly"
stat = "score"
period = "weekly"
time_zone = "America/New_York"
starts = "2026-03-08T00:00:00Z"
ends = "2027-01-01T00:00:00Z"
grace_secs = 60
where = { level = 3 }
"#;

/// A manifest that is taken is one that an upload could also be, and its periods can be found.
fn check_taken(manifest: &Manifest) {
    let uploaded: Manifest = serde_json::from_value(serde_json::json!(manifest)).unwrap();
    assert_eq!((&uploaded, uploaded.validate()), (manifest, Ok(())));
    let spring = "2026-03-08T07:00:00Z".parse().unwrap();
    for instant in [Timestamp::MIN, spring, Timestamp::MAX] {
        for period in manifest.boards.iter().filter_map(|board| board.period_at(instant)) {
            let holds = period.start <= instant && period.end.is_none_or(|end| instant < end);
            assert!(holds, "{period:?} at {instant}: {manifest:?}");
        }
    }
}

#[test]
fn a_manifest_in_toml() {
    let taken = mutants::of_text(&format!("{HEAD}{TAIL}"), 1_000)
        .filter_map(|text| package(&text, b"").ok())
        .inspect(|package| check_taken(&package.manifest))
        .count();
    assert!(taken > 0);
}

#[test]
fn a_manifest_in_json() {
    let valid = serde_json::json!(package(&format!("{HEAD}{TAIL}"), b"").unwrap().manifest);
    let read = mutants::of(valid.to_string(), 2_000).flat_map(|json| serde_json::from_slice(&json));
    assert!(read.filter(|it: &Manifest| it.validate().is_ok()).inspect(check_taken).count() > 0);
}

#[test]
fn a_cron_pattern() {
    let board = "[[boards]]\nname = 'main'\nstat = 'score'\ntime_zone = 'America/New_York'";
    let taken = mutants::of_text("*/20 2,3 1-28 * 0", 500)
        .filter_map(|cron| package(&format!("{HEAD}{board}\ncron = '{cron}'"), b"").ok())
        .inspect(|package| check_taken(&package.manifest))
        .count();
    assert!(taken > 0);
}

#[test]
fn a_replay_file() {
    let walker = Package::load(vector("walker.toml")).unwrap();
    let game = Sandbox::new(1).unwrap().compile(&walker.manifest, &walker.module).unwrap();
    let valid = r#"{"format":1,"seed":"1","frames":3,"tape":"IQM=","stats":{"score":108},
                    "checkpoints":[{"frames":2,"stats":{"score":1}}],"player":{"id":"a"}}"#;
    let mut verified = 0;
    for file in mutants::of(valid, 2_000).flat_map(|json| ReplayFile::read(&json[..])) {
        let (seed, checkpoints) = (file.seed.0, file.checkpoints.clone());
        let verdict = file.into_submission().check(&walker.manifest).and_then(|run| {
            Checkpoint::validate(&checkpoints, &walker.manifest, run.frames())?;
            game.verify(seed, run, never())
        });
        verified += u32::from(verdict.is_ok());
        assert_ne!(verdict.err().map(|rejection| rejection.reason), Some(Reason::WorkerFailed));
    }
    assert!(verified > 0);
}

/// A module that is published gets verdicts, and never fails the server.
#[test]
fn a_module() {
    let mut walker = Package::load(vector("walker.toml")).unwrap();
    walker.manifest.input_bits = package(HEAD, b"").unwrap().manifest.input_bits;
    let (sandbox, mut published) = (Sandbox::new(1).unwrap(), 0);
    for module in mutants::of(&walker.module, 1_000) {
        let Ok(game) = sandbox.compile(&walker.manifest, &module) else { continue };
        let failure = play(&game, &[1, 2, 3], never()).err().map(|rejection| rejection.reason);
        assert_ne!(failure, Some(Reason::WorkerFailed));
        published += 1;
    }
    assert!(published > 0);
}
