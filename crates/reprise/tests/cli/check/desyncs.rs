use serde_json::{Value, json};

use super::{Folder, assert_says, codes};

/// The sound game's score is the sum of its inputs, which here are all 1.
fn recorded(scores: &[(u32, i64)], last: i64) -> Value {
    let noted =
        |(frames, score): &(u32, i64)| json!({ "frames": frames, "stats": { "score": score } });
    let checkpoints = Vec::from_iter(scores.iter().map(noted));
    let stats = json!({ "score": last });
    json!({ "seed": "1", "frames": 6, "tape": "ERER", "stats": stats, "checkpoints": checkpoints })
}

fn verify(run: &Value) -> Value {
    let folder = Folder::of("sound");
    folder.write("run.json", run.to_string());
    folder.verify("run.json")
}

#[test]
fn verify_names_the_first_checkpoint_that_differs_and_its_stat() {
    assert_eq!(verify(&recorded(&[(0, 0), (2, 2), (4, 4)], 6))["stats"]["score"], 6);

    let verdict = verify(&recorded(&[(0, 0), (2, 2), (4, 5), (5, 7)], 8));
    let stats = json!([{ "stat": "score", "replayed": 4, "recorded": 5 }]);
    assert_eq!(verdict["desync"], json!({ "frames": 4, "agreed": 2, "stats": stats }));
    assert_eq!(verdict["code"], "result_mismatch");
    let manual = include_str!("../../../../../docs/checking.md");
    let words = Vec::from_iter(manual.split_whitespace()).join(" ");
    assert!(words.contains(verdict["detail"].as_str().unwrap()), "{verdict}");
}

#[test]
fn a_difference_that_heals_and_one_past_the_last_checkpoint_are_both_placed() {
    let healed = verify(&recorded(&[(2, 3)], 6));
    assert_eq!(
        (&healed["code"], &healed["desync"]["frames"]),
        (&json!("result_mismatch"), &json!(2))
    );
    assert_says(&verify(&recorded(&[(2, 2)], 7))["detail"], "after 6 frames, where score is 6");
}

#[test]
fn checkpoints_that_cannot_be_of_the_run_are_invalid() {
    let mut misnamed = recorded(&[(2, 2)], 6);
    misnamed["checkpoints"][0]["stats"] = json!({ "scroe": 2 });
    for (run, words) in [
        (misnamed, "\"scroe\""),
        (recorded(&[(4, 4), (2, 2)], 6), "order"),
        (recorded(&[(7, 7)], 6), "the tape has 6"),
    ] {
        let verdict = verify(&run);
        assert_eq!(verdict["code"], "invalid_input");
        assert_says(&verdict["detail"], words);
    }
}

#[test]
fn a_check_compares_a_files_stats_unless_it_is_of_another_version() {
    let (folder, mut run) = (Folder::of("sound"), recorded(&[(2, 2), (4, 5)], 7));
    let flags = ["--tapes", "0", "--replay", "run.json"];
    folder.write("run.json", run.to_string());
    let report = folder.check(&flags);
    assert_eq!(
        (codes(&report), &report["findings"][0]["frame"]),
        (vec!["result_mismatch"], &json!(3))
    );

    run["version"] = json!("an older one");
    folder.write("run.json", run.to_string());
    let report = folder.check(&flags);
    assert_eq!((codes(&report).len(), &report["frames"]), (0, &json!(6)));
}

#[test]
fn a_run_of_this_version_that_outlasts_the_game_is_found_without_any_stats() {
    let ending = "(i32.const 1)))\n    (i32.eq (global.get $frame) (i32.const 4)))";
    let wat = include_str!("sound.wat").replace("(i32.const 1)))\n    (i32.const 0))", ending);
    let folder = Folder::new(&wat);
    let (_, version) = folder.run(&["game", "version", "game.toml"]);
    let run = json!({ "version": version.trim(), "seed": "1", "frames": 6, "tape": "ERER" });
    folder.write("run.json", run.to_string());
    assert_eq!(folder.verify("run.json")["code"], "frames_after_end");
    let report = folder.check(&["--tapes", "0", "--replay", "run.json"]);
    assert_eq!(codes(&report), ["result_mismatch"]);
    assert_says(&report["findings"][0]["detail"], "The game ends here, and the run has 6 frames");
}
