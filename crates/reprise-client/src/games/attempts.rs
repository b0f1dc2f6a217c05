//! Boards that are challenges, where each ticket is one of the player's few attempts.

use reprise_protocol::Ticket;
use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use super::{
    Core, Games, Result,
    boards::timestamp,
    book::{Edition, Issued},
    ledger,
};
use crate::{Timestamp, random};

/// The current period of a board that is a challenge, or else the nearest. Its times are by the
/// server's clock.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChallengeStatus {
    /// The version that it is played on, for [`Games::game_version`].
    pub version: String,
    /// How many tickets each player may draw.
    pub attempts: u32,
    /// How many of them this player has not drawn.
    pub attempts_left: u32,
    /// The server's time.
    pub now: Timestamp,
    /// From when it gives tickets.
    pub start: Timestamp,
    /// From when it gives none.
    pub end: Timestamp,
    /// From when it takes no runs, and shows everyone's replays.
    pub final_at: Timestamp,
}

#[derive(Deserialize)]
struct Status {
    version: String,
    attempts: u32,
    attempts_left: Option<u32>,
    now: jiff::Timestamp,
    period: Period,
}

#[derive(Deserialize)]
struct Period {
    start: jiff::Timestamp,
    end: jiff::Timestamp,
    final_at: jiff::Timestamp,
}

impl Games {
    /// The times of a board that is a challenge, and the player's attempts left.
    pub fn challenge_status(&self, game: &str, board: &str) -> Result<ChallengeStatus> {
        let (core, path) = (&self.0.core, ["games", game, "boards", board, "challenge"]);
        let Status { version, attempts, attempts_left, now, period } =
            core.ask(|api| core.signed(api.get(&path, &[])).json())?;
        let [now, start, end, final_at] =
            [now, period.start, period.end, period.final_at].map(timestamp);
        let attempts_left = attempts_left.unwrap_or(attempts);
        Ok(ChallengeStatus { version, attempts, attempts_left, now, start, end, final_at })
    }
}

impl Core {
    /// A ticket, and the server's time unless it was issued earlier.
    ///
    /// The draw's id is on disk before it is sent, and until its ticket is taken, so a lost answer
    /// costs no attempt. Of threads that asked with the same id, all but one ask anew.
    pub fn draw_attempt(&self, edition: &Edition, board: &str) -> Result<(Ticket, Option<i64>)> {
        let token = self.account(None)?.token;
        let record = format!("games/draws/{}/{board}", edition.game);
        loop {
            let draw = self.name_draw(record.clone())?;
            let (issued, is_new): (Issued, _) = self.ask(|api| {
                let body = json!({ "version": edition.version, "challenge": board, "draw": draw });
                let request = api.send(Method::POST, &["games", &edition.game, "tickets"], body);
                let answer = request.token(&token).answer()?;
                Ok((answer.json()?, answer.is_new))
            })?;
            if self.take_draw(record.clone(), draw)? {
                let server_time = is_new.then(|| issued.issued_at());
                return Ok((issued.ticket(edition), server_time));
            }
        }
    }

    fn name_draw(&self, record: String) -> Result<String> {
        let new_id = hex::encode(random::bytes::<16>()?);
        Ok(self.host.transact(move |host| {
            let id = ledger::read(host, &record)?.unwrap_or(new_id);
            ledger::write(host, &record, &id);
            Ok(id)
        })?)
    }

    fn take_draw(&self, record: String, id: String) -> Result<bool> {
        Ok(self.host.transact(move |host| {
            let is_ours = ledger::read(host, &record)? == Some(id);
            if is_ours {
                host.set_record(&record, None);
            }
            Ok(is_ours)
        })?)
    }
}
