//! Verifying on the device, with the two calls that the server makes.

use std::time::Instant;

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::{BACKSTOP, Outcome, Reason, Rejection, Sandbox, Submission};

use super::{Check, Error, Games, Replay, book::Edition};

/// Longer than any game's name or version.
const MAX_NAME_BYTES: usize = 128;

/// The sandbox, which is made when first needed, and the version that it compiled last.
#[derive(Default)]
pub(super) struct Referee {
    sandbox: Option<Sandbox>,
    compiled: Option<(Edition, reprise_replay::Game)>,
}

impl Games {
    /// Plays a replay again in its version's module, which is fetched unless it is stored. It
    /// takes up to 10 s besides fetching and compiling.
    pub fn check(&self, replay: &Replay) -> Check {
        match self.play_again(replay) {
            Ok(Outcome { stats, finished, .. }) => Check::Verified { stats, finished },
            Err(check) => check,
        }
    }

    fn play_again(&self, replay: &Replay) -> Result<Outcome, Check> {
        if replay.game.len().max(replay.version.len()) > MAX_NAME_BYTES {
            return Err(no_such_version());
        }
        let edition = Edition { game: replay.game.clone(), version: replay.version.clone() };
        let Referee { sandbox, compiled } = &mut *self.0.referee.lock();
        let (_, game) = match compiled.take().filter(|(last, _)| *last == edition) {
            Some(last) => compiled.insert(last),
            None => compiled.insert((edition.clone(), self.compile(sandbox, &edition)?)),
        };
        let submission = Submission {
            frames: replay.frames.into(),
            tape: BASE64_STANDARD.encode(&replay.tape),
            sha256: None,
            claimed: Some(replay.stats.clone()),
        };
        let run = submission.check(game.manifest())?;
        Ok(game.verify(replay.seed, run, Instant::now() + BACKSTOP)?.outcome)
    }

    fn compile(
        &self,
        sandbox: &mut Option<Sandbox>,
        edition: &Edition,
    ) -> Result<reprise_replay::Game, Check> {
        let (manifest, module) =
            self.files(&self.game_version(&edition.game, &edition.version)?)?;
        let sandbox = match sandbox {
            Some(sandbox) => sandbox,
            None => sandbox.insert(Sandbox::new(1).map_err(unchecked)?),
        };
        sandbox.compile(&manifest, &module).map_err(unchecked)
    }
}

impl From<Error> for Check {
    fn from(error: Error) -> Self {
        if error.is_no_such_version() { no_such_version() } else { unchecked(error) }
    }
}

impl From<Rejection> for Check {
    fn from(Rejection { reason, detail }: Rejection) -> Self {
        match reason {
            Reason::TimedOut | Reason::WorkerFailed => Self::Unchecked { detail },
            _ => Self::Disproved { code: reason.code().into(), detail },
        }
    }
}

fn no_such_version() -> Check {
    let detail = "the server has no such game, or no such version of it".into();
    Check::Disproved { code: "version_not_found".into(), detail }
}

fn unchecked(why: impl ToString) -> Check {
    Check::Unchecked { detail: why.to_string() }
}
