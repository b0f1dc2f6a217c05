//! Every row of the page's tables is tried by [a case](super::cases), or by the tests that a comment
//! in it names.

use std::{collections::BTreeSet, fs, path::Path};

use reprise_server::Rates;
use walkdir::WalkDir;

use super::cases;

const PAGE: &str = include_str!("../../../../../docs/limits.md");

/// It says which of the limits bounds each of the database's tables, and has none of its own.
const INDEX: &str = "| tables | what bounds them |";

fn rows() -> impl Iterator<Item = &'static str> {
    let tables = PAGE.split("\n\n").filter(|it| it.starts_with('|') && !it.starts_with(INDEX));
    tables.flat_map(|table| table.lines().skip(2)).map(|row| row.trim_start_matches("| "))
}

/// The names of Rust's test functions, and of TypeScript's test files.
fn tests() -> BTreeSet<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = ["crates", "sdk/js/test", "web"].map(|folder| WalkDir::new(root.join(folder)));
    let mut names = BTreeSet::new();
    for file in files.into_iter().flatten().map(Result::unwrap) {
        let name = file.file_name().to_string_lossy();
        if name.ends_with(".test.ts") {
            names.insert(name.into());
        } else if name.ends_with(".rs") {
            let source = fs::read_to_string(file.path()).unwrap();
            let tests = source
                .split("#[")
                .filter(|it| it.starts_with("test]") || it.starts_with("tokio::test"));
            names.extend(
                tests.filter_map(|it| Some(it.split_once("fn ")?.1.split_once('(')?.0.into())),
            );
        }
    }
    names
}

#[test]
fn every_row_is_tried() {
    let (tests, mut faults) = (tests(), Vec::new());
    for row in rows() {
        let comment = row.split_once("<!--").and_then(|(_, rest)| rest.split_once("-->"));
        let named: Vec<_> = comment.unwrap_or_default().0.split_whitespace().collect();
        let unknown = named.iter().filter(|name| !tests.contains(**name));
        faults.extend(unknown.map(|name| format!("there is no test {name}")));
        let has_case = cases::ALL.iter().any(|(start, _)| row.starts_with(start));
        if !has_case && named.is_empty() {
            faults.push(format!("give this row a case, or name its test in <!-- -->: {row}"));
        }
    }
    for (start, _) in cases::ALL {
        if rows().filter(|row| row.starts_with(start)).count() != 1 {
            faults.push(format!("the case {start:?} is not that of one row"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_rates_are_the_defaults() {
    for (name, rate) in super::capped::named(Rates::default()) {
        let row = rows().find(|row| row.contains(&format!("| `rates.{name}` |"))).unwrap();
        let figures = format!("| {} | {} ", rate.burst, rate.per_minute);
        assert!(row.replace(',', "").contains(&figures), "{row}");
    }
}
