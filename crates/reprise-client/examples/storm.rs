//! An app that fails fifteen times a second for three simulated days, up to now. It is online for
//! two hours a day, and restarts every five.
//!
//! `storm FOLDER SERVER_URL APP_KEY`

use std::{
    error::Error,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{SystemTime, UNIX_EPOCH},
};

use reprise_client::{
    Clock, Timestamp,
    telemetry::{Answer, Config, Ingest, Schema, Telemetry, Uplink},
};

const MINUTE: u64 = 60_000;
const MINUTES: u64 = 3 * 24 * 60;
const FAILURES_A_MINUTE: u64 = 15 * 60;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, server, key] = &arguments[..] else {
        return Err("usage: storm FOLDER SERVER_URL APP_KEY".into());
    };
    let mut schema = Schema::new();
    schema.count("saves_failed", &["disk_full", "denied"])?;
    schema.time("levels_loaded", &["forest"])?;
    schema.watch(&["unsaved_games"])?;
    let disk_full = schema.series("saves_failed", "disk_full")?;
    let forest = schema.series("levels_loaded", "forest")?;
    let unsaved = schema.queue("unsaved_games")?;

    let start = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as u64 - MINUTES * MINUTE;
    let elapsed = Arc::new(AtomicU64::new(0));
    let (ingest, time) = (Ingest::new(server, key)?, elapsed.clone());
    let mut config = Config::new(schema, move |batch: &[u8]| {
        if is_online(time.load(Relaxed) / MINUTE) { ingest.post(batch) } else { Answer::Lost }
    });
    let time = elapsed.clone();
    config.clock = Clock::new(move || Timestamp(start + time.load(Relaxed)));

    let mut telemetry = Telemetry::open(folder, config.clone())?;
    telemetry.turn_on()?;
    for minute in 0..MINUTES {
        for failure in 0..FAILURES_A_MINUTE {
            elapsed.store(minute * MINUTE + failure * MINUTE / FAILURES_A_MINUTE, Relaxed);
            telemetry.emit(disk_full, 0);
        }
        // A real app leaves this to the background, which cannot keep up with a simulated clock.
        if minute % 30 == 0 {
            telemetry.emit(forest, fastrand::u32(10..60) * fastrand::u32(5..40));
            telemetry.depth(unsaved, (minute % 300) as u32);
            telemetry.sync()?;
        }
        if minute % 300 == 299 {
            telemetry.close()?;
            telemetry = Telemetry::open(folder, config.clone())?;
        }
    }
    telemetry.flush()?;

    let stats = telemetry.stats();
    println!("{} failures; {stats:#?}", MINUTES * FAILURES_A_MINUTE);
    if stats.queued > 0 { Err("the server did not take everything".into()) } else { Ok(()) }
}

fn is_online(minute: u64) -> bool {
    minute / 60 % 24 >= 22
}
