//! Streams that say when a board has changed. An event carries no news, so none can be missed or
//! be out of date: the client reads the board again.

use std::{convert::Infallible, sync::Arc};

use axum::{
    extract::State,
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};
use reprise_replay::manifest::Period;
use tokio::{
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};

use super::query::{Chosen, LadderQuery, Named};
use crate::{
    Config,
    app::{App, AppState},
    boards::ladder::LadderKey,
    http::{Asked, Code, Names, Peer, Problem},
    players::PlayerId,
    quota::{Lease, Quota},
    store::{Bell, Doorbell, Sql, StoreResult},
};

/// Thousands of streams look once a second, and must leave the store's connections to requests.
const LOOKS_AT_ONCE: usize = 2;

/// This server's open streams.
pub(crate) struct Live {
    seats: Quota<Peer>,
    looks: Semaphore,
    stopping: watch::Sender<bool>,
}

impl Live {
    pub fn new(config: &Config) -> Self {
        let total = config.boards.live_streams;
        let share = if config.rate_limits { config.boards.live_streams_per_address } else { total };
        Self {
            seats: Quota::new(total.into(), share.into()),
            looks: Semaphore::new(LOOKS_AT_ONCE),
            stopping: watch::Sender::new(false),
        }
    }

    /// Ends every stream.
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }
}

/// Makes every stream of a ladder that the player is on send an event.
pub(crate) fn announce_renaming(sql: &Sql, player: PlayerId) -> StoreResult<()> {
    let query = "UPDATE ladders SET changes = changes + 1
                 WHERE id IN (SELECT ladder_id FROM entries WHERE player_id = $1)";
    sql.run(query, &[&player.0])
}

/// Differs whenever a page of the ladder would, but for names that players change themselves.
#[derive(PartialEq)]
struct Stamp {
    ladder: Option<(i64, i64)>,
    period: Period,
    is_final: bool,
    is_filling: bool,
}

struct Watcher {
    app: Arc<App>,
    named: Named,
    seen: Stamp,
    doorbell: Doorbell,
    _seat: Lease<Peer>,
}

/// Sends the event `changed` at once, and again whenever the board has, at most once a second.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/live",
    params(("game" = String, Path), ("board" = String, Path), LadderQuery),
    responses((status = 200, content_type = "text/event-stream", body = String), Problem),
)]
pub(super) async fn watch_board(
    State(app): AppState,
    peer: Peer,
    Names((game, board)): Names<(String, String)>,
    Asked(ladder): Asked<LadderQuery>,
) -> Result<impl IntoResponse, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    let (doorbell, mut stopping) =
        (app.store.doorbells().listen(Bell::Commit), app.live.stopping.subscribe());
    let seen = stamp(&app, &named).await?;
    let mut seat = app.live.seats.lease(peer);
    if !seat.grow(1) {
        return Err(Code::Busy.because("too many live boards are open, or too many of yours"));
    }

    let watcher = Watcher { app, named, seen, doorbell, _seat: seat };
    let changes = stream::unfold(watcher, async |mut watcher| {
        watcher.next_change().await.ok().map(|()| ((), watcher))
    });
    let events = stream::iter([()])
        .chain(changes)
        .map(|()| Ok::<_, Infallible>(Event::default().event("changed").data("{}")))
        .take_until(async move { drop(stopping.wait_for(|&stop| stop).await) });
    // The header keeps nginx from holding events back.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())))
}

impl Watcher {
    async fn next_change(&mut self) -> Result<(), Problem> {
        let config = self.app.config.boards;
        loop {
            let rung = timeout(config.longest_wait, self.doorbell.rung());
            let _ = tokio::join!(rung, sleep(config.least_wait));
            let stamp = stamp(&self.app, &self.named).await?;
            if stamp != self.seen {
                self.seen = stamp;
                return Ok(());
            }
        }
    }
}

async fn stamp(app: &App, named: &Named) -> Result<Stamp, Problem> {
    let _turn = app.live.looks.acquire().await;
    let named = Named { now: app.config.clock.now(), ..named.clone() };
    let lookup = app.store.lookup_together(move |sql| {
        named.read(sql, |Chosen { board, period, level, now, .. }| {
            let ladder = LadderKey::new(&board, &period, level).stamp(sql)?;
            Ok(Stamp {
                ladder,
                period,
                is_final: period.is_final(now),
                is_filling: board.is_filling(),
            })
        })
    });
    lookup.await?
}
