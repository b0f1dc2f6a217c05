use axum::{
    Json,
    extract::{Query, rejection::QueryRejection},
    http::{HeaderMap, header},
};
use jiff::Timestamp;
use reprise_replay::{Seed, manifest::Period};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Round, Terms};
use crate::{
    app::AppState,
    config::instant,
    games,
    http::{Code, Names, Problem},
    players::PlayerId,
    store::{Sql, StoreResult},
};

/// One period of a challenge.
#[derive(Serialize, ToSchema)]
pub(super) struct ChallengeStatus {
    state: ChallengeState,
    period: Period,
    /// The server's time, to count down by.
    #[schema(value_type = String, format = DateTime)]
    now: Timestamp,
    /// The version that it is played on. Until its first draw, that is the newest.
    version: String,
    /// How many tickets each player may draw.
    attempts: u32,
    /// How many of them the caller has not drawn; null without a token.
    #[schema(required)]
    attempts_left: Option<u32>,
    /// An unsigned 64-bit decimal; null until the period is final, or if nobody drew.
    #[schema(required, value_type = Option<String>)]
    seed: Option<Seed>,
}

/// `open` gives tickets, `closed` only takes their runs, and `final` shows everyone's replays.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ChallengeState {
    NotStarted,
    Open,
    Closed,
    Final,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PeriodQuery {
    /// Any instant in the period, in RFC 3339. If absent or empty, the current one or the nearest.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    period: String,
}

/// Gives a challenge's times and version, and with a token the caller's attempts left.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/challenge", security((), ("player" = [])),
    params(("game" = String, Path), ("board" = String, Path), PeriodQuery),
    responses((status = 200, body = ChallengeStatus), Problem),
)]
pub(super) async fn get_challenge(
    app: AppState,
    headers: HeaderMap,
    player: Result<PlayerId, Problem>,
    Names((game, board)): Names<(String, String)>,
    query: Result<Query<PeriodQuery>, QueryRejection>,
) -> Result<Json<ChallengeStatus>, Problem> {
    let player = headers.contains_key(header::AUTHORIZATION).then_some(player).transpose()?;
    let newest = games::find(&app, game.clone(), None).await?.hash;
    let Query(query) = query.map_err(|error| Code::InvalidInput.because(error.body_text()))?;
    let (asked, now) = (query.instant()?, instant(app.config.clock.now()));

    let terms = app.store.lookup(move |sql| Terms::near(sql, &game, &board, asked.unwrap_or(now)));
    let terms = terms.await??;
    if asked.is_some_and(|asked| terms.check_open(asked).is_err()) {
        return Err(Code::PeriodNotFound.because("the board has no period at that time"));
    }
    Ok(Json(app.store.lookup(move |sql| status(sql, &terms, player, newest, now)).await?))
}

fn status(
    sql: &Sql,
    terms: &Terms,
    player: Option<PlayerId>,
    newest: String,
    now: Timestamp,
) -> StoreResult<ChallengeStatus> {
    let Terms { attempts, period, .. } = *terms;
    let (state, round) = (ChallengeState::of(period, now), Round::find(sql, terms)?);
    let used = round.as_ref().zip(player).map(|(round, player)| round.attempts_used(sql, player));
    let used = used.transpose()?.unwrap_or(0);
    Ok(ChallengeStatus {
        state,
        period,
        now,
        attempts,
        attempts_left: player.map(|_| attempts.saturating_sub(used)),
        seed: round.as_ref().filter(|_| state == ChallengeState::Final).map(|round| round.seed),
        version: round.map_or(newest, |round| round.version.hash),
    })
}

impl ChallengeState {
    fn of(period: Period, now: Timestamp) -> Self {
        match period.end {
            _ if now < period.start => Self::NotStarted,
            _ if period.is_final(now) => Self::Final,
            Some(end) if end <= now => Self::Closed,
            _ => Self::Open,
        }
    }
}

impl PeriodQuery {
    fn instant(&self) -> Result<Option<Timestamp>, Problem> {
        let instant = (!self.period.is_empty()).then(|| self.period.parse()).transpose();
        instant.map_err(|_| {
            Code::InvalidInput.because("period must be an instant, like 2030-01-31T09:00:00Z")
        })
    }
}
