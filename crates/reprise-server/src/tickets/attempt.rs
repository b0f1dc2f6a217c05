//! A ticket on a challenge.

use axum::http::StatusCode;
use reprise_replay::Seed;

use super::{
    fresh_route::refusal,
    issued::{Issued, check_id, version_retired},
    queries::{self, Holder},
};
use crate::{
    app::App,
    challenges::{Round, Terms},
    config::instant,
    games,
    http::{Code, Problem},
    integrity::Drawer,
    store::{Sql, StoreResult},
};

/// A request for one of a player's attempts.
pub(super) struct Attempt {
    pub holder: Holder,
    pub board: String,
    /// The version that the device holds.
    pub version: Option<String>,
    /// The device's id for it.
    pub draw: Option<String>,
    pub drawer: Drawer,
}

type Drawn = Result<(StatusCode, Issued), Problem>;

impl Attempt {
    pub async fn draw(self, app: &App, bound: Option<u32>) -> Drawn {
        let held = games::find(app, self.holder.game.clone(), self.version.clone()).await?;
        self.draw.as_deref().map(|id| check_id("draw", id)).transpose()?;
        let blank = Issued::draw(&held, app.config.clock.now(), Default::default())?;
        app.store.write(move |sql| self.issue(sql, blank, bound)).await?
    }

    /// `blank` gives the ticket its id and its time, and the round its seed if it is the first.
    fn issue(&self, sql: &Sql, blank: Issued, bound: Option<u32>) -> StoreResult<Drawn> {
        let (Holder { player, game }, now) = (&self.holder, instant(blank.issued_at));
        let terms = match Terms::near(sql, game, &self.board, now)? {
            Ok(terms) => terms,
            Err(problem) => return Ok(Err(problem)),
        };
        if let Some(earlier) = self.earlier(sql, &terms)?.filter(|_| now < terms.final_at()) {
            return Ok(self.check_version(&earlier.version).map(|()| (StatusCode::OK, earlier)));
        }
        if let Err(problem) = terms.check_open(now) {
            return Ok(Err(problem));
        }
        let round = Round::find_or_begin(sql, &terms, blank.seed)?;
        let used = round.attempts_used(sql, *player)?;
        let ticket = on_round(blank, &terms, round.seed, &round.version.hash);
        let refused = self.check_round(&terms, &round, used).err();
        if let Some(problem) = refused.or(refusal(sql, &self.holder, &ticket, bound)?) {
            return Ok(Err(problem));
        }
        self.drawer.count_at_address(sql, 1)?;
        queries::insert_attempt(sql, *player, &round, used + 1, self.draw.as_deref(), &ticket)?;
        Ok(Ok((StatusCode::CREATED, ticket)))
    }

    fn earlier(&self, sql: &Sql, terms: &Terms) -> StoreResult<Option<Issued>> {
        let Some((draw, round)) = self.draw.as_ref().zip(Round::find(sql, terms)?) else {
            return Ok(None);
        };
        queries::of_draw(sql, self.holder.player, round.id, draw)
    }

    fn check_round(&self, terms: &Terms, round: &Round, used: u32) -> Result<(), Problem> {
        if used >= terms.attempts {
            let detail = format!("you have drawn all {} of this period's tickets", terms.attempts);
            return Err(Code::NoAttemptsLeft.because(detail));
        }
        self.check_version(&round.version.hash)?;
        if round.version.retired { Err(version_retired()) } else { Ok(()) }
    }

    fn check_version(&self, played: &str) -> Result<(), Problem> {
        if self.version.as_ref().is_none_or(|held| held == played) {
            return Ok(());
        }
        let detail = format!("this period of the challenge is played on version {played}");
        Err(Code::ChallengeVersionDiffers.because(detail))
    }
}

fn on_round(blank: Issued, terms: &Terms, seed: Seed, version: &str) -> Issued {
    Issued { seed, version: version.into(), expires_at: terms.final_at().as_millisecond(), ..blank }
}
