//! A simulated day of one failure, online throughout, against the real server.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    thread,
};

use anyhow::Result;
use reprise_client::{
    Clock, Timestamp,
    telemetry::{Config, Ingest, Schema, Telemetry},
};

use super::server::{Server, yesterday};

const PER_SECOND: u64 = 15;
const FAILURES: u64 = PER_SECOND * 86_400;

pub struct Figures {
    pub rows: f64,
    pub count_error: f64,
    pub kib: f64,
}

pub fn measure(server: &Server) -> Result<Figures> {
    let bytes = Arc::new(AtomicU64::new(0));
    let tap = tap(server.address.parse()?, bytes.clone())?;
    let mut schema = Schema::new();
    schema.count("sends_failed", &["expired"])?;
    let series = schema.series("sends_failed", "expired")?;
    let ingest = Ingest::new(&format!("http://{tap}"), &server.add_app("storm")?)?;

    let start = yesterday()? * 1_000;
    let (mut config, now) = (Config::new(schema, ingest), Arc::new(AtomicU64::new(start)));
    let clock = now.clone();
    config.clock = Clock::new(move || Timestamp(clock.load(SeqCst)));
    let telemetry = Telemetry::in_memory(config)?;
    telemetry.turn_on()?;
    for failure in 0..FAILURES {
        now.store(start + failure * 1_000 / PER_SECOND, SeqCst);
        telemetry.emit(series, 0);
        if failure % (2 * PER_SECOND) == 0 {
            telemetry.sync()?;
        }
    }
    telemetry.flush()?;

    let (events, rows) = server.events_and_rows("storm")?;
    let kib = bytes.load(SeqCst) as f64 / 1024.0;
    Ok(Figures { rows, count_error: (events - FAILURES as f64).abs(), kib })
}

/// A way to the server that counts every byte, in both directions.
fn tap(server: SocketAddr, bytes: Arc<AtomicU64>) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || -> io::Result<()> {
        loop {
            let (near, far) = (listener.accept()?.0, TcpStream::connect(server)?);
            for (from, to) in [(near.try_clone()?, far.try_clone()?), (far, near)] {
                let bytes = bytes.clone();
                thread::spawn(move || forward(from, to, &bytes));
            }
        }
    });
    Ok(address)
}

fn forward(mut from: TcpStream, mut to: TcpStream, bytes: &AtomicU64) -> io::Result<()> {
    let mut buffer = [0; 4_096];
    to.set_nodelay(true)?;
    while let len @ 1.. = from.read(&mut buffer)? {
        bytes.fetch_add(len as u64, SeqCst);
        to.write_all(&buffer[..len])?;
    }
    to.shutdown(Shutdown::Write)
}
