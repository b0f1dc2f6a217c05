use reprise_replay::{
    Manifest, Package,
    manifest::{Limits, Order},
};

use crate::util::{HEAD, assert_says, package, vector};

fn manifest(tail: &str) -> Manifest {
    package(&format!("{HEAD}{tail}"), b"").unwrap().manifest
}

#[test]
fn defaults_are_the_contracts() {
    let Manifest { limits, boards, tick_rate, .. } = manifest("");
    let expected = Limits {
        max_frames: 3_000_000,
        fuel_per_frame: 200_000,
        fuel_per_run: 10_000_000_000,
        memory_mib: 64,
    };
    assert_eq!((limits, tick_rate), (expected, None));
    let [main] = &boards[..] else { panic!("{boards:?}") };
    assert_eq!(
        (&*main.name, &*main.stat, main.order, main.finished_only),
        ("main", "score", Order::Desc, false)
    );
    assert!(manifest("[[boards]]\nname = 'time'\norder = 'asc'").boards[0].finished_only);
}

#[test]
fn a_board_takes_every_level_and_a_turn_based_game_has_an_hour_to_be_online() {
    let levels = |tail| {
        let board = manifest(tail).boards.remove(0);
        (board.min_level.name(), board.allowance_secs)
    };
    assert_eq!(levels("tick_rate = 60"), ("offline", 60));
    assert_eq!(levels(""), ("offline", 3_600));
    assert_eq!(
        levels("boards = [{ name = 'a', min_level = 'online', allowance_secs = 0 }]"),
        ("online", 0)
    );
}

#[test]
fn the_manuals_example_is_valid_and_shows_the_defaults() {
    let manual = include_str!("../../../../docs/games.md");
    let example = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(package(example, b"").unwrap().manifest.limits, manifest("").limits);
}

#[test]
fn the_frame_cap_keeps_a_tape_within_8_mib() {
    let wide = Package::load(vector("walker-64.toml")).unwrap();
    assert_eq!(wide.manifest.limits.max_frames, 1 << 20);
}

#[test]
fn a_version_covers_what_can_change_a_verdict_and_no_more() {
    let version = |text: &str, module: &[u8]| package(text, module).unwrap().version();
    let plain = version(HEAD, b"a");
    for same in [
        HEAD.replace("test.wasm", "moved.wasm"),
        format!("\u{feff}{}", HEAD.replace('\n', "\r\n\r\n")),
        format!("{HEAD}title = 'Test'\nview = 'view.js'\n[[boards]]\nname = 'other'"),
        format!("{HEAD}[limits]\nmemory_mib = 64"),
        format!("{HEAD}hidden_stats = ['level']"),
        format!("{HEAD}build = ['make']"),
    ] {
        assert_eq!(version(&same, b"a"), plain, "{same}");
    }

    assert_ne!(version(HEAD, b"b"), plain);
    for other in [
        HEAD.replace("\"test\"", "\"best\""),
        HEAD.replace('8', "9"),
        HEAD.replace("level", "stage"),
        format!("{HEAD}tick_rate = 60"),
        format!("{HEAD}rules = [{{ name = 'lives', value = 3 }}]"),
        format!("{HEAD}limits.max_frames = 1"),
        format!("{HEAD}limits.fuel_per_frame = 1"),
        format!("{HEAD}limits.fuel_per_run = 1"),
        format!("{HEAD}limits.memory_mib = 1"),
    ] {
        assert_ne!(version(&other, b"a"), plain, "{other}");
    }
}

/// Clients hold versions, so the way of computing them can never change.
#[test]
fn the_walkers_version_is_pinned() {
    assert_eq!(
        Package::load(vector("walker.toml")).unwrap().version(),
        "7ad5dd9be3dc52dc6167f85379be38b8d9d0bddb2c46173d4b0181224f7b65a5"
    );
}

#[test]
fn a_fault_is_named() {
    let many_stats = (0..257).map(|n| format!("\"s{n}\"")).collect::<Vec<_>>().join(",");
    for (text, words) in [
        (HEAD.replace("\"test\"", "\"Test\""), "has 'T'; it may have only a-z"),
        (HEAD.replace('8', "0"), "input_bits is 0"),
        (HEAD.replace('8', "65"), "input_bits is 65"),
        (HEAD.replace("level", "score"), "\"score\" appears twice in stats"),
        (HEAD.replace("\"score\", \"level\"", ""), "stats is empty"),
        (HEAD.replace("\"score\", \"level\"", &many_stats), "257 stats; the limit is 256"),
        (format!("{HEAD}analog_bits = [0, 64]"), "analog_bits is 64"),
        (format!("{HEAD}hidden_stats = ['time']"), "hidden_stats has \"time\""),
        (format!("{HEAD}hidden_stats = ['level', 'level']"), "twice in hidden_stats"),
        (format!("{HEAD}tick_rate = 0"), "tick_rate is 0"),
        (format!("{HEAD}tick_rate = 1001"), "tick_rate is 1001"),
        (
            format!("{HEAD}tickrate = 60"),
            "game.toml:6: unknown field `tickrate`; did you mean `tick_rate`?",
        ),
        (format!("{HEAD}limits.fuel_per_frame = 0"), "fuel_per_frame is 0"),
        (format!("{HEAD}limits.memory_mib = 4097"), "memory_mib is 4097"),
        (format!("{HEAD}boards = [{{ name = 'a', stat = 'time' }}]"), "stat has \"time\""),
        (
            format!("{HEAD}boards = [{{ name = 'a', where = {{ track = 1 }} }}]"),
            "where has \"track\"",
        ),
        (format!("{HEAD}boards = [{{ name = 'a', order = 'up' }}]"), "`desc` or `asc`"),
        (format!("{HEAD}boards = [{{ name = 'a', min_level = 'x' }}]"), "`offline`, `online`"),
        (format!("{HEAD}{}", "\n".repeat(1 << 20)), "limit of 1 MiB"),
    ] {
        let error = package(&text, b"").unwrap_err();
        assert_says(&error, "game.toml");
        assert_says(&error, words);
    }
}

#[test]
fn a_boards_fault_is_named() {
    let nine_keys = format!("then = [{}]", ["{ stat = 'level' }"; 8].join(","));
    for (fields, words) in [
        ("then = [{ stat = 'time' }]", "then has \"time\""),
        ("then = [{ stat = 'score', order = 'asc' }]", "\"score\" is a sort key twice"),
        (&nine_keys, "9 sort keys; the limit is 8"),
        ("keep = 'all'", "`best`, `latest`, `sum`"),
        ("period = 'hourly'", "`daily`, `weekly`, `monthly`"),
        ("period = 'daily'\ncron = '0 0 * * *'", "both a period and a cron"),
        ("cron = '* * * * * *'", "is not five fields"),
        ("cron = '0 0 30 2 *'", "a time that recurs"),
        ("time_zone = 'Mars/Olympus'", "in board \"a\", time_zone \"Mars/Olympus\""),
        ("starts = 2030-01-31T09:00:00", "with its offset"),
        ("starts = '2030-01-31T09:00:00.5Z'", "a whole second"),
        ("starts = 2030-01-31T09:00:00Z\nends = '2030-01-31T10:00:00+01:00'", "is not after"),
        ("hold_flagged_top = 0", "hold_flagged_top is 0"),
        ("period = 'daily'\nchallenge.attempts = 0", "challenge.attempts is 0"),
        ("challenge.attempts = 3", "a challenge must close"),
        ("period = 'daily'\nchallenge.attempts = 3\nmin_level = 'online'", "known beforehand"),
    ] {
        let text = format!("{HEAD}[[boards]]\nname = 'a'\n{fields}");
        assert_says(package(&text, b"").unwrap_err(), words);
    }
}

#[test]
fn a_fault_has_its_line_however_the_file_was_saved() {
    let boards = "[[boards]]\nname = 'é'\n\n[[boards]]\nname = 'b'\n";
    for (tail, line, words) in [
        ("Stat = 'score'", 11, "unknown field `Stat`; did you mean `stat`?"),
        ("colour = 1", 11, "expected one of `name`, `stat`"),
        ("period = 'Daily'", 11, "did you mean `daily`?"),
        ("\nstat = 'levle'", 12, "did you mean \"level\"?"),
        ("period = 'daily'\ntime_zone = 'Mars'", 12, "in board \"b\", time_zone"),
        ("[[boards]]\nname = 'b'", 12, "appears twice"),
        ("[limits]\n\nmemory_mib = 0", 13, "memory_mib is 0"),
        ("grace_secs = 'long'", 11, "invalid type"),
        ("stat = 'score", 11, "string"),
    ] {
        let text = format!("{HEAD}{boards}{tail}\n");
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            let error = package(&text, b"").unwrap_err();
            assert_says(&error, &format!("game.toml:{line}: "));
            assert_says(&error, words);
        }
    }
}

#[test]
fn a_file_in_another_encoding_is_refused_by_name() {
    let latin_1 = |_: &_| Ok(&b"name = 'a'\ntitle = 'caf\xe9'"[..]);
    let error = Package::load_with("game.toml".as_ref(), latin_1).unwrap_err();
    assert_says(error, "game.toml:2: this is not UTF-8");
}

#[test]
fn the_manuals_boards_are_valid() {
    let manual = include_str!("../../../../docs/boards.md");
    let example = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let head = HEAD.replace("\"level\"", "\"time\", \"track\"");
    assert_eq!(package(&format!("{head}{example}"), b"").unwrap().manifest.boards.len(), 4);
}

#[test]
fn a_missing_module_is_named_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.toml"), HEAD).unwrap();
    let error = Package::load(folder.path().join("game.toml")).unwrap_err();
    assert_says(error, &folder.path().join("test.wasm").display().to_string());
}
