//! A device: the native SDK on a store on disk, played by the bot.

use std::{
    io,
    ops::Range,
    path::PathBuf,
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use asteroids_bot::{INPUT_BITS, Run, STATS};
use reprise_client::{
    Client, Config, StoreKey,
    games::{Ending, Game, Games, Options, Recording, Start},
};
use reprise_game::tape::Tape;
use serde::{Deserialize, Serialize};

use super::{
    GAME,
    journal::{self, Journal, Line},
};

/// How soon a device is told that a network is back, as a phone's system would tell it.
const NOTICING: Duration = Duration::from_secs(3);
/// Longer than the longest backoff. A run that is still waiting then counts as lost.
const PATIENCE: Duration = Duration::from_secs(360);
const TWO_MINUTES: u32 = 7_200;

/// Played beforehand, since the bot is slower than the server.
pub static LONG_RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let played = (0..).map(|seed| asteroids_bot::play(seed, TWO_MINUTES));
    played.filter(|run| run.frames == TWO_MINUTES).take(16).collect()
});

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub folder: PathBuf,
    pub url: String,
    pub devices: Range<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Order {
    /// Until it has submitted so many in all, and none is waiting.
    PlayShortRuns(usize),
    StockUp,
    PlayLongRuns(usize),
    Reconnect,
}

struct Device {
    games: Games,
    journal: Journal,
    submitted: usize,
}

/// The main function of a process that takes its orders from standard input.
pub fn host_devices(plan: &str) -> Result<()> {
    let plan: Plan = serde_json::from_str(plan)?;
    let devices = plan.devices.clone().map(|number| Device::open(&plan, number));
    let mut devices = devices.collect::<Result<Vec<_>>>()?;
    for line in io::stdin().lines() {
        let order = serde_json::from_str(&line?)?;
        thread::scope(|scope| {
            let all: Vec<_> =
                devices.iter_mut().map(|device| scope.spawn(move || device.obey(order))).collect();
            all.into_iter()
                .try_for_each(|it| it.join().map_err(|_| anyhow!("a device panicked"))?)
        })?;
        println!("done");
    }
    Ok(())
}

/// Which of the long runs is played on a ticket. The server's copy of it is given that seed.
pub fn long_run_for(ticket: &str) -> &'static Run {
    &LONG_RUNS[ticket.bytes().map(usize::from).sum::<usize>() % LONG_RUNS.len()]
}

impl Device {
    fn open(plan: &Plan, number: usize) -> Result<Self> {
        let (home, key) = (plan.folder.join(number.to_string()), StoreKey::from_bytes([1; 32]));
        let client = Client::open(home, &key, Config::default())?;
        let mut options = Options::default();
        options.prepare_for_carriers = false;
        let games = Games::open_with(&client, &plan.url, options)?;
        let (journal, lines) =
            (Journal::open(&plan.folder, number)?, journal::read(&plan.folder, number)?);
        let submitted = lines.iter().filter(|line| matches!(line, Line::Submitted { .. })).count();
        Ok(Self { games, journal, submitted })
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::PlayShortRuns(count) => return self.play_short_runs(count),
            Order::StockUp => drop(self.games.stock_up(&self.games.game(GAME)?)?),
            Order::PlayLongRuns(count) => {
                let game = self.games.game(GAME)?;
                for _ in 0..count {
                    let recording = self.games.start(&game)?;
                    ensure!(recording.start() == Start::Stocked, "the stock ran out");
                    let run = long_run_for(recording.ticket().context("no ticket")?);
                    self.submit(recording, run)?;
                }
            }
            Order::Reconnect => self.games.network_is_back(),
        }
        Ok(())
    }

    fn play_short_runs(&mut self, count: usize) -> Result<()> {
        let game = self.meet_the_server()?;
        let (mut progress, mut noticed) = (Instant::now(), Instant::now());
        while (self.submitted < count || !self.games.waiting()?.is_empty())
            && progress.elapsed() < PATIENCE
        {
            let has_played = self.submitted < count && self.play_short_run(&game)?;
            if self.read_verdicts(Duration::from_millis(fastrand::u64(..1_000)))? || has_played {
                progress = Instant::now();
            }
            if noticed.elapsed() > NOTICING {
                self.games.network_is_back();
                noticed = Instant::now();
            }
        }
        while self.read_verdicts(Duration::ZERO)? {}
        Ok(())
    }

    fn meet_the_server(&mut self) -> Result<Game> {
        let began = Instant::now();
        loop {
            match self.games.player().and_then(|player| Ok((player, self.games.game(GAME)?))) {
                Ok((player, game)) => {
                    return self.journal.write(&Line::Player(player.id)).map(|()| game);
                }
                Err(error) if began.elapsed() > PATIENCE => return Err(error.into()),
                Err(_) => thread::sleep(Duration::from_millis(500)),
            }
        }
    }

    /// Up to four seconds of play in no time, so some are `too_fast` at first.
    fn play_short_run(&mut self, game: &Game) -> Result<bool> {
        let recording = self.games.start(game)?;
        if recording.start() == Start::Practice {
            return Ok(false);
        }
        let run = asteroids_bot::play(recording.seed(), fastrand::u32(30..240));
        self.submit(recording, &run).map(|()| true)
    }

    fn submit(&mut self, mut recording: Recording, run: &Run) -> Result<()> {
        let ticket = recording.ticket().context("no ticket")?.to_owned();
        let tape = Tape::new(INPUT_BITS, run.frames, &run.tape)?;
        tape.inputs().try_for_each(|input| recording.record(input))?;
        recording.submit(STATS.iter().map(|&name| name.into()).zip(run.stats.clone()).collect())?;
        self.submitted += 1;
        self.journal.write(&Line::Submitted { ticket })
    }

    fn read_verdicts(&mut self, wait: Duration) -> Result<bool> {
        let verdicts = self.games.verdicts(64, wait)?;
        for verdict in &verdicts {
            let (ticket, message) = (verdict.ticket.clone(), hex::encode(verdict.id.to_bytes()));
            let wave = match &verdict.ending {
                Ending::Accepted(run) => run.stats.get("wave").copied(),
                Ending::Refused { .. } | Ending::Failed { .. } => None,
            };
            self.journal.write(&Line::Verdict { ticket: ticket.clone(), message, wave })?;
            self.games.confirm_verdict(verdict.id)?;
            self.journal.write(&Line::Confirmed { ticket })?;
        }
        Ok(!verdicts.is_empty())
    }
}
