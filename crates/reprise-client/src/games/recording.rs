//! A run that is being played.

use std::{fmt, time::Duration};

use reprise_game::tape::Recorder;
use reprise_protocol::{Ticket, Timeline};

use super::{
    Checkpoint, Error, Game, Games, Replay, Result, Stats,
    checkpoints::Checkpoints,
    ledger::{Ledger, Reading},
    runs::{self, Played},
    witness::Witness,
};
use crate::{MessageId, Reservation, Timestamp, random};

/// The most play that a crash loses.
const SAVE_EVERY: Duration = Duration::from_secs(3);
/// More than a ticket and a letter's framing add to a tape.
const LETTER_BYTES: u64 = 512;
/// A stat's length and value, besides its name.
const STAT_BYTES: u64 = 12;

/// What a run was started on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// A ticket that was drawn just now. The run is `online` if it arrives in time, and `witnessed`
    /// if it also kept its pace.
    Fresh,
    /// A ticket from the stock. The run is `offline`.
    Stocked,
    /// No ticket, so it will not be ranked.
    Practice,
    /// One of the player's attempts at a challenge. The run is `offline`.
    Challenge,
}

/// A run that is being played. It is saved as it goes, and dropping it submits what was played.
pub struct Recording {
    games: Games,
    game: Game,
    start: Start,
    seed: u64,
    ticket: Option<Ticket>,
    room: Option<Reservation>,
    recorder: Recorder<Vec<u8>>,
    checkpoints: Checkpoints,
    witness: Option<Witness>,
    /// The room for the tape and the timeline together.
    max_bytes: u64,
    max_frames: u32,
    saved_at: Option<Timestamp>,
    has_ended: bool,
}

impl Games {
    /// Starts a run on a fresh ticket, or else on one from the stock, or else as practice. Call it
    /// at the first frame. Room in the outbox is set aside first, and the ticket is off the stock
    /// on disk when it returns.
    pub fn start(&self, game: &Game) -> Result<Recording> {
        self.start_on(game, None)
    }

    /// Starts a run on a board that is a challenge, which uses one of the player's attempts. It
    /// fails unless the server gives a ticket, and after a lost answer the next call costs nothing.
    pub fn start_challenge(&self, game: &Game, board: &str) -> Result<Recording> {
        self.start_on(game, Some(board))
    }

    fn start_on(&self, game: &Game, challenge: Option<&str>) -> Result<Recording> {
        let (client, core, edition) = (&self.0.client, &self.0.core, game.edition());
        let delivery = &client.0.config.delivery;
        let names = game.stats.iter().map(|name| name.len() as u64 + STAT_BYTES);
        let besides_tape = LETTER_BYTES + names.sum::<u64>();
        let longest = besides_tape + game.input_bits.tape_bytes(game.limits.max_frames);
        let timeline = game.tick_rate.map(|rate| Timeline::max_bytes(game.limits.max_frames, rate));
        let wanted = longest + timeline.unwrap_or(0) as u64;
        let room = wanted.min(delivery.max_message_bytes.into()).min(delivery.outbox.bytes);
        let max_bytes = room.saturating_sub(besides_tape);
        let frames = max_bytes * 8 / u64::from(game.input_bits.get());

        let mut run = self.practice(game, random::number()?);
        run.room = Some(client.reserve(room)?);
        let (start, fresh, server_time) = if let Some(board) = challenge {
            let (ticket, server_time) = core.draw_attempt(&edition, board)?;
            (Start::Challenge, Some(ticket), server_time)
        } else if let Ok((ticket, time)) = core.draw(&edition, Some(core.api.quick_timeout)) {
            (Start::Fresh, Some(ticket), Some(time))
        } else {
            (Start::Stocked, None, None)
        };
        let taken = core.host.transact(move |host| {
            Ledger::edit(host, |ledger, host| {
                let reading = server_time.map(|server| Reading { server, device: host.now() });
                ledger.clock = reading.or(ledger.clock);
                let time = ledger.server_time(host.now());
                let book = ledger.use_book(&edition);
                let ticket = fresh.or_else(|| book.take(time));
                ledger.playing.extend(ticket.clone());
                ticket
            })
        })?;
        core.upkeep.ring();
        if let Some(ticket) = taken {
            run.max_frames = run.max_frames.min(frames.try_into().unwrap_or(u32::MAX));
            // A challenge's run is never witnessed, but its stamps show a clock that is slowed.
            let stamped = (start != Start::Stocked).then(|| ticket.id.clone());
            run.witness = game.tick_rate.map(|rate| Witness::start(self, rate, stamped));
            run.max_bytes = max_bytes;
            (run.start, run.seed, run.ticket) = (start, ticket.seed, Some(ticket));
        } else {
            run.release_room();
        }
        Ok(run)
    }

    /// Starts a run that will not be ranked, on any seed: that of a friend's replay, say.
    pub fn practice(&self, game: &Game, seed: u64) -> Recording {
        Recording {
            games: self.clone(),
            game: game.clone(),
            start: Start::Practice,
            seed,
            ticket: None,
            room: None,
            recorder: Recorder::new(game.input_bits, Vec::new()),
            checkpoints: Checkpoints::new(game.stats.len()),
            witness: None,
            max_bytes: 0,
            max_frames: game.limits.max_frames,
            saved_at: None,
            has_ended: false,
        }
    }
}

impl Recording {
    /// Whether it counts. Tell the player before the first frame.
    pub fn start(&self) -> Start {
        self.start
    }

    /// What to start the game with.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Its ticket's id, which is also the run's.
    pub fn ticket(&self) -> Option<&str> {
        self.ticket.as_ref().map(|ticket| &*ticket.id)
    }

    /// How many frames it has.
    pub fn frames(&self) -> u32 {
        self.recorder.frames()
    }

    /// How many it can have.
    pub fn max_frames(&self) -> u32 {
        self.max_frames
    }

    /// How many stamps the server has given it, toward `witnessed`. One comes every three seconds.
    pub fn stamps(&self) -> usize {
        self.witness.as_ref().map_or(0, Witness::stamps)
    }

    /// Appends a frame; give the game the same input. It waits for neither disk nor network. Call it
    /// as the frame is played: a wait of half a second between two calls is declared as a pause.
    pub fn record(&mut self, input: u64) -> Result<()> {
        let bits = self.game.input_bits.get();
        if self.has_ended {
            return Err(Error::RunEnded);
        } else if self.frames() >= self.max_frames {
            return Err(Error::TapeFull(self.max_frames));
        } else if input.unbounded_shr(bits.into()) != 0 {
            return Err(Error::InvalidInput(format!("{input} is wider than {bits} bits")));
        }
        self.recorder.record(input);
        if let Some(witness) = &mut self.witness {
            witness.frame(&self.recorder);
        }
        self.save_if_due();
        Ok(())
    }

    /// Notes some or all stats as the game shows them after the frames so far. Call it every so
    /// many frames, and `reprise verify` can say where a [`replay`](Self::replay) went out of step.
    /// They are neither stored nor submitted.
    pub fn checkpoint(&mut self, stats: Stats) -> Result<()> {
        self.check_stats(&stats)?;
        self.checkpoints.offer(Checkpoint { frames: self.frames(), stats });
        Ok(())
    }

    /// Returns once every frame so far is on disk. Call it when play pauses.
    pub fn save(&self) -> Result<()> {
        let Some(played) = self.played() else { return Ok(()) };
        Ok(self.games.0.core.host.transact(move |host| runs::save(host, &played))?)
    }

    /// Ends the run, and returns once it is in the outbox on disk, with the id that its
    /// [verdict](Games::verdict) will have. Practice has none. `claimed` is some, all or none of
    /// the stats as the game shows them. After an error it can be called again. A run that is being
    /// stamped waits for its last stamp, up to [`quick_timeout`](super::Options::quick_timeout).
    pub fn submit(&mut self, claimed: Stats) -> Result<Option<MessageId>> {
        self.check_stats(&claimed)?;
        let (timeline, room) = (self.close_timeline(), self.room);
        let id = match self.played() {
            Some(played) => (self.games.0.core.host)
                .transact(move |host| runs::submit(host, played, claimed, timeline, room))?,
            None => None,
        };
        self.end();
        Ok(id)
    }

    /// Ends the run without submitting it. Its ticket is not used again.
    pub fn discard(&mut self) -> Result<()> {
        if let Some(Played { ticket, .. }) = self.played() {
            self.games.0.core.host.transact(move |host| runs::discard(host, &ticket))?;
        }
        self.end();
        Ok(())
    }

    /// What has been played, with its checkpoints and no stats: to export, or to send as a challenge.
    pub fn replay(&self) -> Replay {
        let (game, version) = (self.game.name.clone(), self.game.version.clone());
        let (frames, tape) = (self.frames(), self.recorder.clone().finish());
        let checkpoints = self.checkpoints.kept().to_vec();
        Replay { game, version, seed: self.seed, frames, tape, checkpoints, ..Replay::default() }
    }

    fn check_stats(&self, stats: &Stats) -> Result<()> {
        if self.has_ended {
            return Err(Error::RunEnded);
        }
        match stats.keys().find(|stat| !self.game.stats.contains(stat)) {
            Some(stat) => Err(Error::InvalidInput(format!("{stat:?} is not a stat of this game"))),
            None => Ok(()),
        }
    }

    /// `None` if there is nothing to store.
    fn played(&self) -> Option<Played> {
        let ticket = self.ticket().filter(|_| !self.has_ended)?.into();
        Some(Played { ticket, frames: self.frames(), tape: self.recorder.clone().finish() })
    }

    /// In a small outbox the tape comes first.
    fn close_timeline(&mut self) -> Vec<u8> {
        if self.witness.as_ref().is_some_and(Witness::has_asked) {
            // The app may be ended during the wait. If the disk fails, the submission says so.
            self.save().ok();
        }
        let left = self.max_bytes.saturating_sub(self.game.input_bits.tape_bytes(self.frames()));
        let timeline = self.witness.as_mut().map(|witness| witness.close(&self.recorder));
        timeline.filter(|json| json.len() as u64 <= left).unwrap_or_default()
    }

    fn save_if_due(&mut self) {
        let now = self.games.0.client.0.config.clock.now();
        let is_due = |last: Timestamp| now.since(last).max(last.since(now)) >= SAVE_EVERY;
        if self.saved_at.is_none_or(is_due)
            && let Some(played) = self.played()
        {
            self.saved_at = Some(now);
            self.games.0.core.host.ask(move |host| drop(runs::save(host, &played)));
        }
    }

    fn end(&mut self) {
        self.has_ended = true;
        self.release_room();
    }

    fn release_room(&mut self) {
        if let Some(room) = self.room.take() {
            self.games.0.core.host.ask(move |host| host.node.release(room));
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let ended =
            if self.frames() > 0 { self.submit(Stats::new()).map(drop) } else { self.discard() };
        self.release_room();
        if let (Err(Error::Client(_)), Some(ticket)) = (ended, self.ticket.take()) {
            self.games.0.core.orphans.lock().push(ticket.id);
            self.games.0.core.upkeep.ring();
        }
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Recording");
        fields.field("start", &self.start).field("frames", &self.frames()).finish_non_exhaustive()
    }
}
