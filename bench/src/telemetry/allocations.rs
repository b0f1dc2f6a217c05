//! Prints how many allocations a held-back event makes, by either route into the native host.

use anyhow::Result;
use reprise_client::telemetry::{Answer, Config, Schema, Telemetry};

fn main() -> Result<()> {
    let mut schema = Schema::new();
    schema.time("sends_failed", &["expired"])?;
    let series = schema.series("sends_failed", "expired")?;
    let telemetry = Telemetry::in_memory(Config::new(schema, |_: &[u8]| Answer::Lost))?;
    telemetry.turn_on()?;
    (0..500).for_each(|_| telemetry.emit(series, 0));

    let allocations = allocation_counter::measure(|| {
        for value in 0..1_000_000 {
            telemetry.emit(series, value);
            telemetry.emit_named("sends_failed", "expired", value).ok();
        }
    });
    println!("{}", allocations.count_total as f64 / telemetry.stats().dropped.held_back as f64);
    Ok(())
}
