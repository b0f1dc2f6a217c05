use std::fs;

use serde_json::json;

use super::{FEW, Folder, MANIFEST, assert_says, codes};
use crate::util::assert_fails_saying;

#[test]
fn every_bundled_game_passes() {
    let bundled = reprise_server::bundled_games().unwrap();
    assert!(!bundled.is_empty());
    for package in bundled {
        let (folder, name) = (Folder::of("sound"), &*package.manifest.name);
        folder.run(&["game", "export", name, name]);
        let report = folder.check(&[name, "--no-build", "--tapes", "8", "--frames", "1500"]);
        assert_eq!(codes(&report), [""; 0], "{report:#}");
        assert_ne!(report["drawn"], json!([]), "{name}");
    }
}

#[test]
fn a_sound_game_passes_and_nothing_is_saved() {
    let folder = Folder::of("sound");
    let (exit, printed) = folder.run(&[&["game", "check", "game.toml"], &FEW[..]].concat());
    assert!(exit == 0 && printed.ends_with("No problems found.\n"), "{printed}");
    assert!(!folder.0.path().join("findings").exists());
}

#[test]
fn another_export_is_called_only_if_the_view_or_the_user_names_it() {
    let folder = Folder::of("sound");
    folder.write("game.toml", format!("view = 'view.js'\n{MANIFEST}"));
    folder.write("view.js", "export default()=>({draw(g){g.exports.per_row(8);cheated()}})");
    let report = folder.check(&FEW);
    assert_eq!((codes(&report).len(), &report["not_drawn"]), (0, &json!(["per_row"])));
    assert_eq!(codes(&folder.check(&["--draw", "cheat"])), ["drawing_changes_state"]);

    folder.write("view.js", "export default()=>({draw({exports:{cheat:c}}){c()}})");
    assert_says(&folder.check(&FEW)["findings"][0]["detail"], "With calls of cheat between");
}

#[test]
fn a_seed_picks_the_tapes() {
    let folder = Folder::of("broken/trapped");
    let saved = |seed| {
        folder.check(&["--frames", "600", "--seed", seed, "--save", "here"]);
        fs::read(folder.0.path().join("here/trapped.json")).unwrap()
    };
    assert_eq!(saved("1"), saved("1"));
    assert_ne!(saved("1"), saved("2"));
}

#[test]
fn fuel_is_counted_as_the_server_counts_it() {
    let folder = Folder::of("broken/fuel_near_limit");
    folder.write("run.json", json!({ "seed": "1", "frames": 3, "tape": "IQM=" }).to_string());
    let used = &folder.check(&["--tapes", "0", "--replay", "run.json"])["used"]["fuel_per_run"];
    let (_, printed) = folder.run(&["verify", "game.toml", "run.json"]);
    assert!(printed.contains(&format!(" {used} fuel")), "{used}: {printed}");
}

#[test]
fn a_check_that_cannot_be_made_exits_2() {
    let folder = Folder::of("sound");
    folder.write("wide.json", json!({ "seed": "1", "frames": 9, "tape": "IQM=" }).to_string());
    folder.write("text.toml", MANIFEST.replace("game.wasm", "wide.json"));
    folder.write("built.toml", format!("build = ['no-such-compiler']\n{MANIFEST}"));
    fs::create_dir(folder.0.path().join("empty")).unwrap();
    for (flags, words) in [
        (&["empty"][..], "game.toml"),
        (&["text.toml"], "text.toml: the module is refused"),
        (&["built.toml"], "no-such-compiler"),
        (&["--replay", "missing.json"], "missing.json"),
        (&["--replay", "wide.json"], "wide.json: a tape of 9 frames"),
        (&["--replay", "empty"], "empty has no .json files"),
        (&["--draw", "paint"], "it has reprise_draw, cheat, per_row"),
        (&["--tapes", "0"], "nothing to play"),
        (&["--board", "main"], "--against"),
    ] {
        assert_fails_saying(folder.command(&["game", "check"]).args(flags), words);
    }
}

#[test]
fn a_finding_is_saved_over_an_earlier_one_and_never_over_the_users_file() {
    let folder = Folder::of("broken/import_called");
    let own = json!({ "seed": "1", "frames": 3, "tape": "IQM=" }).to_string();
    folder.write("import_called.json", &own);
    for _ in 0..2 {
        let report = folder.check(&["--tapes", "1", "--save", "."]);
        assert_eq!(report["findings"][0]["saved"], "import_called-2.json");
    }
    assert_eq!(fs::read_to_string(folder.0.path().join("import_called.json")).unwrap(), own);
}

#[test]
fn a_board_of_finished_runs_gets_a_note_until_a_tape_ends_the_game() {
    let boards = "[[boards]]\nname = 'any'\nstat = 'score'\n\
                  [[boards]]\nname = 'fastest'\nstat = 'score'\norder = 'asc'";
    let folder = Folder::new(
        r#"(module
          (global $seed (mut i64) (i64.const 0))
          (func (export "reprise_init") (param i64) (global.set $seed (local.get 0)))
          (func (export "reprise_step") (param i64) (result i32)
            (i64.eq (global.get $seed) (i64.const 4242)))
          (func (export "reprise_stat") (param i32) (result i64) (i64.const 0)))"#,
    );
    folder.write("game.toml", format!("{MANIFEST}{boards}"));
    let (exit, printed) = folder.run(&[&["game", "check"], &FEW[..]].concat());
    assert_eq!((exit, printed.matches("Note:").count()), (0, 1), "{printed}");
    assert!(printed.contains("Note: The board fastest") && printed.contains("--replay"));

    folder.write("won.json", json!({ "seed": "4242", "frames": 1, "tape": "AA==" }).to_string());
    assert_eq!(folder.check(&["--tapes", "1", "--replay", "won.json"])["notes"], json!([]));
}
