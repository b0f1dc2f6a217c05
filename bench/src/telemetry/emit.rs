//! Held-back events against adds to an OpenTelemetry counter, each on one thread.

use std::hint::black_box;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use opentelemetry::{KeyValue, metrics::MeterProvider};
use opentelemetry_sdk::metrics::{ManualReader, SdkMeterProvider};
use reprise_client::telemetry::{Answer, Config, Limits, Schema, Telemetry};
use reprise_telemetry::{Pipe, Timestamp};

use crate::{process, report::median};

const ROUNDS: u64 = 21;
const EVENTS: u64 = 2_000_000;

pub struct Figures {
    pub host_ns: f64,
    pub host_vs_otel: f64,
    pub pipe_vs_otel: f64,
}

pub fn measure() -> Result<Figures> {
    // Without a reader, the SDK's counters do nothing.
    let provider = SdkMeterProvider::builder().with_reader(ManualReader::default()).build();
    let counter = provider.meter("bench").u64_counter("sends_failed").build();
    let attributes = [KeyValue::new("reason", "expired")];

    let (mut schema, folder) = (Schema::new(), process::folder_on_disk()?);
    schema.count("sends_failed", &["expired"])?;
    let series = schema.series("sends_failed", "expired")?;
    let mut pipe = Pipe::open(&schema, Limits::default(), [0; 32], Timestamp(0), [])?;
    let host = Telemetry::open(&folder, Config::new(schema, |_: &[u8]| Answer::Lost))?;
    pipe.turn_on();
    host.turn_on()?;

    let round = |_| {
        let otel = nanos_each(|| counter.add(1, black_box(&attributes)));
        let host = nanos_each(|| host.emit(black_box(series), black_box(0)));
        let pure = nanos_each(|| {
            black_box(&mut pipe).emit(black_box(Timestamp(0)), black_box(series), black_box(0));
        });
        [host, otel / host, otel / pure]
    };
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    for stats in [host.stats(), pipe.stats()] {
        ensure!(stats.dropped.held_back > ROUNDS * EVENTS - 1_000, "not held back: {stats:?}");
    }
    let [host_ns, host_vs_otel, pipe_vs_otel] =
        [0, 1, 2].map(|figure| median(rounds.iter().map(|round| round[figure])));
    Ok(Figures { host_ns, host_vs_otel, pipe_vs_otel })
}

fn nanos_each(mut event: impl FnMut()) -> f64 {
    let start = ThreadTime::now();
    (0..EVENTS).for_each(|_| event());
    start.elapsed().as_nanos() as f64 / EVENTS as f64
}
