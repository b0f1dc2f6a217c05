//! The delivery engine: alone, on disk against bare SQLite and Mosquitto, and moving a large file.

mod clients;
mod engines;
mod mqtt;
mod sqlite;

use anyhow::Result;

pub use clients::play_role;
use engines::Pair;

use crate::report::{self, Target, median};

const PAYLOAD: [u8; 100] = [7; 100];
/// Messages in flight, and in one commit, for all that is on disk.
const BATCH: usize = 100;
const ROUNDS: usize = 9;
const MESSAGES_IN_MEMORY: u32 = 100_000;
const MESSAGES_ON_DISK: usize = 20_000;
const FILE_BYTES: u64 = 1_000_000_000;

/// CPU-seconds for each message in memory, and messages a second on disk.
struct Round {
    no_backlog: f64,
    small_backlog: f64,
    large_backlog: f64,
    durable: f64,
    sqlite: f64,
    mqtt: f64,
}

pub fn run() -> Result<()> {
    let (mut idle, mut small, mut large) =
        (Pair::with_backlog(0)?, Pair::with_backlog(500)?, Pair::with_backlog(100_000)?);
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push(Round {
            no_backlog: idle.cpu_per_message(MESSAGES_IN_MEMORY)?,
            small_backlog: small.cpu_per_message(MESSAGES_IN_MEMORY)?,
            large_backlog: large.cpu_per_message(MESSAGES_IN_MEMORY)?,
            durable: clients::messages_per_second(MESSAGES_ON_DISK)?,
            sqlite: sqlite::rows_per_second(MESSAGES_ON_DISK)?,
            mqtt: mqtt::messages_per_second(MESSAGES_ON_DISK)?,
        });
    }
    let (overhead, ack) = idle.wire_bytes();
    let (media_rss_mib, media_seconds) = clients::move_file(FILE_BYTES)?;

    let of_rounds = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
    report::print(&[
        ("acked_per_cpu_s", of_rounds(|r| 1.0 / r.no_backlog), Target::AtLeast(500_000.0)),
        ("durable_vs_sqlite", of_rounds(|r| r.durable / r.sqlite), Target::AtLeast(0.25)),
        ("vs_mqtt_qos2", of_rounds(|r| r.durable / r.mqtt), Target::AtLeast(1.0)),
        ("backlog_growth", of_rounds(|r| r.large_backlog / r.small_backlog), Target::AtMost(2.0)),
        ("overhead_bytes", overhead as f64, Target::AtMost(24.0)),
        ("ack_bytes", ack as f64, Target::AtMost(24.0)),
        ("media_rss_mib", media_rss_mib, Target::AtMost(64.0)),
        ("durable_per_second", of_rounds(|r| r.durable), Target::None),
        ("sqlite_per_second", of_rounds(|r| r.sqlite), Target::None),
        ("mqtt_per_second", of_rounds(|r| r.mqtt), Target::None),
        ("media_mb_per_second", FILE_BYTES as f64 / 1e6 / media_seconds, Target::None),
    ]);
    Ok(())
}
