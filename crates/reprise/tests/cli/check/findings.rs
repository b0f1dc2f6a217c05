use serde_json::{Value, json};

use super::{FEW, Folder, MANIFEST, assert_says, codes};

/// The game's one finding, after a look at its saved tape: `reprise verify` gives it `verdict`,
/// and a check of it alone finds the same.
#[track_caller]
fn only_finding(game: &str, code: &str, verdict: Option<&str>) -> Value {
    let folder = Folder::of(&format!("broken/{game}"));
    let report = folder.check(&FEW);
    assert_eq!(codes(&report), [code], "{report:#}");
    let finding = report["findings"][0].clone();
    let saved = finding["saved"].as_str().unwrap();
    assert_eq!(folder.verify(saved)["code"], json!(verdict));
    let again = folder.check(&["--tapes", "0", "--replay", "findings"]);
    assert_eq!((codes(&again), &again["findings"][0]["frame"]), (vec![code], &finding["frame"]));
    finding
}

#[track_caller]
fn assert_at(finding: &Value, frame: u32, words: &str) {
    assert_eq!(finding["frame"], frame, "{finding:#}");
    assert_says(&finding["detail"], words);
}

#[test]
fn an_import_called_while_stepping_is_named() {
    let finding = only_finding("import_called", "import_called", Some("trapped"));
    assert_at(&finding, 7, "its import env.sin while stepping, in step");
}

#[test]
fn a_trap_that_needs_a_held_input_is_found_and_its_function_named() {
    let finding = only_finding("trapped", "trapped", Some("trapped"));
    assert_says(&finding["detail"], "divide by zero) while stepping, in charge, called by step");
}

#[test]
fn a_first_frame_that_only_long_runs_can_afford_is_out_of_fuel() {
    let finding = only_finding("out_of_fuel", "out_of_fuel", Some("out_of_fuel"));
    assert_at(&finding, 0, "fuel_per_frame allows it 10,000");
}

#[test]
fn an_endless_frame_is_out_of_fuel() {
    let report = Folder::of("broken/endless_loop").check(&["--tapes", "1"]);
    assert_eq!(codes(&report), ["out_of_fuel"]);
    assert_at(&report["findings"][0], 3, "endless loop");
}

#[test]
fn fuel_near_the_limit_is_found() {
    let finding = only_finding("fuel_near_limit", "fuel_near_limit", None);
    assert_at(&finding, 0, "fuel_per_frame allows it 10,000");
}

#[test]
fn fuel_that_will_not_last_a_long_run_is_found() {
    let folder = Folder::of("sound");
    folder.write("game.toml", format!("{MANIFEST}fuel_per_run = 1000000"));
    let report = folder.check(&FEW);
    assert_eq!(codes(&report), ["fuel_near_limit"]);
    assert_says(&report["findings"][0]["detail"], "fuel_per_run is used up after");
    assert_suggestion_passes(&folder, &report);
}

#[test]
fn a_refusal_of_memory_is_found_though_the_module_copes() {
    assert_at(&only_finding("out_of_memory", "out_of_memory", None), 9, "memory_mib is 16");
}

#[test]
fn memory_near_the_limit_is_found() {
    assert_at(&only_finding("memory_near_limit", "memory_near_limit", None), 4, "16.0 MiB");
}

#[test]
fn a_leak_is_found_long_before_the_limit() {
    assert_at(&only_finding("memory_leak", "memory_near_limit", None), 500, "(5 minutes)");
}

#[test]
fn drawing_that_changes_the_simulation_is_found() {
    let code = "drawing_changes_state";
    let finding = only_finding(code, code, Some("result_mismatch"));
    assert_at(&finding, 11, "reprise_draw between the frames, score is 13, and 1 on the server");
}

#[test]
fn a_trap_in_drawing_is_found() {
    assert_at(
        &only_finding("drawing_traps", "drawing_traps", None),
        5,
        "drawing with reprise_draw",
    );
}

#[test]
fn a_stat_that_changes_when_it_is_read_is_found() {
    let code = "stats_change_state";
    let finding = only_finding(code, code, Some("result_mismatch"));
    assert_at(&finding, 21, "score is 100, and 50 on the server");
}

#[test]
fn a_result_that_depends_on_a_nans_sign_is_found_with_the_nans_origin() {
    let finding = only_finding("nan_bits", "nan_bits", Some("result_mismatch"));
    assert_at(&finding, 8, "score is -10, and 10 on the server");
    assert_says(&finding["detail"], "made at frame 2, in normalise");
}

#[test]
fn a_fault_in_starting_has_no_frame() {
    let wat = include_str!("sound.wat").replace("(param i64))", "(param i64) (drop (call $now)))");
    let report = Folder::new(&wat).check(&FEW);
    assert_eq!(report["findings"][0]["frame"], Value::Null);
    assert_says(&report["findings"][0]["detail"], "env.now while starting");
}

#[test]
fn the_suggested_limits_mend_the_findings_about_limits() {
    for game in ["out_of_fuel", "fuel_near_limit", "memory_near_limit"] {
        let folder = Folder::of(&format!("broken/{game}"));
        assert_suggestion_passes(&folder, &folder.check(&FEW));
    }
}

#[track_caller]
fn assert_suggestion_passes(folder: &Folder, report: &Value) {
    let (head, _) = MANIFEST.split_once("[limits]").unwrap();
    let limits = report["suggested_limits"].as_object().unwrap().iter();
    let limits = limits.map(|(key, value)| format!("{key} = {value}\n"));
    folder.write("game.toml", format!("{head}[limits]\n{}", String::from_iter(limits)));
    assert_eq!(codes(&folder.check(&FEW)), [""; 0]);
}

#[test]
fn the_manuals_report_is_what_is_printed() {
    let (exit, printed) = Folder::of("broken/nan_bits").run(&["game", "check"]);
    // The version is a hash of the assembler's output.
    let (_, report) = printed.split_once('\n').unwrap();
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let manual = words(include_str!("../../../../../docs/checking.md"));
    assert!(exit == 1 && manual.contains(&words(report)), "{printed}");
}
