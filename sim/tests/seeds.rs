//! A few seeds. `cargo xtask sim` runs many.

use reprise_sim::{Report, World};

#[test]
fn every_fault_and_outcome_occurs_and_no_promise_is_broken() {
    let mut report = Report::default();
    while report.seeds == 0 || report.tally.counts().any(|(_, count)| count == 0) {
        assert!(report.seeds < 1_000, "something never occurs:\n{report}");
        let seeds = report.seeds..report.seeds + 50;
        report.add(reprise_sim::run_all(seeds.map(|seed| (World::Bare, seed))));
        assert!(report.violations.is_empty(), "{report}");
    }
}

#[test]
fn a_seed_replays_exactly() {
    for (world, seeds) in [(World::Bare, 5), (World::Sealed, 2)] {
        for seed in 0..seeds {
            let [first, again] = [(); 2].map(|()| reprise_sim::run(world, seed, false));
            assert_eq!(first, again, "{world} seed {seed}");
        }
    }
}
