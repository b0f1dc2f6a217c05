//! Every device comes back at once with a full book of two-minute runs.

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;

use super::{
    DEVICES,
    device::{Order, long_run_for},
    fleet::{Crew, order_all},
    network::{Network, Weather},
    server::{self, Server},
    wire::{Wire, second_word},
};
use crate::process;

/// Enough to keep two slots and the writer busy, and too few to be refused.
const FEEDERS: usize = 32;
const STALLED: Duration = Duration::from_secs(360);

pub struct Drain {
    pub requests_per_run: f64,
    pub vs_ideal: f64,
}

pub fn run(runs_each: usize) -> Result<Drain> {
    let (scratch, copy) = (process::folder_on_disk()?, process::folder_on_disk()?);
    let (folder, runs) = (scratch.path(), DEVICES * runs_each);
    let server = Server::start(folder, runs_each)?;
    let network = Network::start(server.address)?;
    let mut fleet = Crew::start_all(folder, network.address)?;
    order_all(&mut fleet, Order::StockUp)?;
    network.state().weather = Weather::Down;
    order_all(&mut fleet, Order::PlayLongRuns(runs_each))?;

    drop(server);
    age_and_reseed_tickets(folder)?;
    fs::copy(server::database(folder), server::database(copy.path()))?;
    let server = Server::start(folder, runs_each)?;

    let mut state = network.state();
    (state.server, state.weather, state.requests) = (server.address, Weather::Good, 0);
    let began = Instant::now();
    state.last_accepted = began;
    drop(state);
    order_all(&mut fleet, Order::Reconnect)?;
    while network.state().runs.len() < runs {
        ensure!(network.state().last_accepted.elapsed() < STALLED, "the runs stopped coming");
        thread::sleep(Duration::from_millis(50));
    }
    drop((fleet, server));

    let mut state = network.state();
    let seconds = (state.last_accepted - began).as_secs_f64();
    let requests = state.runs.drain().map(|(_, run)| run.request).collect();
    let ideal = feed_at_capacity(copy.path(), requests)?;
    println!("{runs} runs drained in {seconds:.1} s, and in {ideal:.1} s when fed at capacity");
    Ok(Drain { requests_per_run: state.requests as f64 / runs as f64, vs_ideal: seconds / ideal })
}

/// As if they were drawn yesterday, with the seeds that the bot played.
fn age_and_reseed_tickets(folder: &Path) -> Result<()> {
    let mut store = rusqlite::Connection::open(server::database(folder))?;
    let transaction = store.transaction()?;
    let tickets = transaction
        .prepare("SELECT public_id FROM tickets")?
        .query_map((), |row| row.get(0))?
        .collect::<Result<Vec<String>, _>>()?;
    for ticket in tickets {
        transaction.execute(
            "UPDATE tickets SET seed = ?2, issued_at = issued_at - 86400000 WHERE public_id = ?1",
            (&ticket, long_run_for(&ticket).seed.cast_signed()),
        )?;
    }
    Ok(transaction.commit()?)
}

/// The same bytes, through the same network, to the database as it was. Returns the seconds.
fn feed_at_capacity(folder: &Path, requests: Vec<Vec<u8>>) -> Result<f64> {
    let server = Server::start(folder, 1)?;
    let (network, requests) = (Network::start(server.address)?, Mutex::new(requests));
    let feed = || {
        let (mut wire, next) = (Wire::to(network.address)?, || requests.lock().pop());
        while let Some(request) = next() {
            let mut answer = wire.exchange(&request)?;
            while second_word(&answer) == "503" {
                answer = wire.exchange(&request)?;
            }
            ensure!(second_word(&answer) == "201", "{}", String::from_utf8_lossy(&answer));
        }
        Ok(())
    };
    let began = Instant::now();
    thread::scope(|scope| {
        let feeders = [(); FEEDERS].map(|()| scope.spawn(feed));
        feeders
            .into_iter()
            .try_for_each(|it| it.join().map_err(|_| anyhow!("a feeder panicked"))?)
    })?;
    Ok(began.elapsed().as_secs_f64())
}
