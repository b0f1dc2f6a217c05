use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_game::tape::Tape;
use reprise_protocol::{Challenge, Run};
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Error, Game, Level, Player, Result, Stats, api::not_ours};

const FORMAT: u32 = 1;

/// All that it takes to play a run again.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Replay {
    /// The game's name.
    pub game: String,
    /// The hash of the game's version.
    pub version: String,
    /// What the game starts from.
    pub seed: u64,
    /// How many inputs the tape holds.
    pub frames: u32,
    /// The inputs, packed.
    pub tape: Vec<u8>,
    /// Computed, if the replay is from the server. Otherwise they are a claim, and may be none.
    pub stats: Stats,
    /// Only a replay from the server has this, a level and a receipt.
    pub player: Option<Player>,
    /// How far the server trusts it.
    pub level: Option<Level>,
    /// The server's signature of its result.
    pub receipt: Option<String>,
    /// Only a [recording's own](super::Recording::replay) has these.
    pub checkpoints: Vec<Checkpoint>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ReplayFile {
    format: u32,
    game: String,
    version: String,
    seed: String,
    frames: u32,
    stats: Stats,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Player>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<Level>,
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checkpoints: Vec<Checkpoint>,
    tape: String,
}

impl Replay {
    /// A replay file, which `reprise verify` reads.
    pub fn to_json(&self) -> String {
        let Self { game, version, seed, frames, tape, stats, player, level, receipt, checkpoints } =
            self.clone();
        let (format, seed, tape) = (FORMAT, seed.to_string(), BASE64_STANDARD.encode(tape));
        let file = ReplayFile {
            format,
            game,
            version,
            seed,
            frames,
            stats,
            player,
            level,
            receipt,
            checkpoints,
            tape,
        };
        serde_json::to_string(&file).expect("its maps have strings for keys")
    }

    /// Each frame's input, in order.
    pub fn inputs(&self, game: &Game) -> Result<impl ExactSizeIterator<Item = u64> + use<'_>> {
        let tape = Tape::new(game.input_bits, self.frames, &self.tape);
        Ok(tape.map_err(|error| Error::InvalidInput(error.to_string()))?.inputs())
    }

    pub(super) fn of_run(Run { ticket, frames, tape, claimed, .. }: Run) -> Self {
        let (game, version, seed) = (ticket.game, ticket.version, ticket.seed);
        Self::of_challenge(Challenge { game, version, seed, frames, tape, claimed })
    }

    pub(super) fn of_challenge(challenge: Challenge) -> Self {
        let Challenge { game, version, seed, frames, tape, claimed: stats } = challenge;
        Self { game, version, seed, frames, tape, stats, ..Self::default() }
    }

    pub(super) fn into_challenge(self) -> Challenge {
        let Self { game, version, seed, frames, tape, stats: claimed, .. } = self;
        Challenge { game, version, seed, frames, tape, claimed }
    }
}

impl ReplayFile {
    pub fn read(self) -> Result<Replay> {
        let Self {
            format,
            game,
            version,
            seed,
            frames,
            stats,
            player,
            level,
            receipt,
            checkpoints,
            tape,
        } = self;
        if format > FORMAT {
            let cause = format!("replay format {format} needs a newer release of Reprise");
            return Err(Error::InvalidInput(cause));
        }
        let seed = seed.parse().map_err(not_ours)?;
        let tape = BASE64_STANDARD.decode(tape).map_err(not_ours)?;
        Ok(Replay { game, version, seed, frames, tape, stats, player, level, receipt, checkpoints })
    }
}
