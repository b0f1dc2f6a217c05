//! `reprise game check`, on games that are broken on purpose and on games that are not.

mod against;
mod desyncs;
mod findings;
mod nans;
mod passing;

use std::{fs, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::util::reprise;

const MANIFEST: &str = r#"
name = "broken"
module = "game.wasm"
tick_rate = 60
input_bits = 4
stats = ["score"]

[limits]
fuel_per_frame = 10000
memory_mib = 16
"#;

/// Enough for one of each style.
const FEW: [&str; 4] = ["--tapes", "8", "--frames", "600"];

struct Folder(TempDir);

impl Folder {
    /// With one of the modules beside this file.
    fn of(name: &str) -> Self {
        let path = format!("{}/tests/cli/check/{name}.wat", env!("CARGO_MANIFEST_DIR"));
        Self::new(&fs::read_to_string(path).unwrap())
    }

    fn new(wat: &str) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("mon jeu é").tempdir().unwrap());
        folder.write("game.wasm", wat::parse_str(wat).unwrap());
        folder.write("game.toml", MANIFEST);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        reprise(self.0.path(), args)
    }

    fn run(&self, args: &[&str]) -> (i32, String) {
        let output = self.command(args).output().unwrap();
        let code = output.status.code().unwrap();
        assert!(code < 2, "{}", String::from_utf8_lossy(&output.stderr));
        (code, String::from_utf8(output.stdout).unwrap())
    }

    /// The report, once its exit code is seen to agree with it.
    fn check(&self, flags: &[&str]) -> Value {
        let (exit, printed) = self.run(&[&["game", "check", "--json"], flags].concat());
        let report: Value = serde_json::from_str(&printed).unwrap();
        let changed = report["against"]["changed"].as_u64().unwrap_or(0);
        assert_eq!(exit, i32::from(!codes(&report).is_empty() || changed > 0), "{report:#}");
        report
    }

    fn verify(&self, file: &str) -> Value {
        let (exit, printed) = self.run(&["verify", "game.toml", file, "--json"]);
        let verdict: Value = serde_json::from_str(&printed).unwrap();
        assert_eq!(exit, i32::from(verdict.get("code").is_some()));
        verdict
    }
}

fn codes(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_says(text: &Value, words: &str) {
    assert!(text.as_str().unwrap().contains(words), "{text}");
}
