//! Which of a module's other exports a view calls. Calling them all would blame a game for a
//! cheat or an allocator that no player ever reaches.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use reprise_replay::probe::Probe;

/// The SDK calls it for a view's `scene()`.
const DRAW: &str = "reprise_draw";

pub fn exports(probe: &Probe, view: Option<&[u8]>, asked: &[String]) -> Result<Vec<String>> {
    let others: Vec<_> = probe.other_exports().collect();
    for export in asked {
        let list = if others.is_empty() { "none".into() } else { others.join(", ") };
        ensure!(
            others.contains(&&**export),
            "--draw {export:?} is not one of the module's other exports; it has {list:.1000}"
        );
    }
    if !asked.is_empty() {
        return Ok(asked.to_vec());
    }
    // A minifier keeps the names of properties.
    let view = String::from_utf8_lossy(view.unwrap_or_default());
    let is_in_a_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let names: HashSet<_> = match view.contains("exports") {
        true => view.split(|c| !is_in_a_name(c)).collect(),
        false => HashSet::new(),
    };
    // Two underscores mark a toolchain's own, such as AssemblyScript's __new.
    let is_called = |name: &&str| *name == DRAW || names.contains(name) && !name.starts_with("__");
    Ok(others.into_iter().filter(is_called).map(Into::into).collect())
}
