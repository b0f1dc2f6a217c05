//! A few seeds. `cargo xtask sim` runs many.

#[test]
fn every_fault_and_outcome_occurs_and_no_promise_is_broken() {
    let report = reprise_sim::run_all(0..200);

    assert!(report.violations.is_empty(), "{report}");
    assert!(report.tally.counts().all(|(_, count)| count > 0), "{report}");
}

#[test]
fn a_seed_replays_exactly() {
    for seed in 0..5 {
        assert_eq!(reprise_sim::run(seed, false), reprise_sim::run(seed, false), "seed {seed}");
    }
}
