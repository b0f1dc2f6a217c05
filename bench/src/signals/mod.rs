//! How often the witness and each signal catch a cheat, and how often they wrong an honest player.
//! Every run is generated from a fixed seed, and goes through the server's own checks.

mod cheats;
mod copies;
mod counts;
mod device;
mod dice;
mod hands;
mod run;
mod witness;

use anyhow::Result;

use crate::report::{self, Target};

const RUNS: u64 = 4_000;
const RUNS_ON_ONE_SEED: u64 = 100_000;

type Figure = (&'static str, f64, Target);

pub fn run() -> Result<()> {
    let rates = [
        witness::limits().as_slice(),
        &witness::drift(RUNS),
        &hands::figures(RUNS),
        &copies::figures(RUNS_ON_ONE_SEED, RUNS),
        &counts::figures(RUNS),
    ]
    .concat();
    let rates = rates.into_iter().map(|(key, value)| (key, value, Target::None));
    report::print(&witness_figures().into_iter().chain(rates).collect::<Vec<_>>());
    Ok(())
}

/// `slow_motion_caught` and `honest_demoted`.
pub fn witness_figures() -> [Figure; 2] {
    [
        ("slow_motion_caught", witness::slow_motion_caught(RUNS), Target::AtLeast(1.0)),
        ("honest_demoted", witness::honest_demoted(RUNS), Target::AtMost(0.01)),
    ]
}

/// The share of `trials` that come out true, each with dice of its own.
fn share(trials: u64, mut trial: impl FnMut(&mut dice::Dice) -> bool) -> f64 {
    (0..trials).filter(|&seed| trial(&mut dice::Dice::new(seed))).count() as f64 / trials as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slow_run_loses_the_level_and_honest_ones_keep_it() {
        assert_eq!(witness::slow_motion_caught(160), 1.0);
        assert_eq!(witness::honest_demoted(100), 0.0);
    }
}
