//! Each act's counts by kind, and then the figures of all together.

use anyhow::{Result, ensure};

use super::{act::Outcome, checks::Count, cluster::Engine};
use crate::report::{self, Target};

/// Fails if anything was lost, doubled or answered wrongly.
pub fn print(seed: u64, outcomes: &[Outcome]) -> Result<()> {
    outcomes.iter().for_each(print_act);
    let total = |of: &dyn Fn(&Outcome) -> u64| outcomes.iter().map(of).sum::<u64>() as f64;
    let of_kinds = |of: fn(&Count) -> u64| {
        total(&|outcome| outcome.findings.kinds.iter().map(|(_, count)| of(count)).sum())
    };
    report::print(&[
        ("acknowledged", of_kinds(|it| it.acknowledged), Target::AtLeast(100_000.0)),
        ("faults", total(&|it| it.faults.values().sum()), Target::AtLeast(100.0)),
        ("lost", of_kinds(|it| it.lost), Target::AtMost(0.0)),
        ("doubled", of_kinds(|it| it.doubled), Target::AtMost(0.0)),
        ("rank_disagreements", total(&|it| it.findings.rank_disagreements), Target::AtMost(0.0)),
        ("wrong_answers", total(&|it| it.wrong_answers), Target::AtMost(0.0)),
        ("seed", seed as f64, Target::None),
    ]);
    ensure!(outcomes.iter().all(Outcome::is_clean), "a promise was broken, with seed {seed}");
    Ok(())
}

fn print_act(outcome: &Outcome) {
    let Outcome { engine, faults, findings, retries, store_failures, wrong_answers } = outcome;
    let title = match engine {
        Engine::Postgres => "three nodes on PostgreSQL",
        Engine::Sqlite => "one node on SQLite",
    };
    println!("\n{title:<32} {:>14} {:>8} {:>8}", "acknowledged", "lost", "doubled");
    for (kind, Count { acknowledged, lost, doubled }) in &findings.kinds {
        println!("  {kind:<30} {acknowledged:>14} {lost:>8} {doubled:>8}");
    }
    let others = [
        ("ranks compared", findings.ranks_compared),
        ("ranks that disagree", findings.rank_disagreements),
        ("retries", *retries),
        ("store failures told", *store_failures),
        ("wrong answers", *wrong_answers),
    ];
    let faults = faults.iter().map(|(fault, &count)| (fault.name(), count));
    for (name, count) in others.into_iter().chain(faults) {
        println!("  {name:<30} {count:>14}");
    }
}
