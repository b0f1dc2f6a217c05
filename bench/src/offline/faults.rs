//! Devices play while links are cut, answers are dropped, and both ends are killed. Then what each
//! device saw is held against the server's boards.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::mpsc::TryRecvError,
    thread,
    time::Duration,
};

use anyhow::{Result, bail};

use super::{
    DEVICES, GAME, ONE_BOOK,
    device::Order,
    fleet::{Crew, PROCESSES},
    journal::{self, Line},
    network::{Network, Weather},
    server::Server,
};
use crate::process;

const BETWEEN_BLOWS: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Counts {
    pub runs: usize,
    pub lost: usize,
    pub ranked_twice: usize,
    pub settled_twice: usize,
}

pub fn run(runs_each: usize) -> Result<Counts> {
    let scratch = process::folder_on_disk()?;
    let (folder, order) = (scratch.path(), Order::PlayShortRuns(runs_each));
    let mut server = Server::start(folder, ONE_BOOK)?;
    let network = Network::start(server.address)?;
    let mut fleet = Crew::start_all(folder, network.address)?;
    fleet.iter_mut().try_for_each(|crew| crew.order(order))?;

    let (mut dice, mut playing) = (fastrand::Rng::with_seed(1), Vec::from_iter(0..PROCESSES));
    let (mut server_kills, mut device_kills, mut outages) = (0, 0, 0);
    while !playing.is_empty() {
        network.state().weather = Weather::Bad;
        let victim = dice.usize(..PROCESSES);
        match dice.u8(..8) {
            0 => {
                drop(server);
                server = Server::start(folder, ONE_BOOK)?;
                network.state().server = server.address;
                server_kills += 1;
            }
            1 | 2 if playing.contains(&victim) => {
                drop(fleet.remove(victim));
                fleet.insert(victim, Crew::start(folder, network.address, victim)?);
                fleet[victim].order(order)?;
                device_kills += DEVICES / PROCESSES;
            }
            3 => (network.state().weather, outages) = (Weather::Down, outages + 1),
            _ => {}
        }
        thread::sleep(BETWEEN_BLOWS);
        playing = still_playing(&fleet, playing)?;
    }
    drop(fleet);

    let state = network.state();
    println!(
        "{} requests, {} of them lost or answered by a portal; {outages} outages; the server \
         was killed {server_kills} times, and a device {device_kills} times",
        state.requests, state.faults,
    );
    let ranked_twice = state.runs.values().filter(|run| run.created > 1).count();
    let mut counts = Counts { ranked_twice, ..Counts::default() };
    (0..DEVICES).try_for_each(|device| counts.add(folder, device, &server))?;
    Ok(counts)
}

fn still_playing(fleet: &[Crew], playing: Vec<usize>) -> Result<Vec<usize>> {
    let mut still = Vec::new();
    for index in playing {
        match fleet[index].done.try_recv() {
            Ok(()) => {}
            Err(TryRecvError::Empty) => still.push(index),
            Err(TryRecvError::Disconnected) => bail!("a process of devices failed"),
        }
    }
    Ok(still)
}

impl Counts {
    fn add(&mut self, folder: &Path, device: usize, server: &Server) -> Result<()> {
        let (mut player, mut waves) = (String::new(), HashMap::new());
        let (mut messages, mut confirmed) = (HashMap::new(), HashSet::new());
        for line in journal::read(folder, device)? {
            match line {
                Line::Player(id) => player = id,
                Line::Submitted { ticket } => drop(waves.entry(ticket).or_insert(None)),
                // Until it is confirmed, a verdict is rightly read again after a kill.
                Line::Verdict { ticket, message, wave } => {
                    let first = messages.entry(ticket.clone()).or_insert(message.clone());
                    self.settled_twice +=
                        usize::from(*first != message || confirmed.contains(&ticket));
                    waves.insert(ticket, wave);
                }
                Line::Confirmed { ticket } => drop(confirmed.insert(ticket)),
            }
        }
        let entry = server.get(&format!("/v1/games/{GAME}/boards/sum/players/{player}"))?;
        let ranked = entry.and_then(|entry| entry["value"].as_i64()).unwrap_or(0);
        let accepted: i64 = waves.values().flatten().sum();
        self.runs += waves.len();
        self.lost += waves.values().filter(|wave| wave.is_none_or(|wave| wave < 1)).count();
        self.lost += usize::try_from(accepted - ranked).unwrap_or(0);
        self.ranked_twice += usize::try_from(ranked - accepted).unwrap_or(0);
        Ok(())
    }
}
