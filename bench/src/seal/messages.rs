//! A sealed message from end to end, beside bare MLS.

use anyhow::Result;
use cpu_time::ProcessTime;

use super::{
    bare,
    nodes::{Pair, Way},
};
use crate::report::{Target, median};

/// Many short ones, so that whatever else the machine does slows both sides of a ratio alike.
const ROUNDS: usize = 51;
const MESSAGES: usize = 400;

/// CPU-seconds for each message.
struct Round {
    library: f64,
    own: f64,
    nodes: f64,
    one_at_a_time: f64,
}

pub fn figures() -> Result<Vec<(&'static str, f64, Target)>> {
    let (mut library, mut own) = (bare::library()?, bare::own()?);
    let (mut direct, mut relayed) = (Pair::new(Way::Direct)?, Pair::new(Way::Relay)?);
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push(Round {
            library: cpu_per_message(|| (0..MESSAGES).try_for_each(|_| library()))?,
            nodes: cpu_per_message(|| direct.deliver(MESSAGES))?,
            own: cpu_per_message(|| (0..MESSAGES).try_for_each(|_| own()))?,
            one_at_a_time: cpu_per_message(|| direct.deliver_in_bursts(MESSAGES, 1))?,
        });
    }
    relayed.deliver(MESSAGES)?;
    let ((message, ack), (relayed_message, relayed_ack)) =
        (direct.wire_bytes(), relayed.wire_bytes());

    let of_rounds = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
    Ok(vec![
        ("vs_bare_mls", of_rounds(|r| r.library / r.nodes), Target::AtLeast(0.7)),
        ("acked_per_cpu_s", of_rounds(|r| 1.0 / r.nodes), Target::AtLeast(2_500.0)),
        ("message_bytes", message, Target::AtMost(320.0)),
        ("ack_bytes", ack, Target::AtMost(64.0)),
        ("vs_own_mls", of_rounds(|r| r.own / r.nodes), Target::None),
        ("one_at_a_time_vs_own_mls", of_rounds(|r| r.own / r.one_at_a_time), Target::None),
        ("bare_mls_per_cpu_s", of_rounds(|r| 1.0 / r.library), Target::None),
        ("own_mls_per_cpu_s", of_rounds(|r| 1.0 / r.own), Target::None),
        ("relayed_message_bytes", relayed_message, Target::None),
        ("relayed_ack_bytes", relayed_ack, Target::None),
    ])
}

fn cpu_per_message(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = ProcessTime::try_now()?;
    work()?;
    Ok(start.try_elapsed()?.as_secs_f64() / MESSAGES as f64)
}
