//! What happened in some runs.

use std::{collections::BTreeMap, fmt};

use crate::World;

/// One bug tends to fail many seeds, and a few of them are enough to find it.
const VIOLATIONS_SHOWN: usize = 20;

/// What happened in some runs. Its last line of text is JSON.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// How many were run.
    pub seeds: u64,
    /// How many times a node was given something to do, and then checked.
    pub steps: u64,
    /// The first broken promise of each seed that had one.
    pub violations: BTreeMap<(World, u64), String>,
    /// The faults and outcomes.
    pub tally: Tally,
}

impl Report {
    /// Adds what happened in other runs.
    pub fn add(&mut self, more: Self) {
        self.seeds += more.seeds;
        self.steps += more.steps;
        self.violations.extend(more.violations);
        for (name, count) in more.tally.0 {
            *self.tally.0.entry(name).or_default() += count;
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, count) in self.tally.counts() {
            writeln!(f, "{count:>12}  {name}")?;
        }
        for ((world, seed), violation) in self.violations.iter().take(VIOLATIONS_SHOWN) {
            writeln!(f, "cargo xtask sim --world {world} --seed {seed}: {violation}")?;
        }
        let (seeds, steps, violations) = (self.seeds, self.steps, self.violations.len());
        write!(f, r#"{{"seeds": {seeds}, "steps": {steps}, "violations": {violations}}}"#)
    }
}

/// How often each fault and each outcome occurred.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<&'static str, u64>);

impl Tally {
    /// Every kind by name, also those that never occurred.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.0.iter().map(|(&name, &count)| (name, count))
    }

    pub(crate) fn of(kinds: impl Iterator<Item = &'static str>) -> Self {
        Self(kinds.map(|name| (name, 0)).collect())
    }

    pub(crate) fn saw(&mut self, kind: impl Into<&'static str>) {
        *self.0.entry(kind.into()).or_default() += 1;
    }
}
