//! A few seeds. `cargo xtask sim` runs many.

use reprise_sim::Report;

#[test]
fn every_fault_and_outcome_occurs_and_no_promise_is_broken() {
    let mut report = Report::default();
    while report.tally.counts().any(|(_, count)| count == 0) {
        assert!(report.seeds < 1_000, "something never occurs:\n{report}");
        report.add(reprise_sim::run_all(report.seeds..report.seeds + 50));
        assert!(report.violations.is_empty(), "{report}");
    }
}

#[test]
fn a_seed_replays_exactly() {
    for seed in 0..5 {
        assert_eq!(reprise_sim::run(seed, false), reprise_sim::run(seed, false), "seed {seed}");
    }
}
