use axum::Json;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{PlayerReport, not_found, with_id};
use crate::{
    admin::{
        Action, Occasion, Reason,
        log::{Grounds, Renaming, Subject},
    },
    app::{App, AppState, Routes},
    boards,
    http::{Names, Problem, SmallJson},
    operator::Operator,
    players::{Name, PlayerId},
    store::{Sql, StoreResult},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(ban_player))
        .routes(routes!(unban_player))
        .routes(routes!(rename_player))
}

type Answer = Result<Json<PlayerReport>, Problem>;

#[derive(Deserialize, ToSchema)]
struct ImposedName {
    /// It is checked as one that the player chose.
    name: String,
    /// For the log: one line of up to 500 characters.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    reason: Reason,
}

/// Takes a player off every board, and their runs out of the queue. The ranks close up.
#[utoipa::path(
    post, path = "/v1/admin/players/{id}/ban", security(("operator" = [])),
    params(("id" = String, Path)), request_body = Option<Grounds>,
    responses((status = 200, body = PlayerReport), Problem),
)]
async fn ban_player(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    SmallJson(Grounds { reason }): SmallJson<Grounds>,
) -> Answer {
    let occasion = Occasion::in_api(&app, reason);
    change(&app, id, move |sql, player| ban(sql, player, &occasion).map(Ok)).await
}

/// Ranks a banned player's runs again. Those with a flag to review go back into the queue.
#[utoipa::path(
    post, path = "/v1/admin/players/{id}/unban", security(("operator" = [])),
    params(("id" = String, Path)), request_body = Option<Grounds>,
    responses((status = 200, body = PlayerReport), Problem),
)]
async fn unban_player(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    SmallJson(Grounds { reason }): SmallJson<Grounds>,
) -> Answer {
    let occasion = Occasion::in_api(&app, reason);
    change(&app, id, move |sql, player| unban(sql, player, &occasion).map(Ok)).await
}

/// Changes a player's name, on every board.
#[utoipa::path(
    post, path = "/v1/admin/players/{id}/rename", security(("operator" = [])),
    params(("id" = String, Path)), request_body = ImposedName,
    responses((status = 200, body = PlayerReport), Problem),
)]
async fn rename_player(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    SmallJson(ImposedName { name, reason }): SmallJson<ImposedName>,
) -> Answer {
    let (name, occasion) = (Name::parse(&name)?, Occasion::in_api(&app, reason));
    change(&app, id, move |sql, player| rename(sql, player, &name, &occasion)).await
}

async fn change(
    app: &App,
    id: String,
    change: impl FnOnce(&Sql, PlayerId) -> StoreResult<Result<(), Problem>> + Send + 'static,
) -> Answer {
    let changed = app.store.write(move |sql| {
        let Some(player) = with_id(sql, &id)? else { return Ok(Err(not_found())) };
        match change(sql, player)? {
            Ok(()) => PlayerReport::of(sql, player).map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        }
    });
    changed.await?.map(Json)
}

fn ban(sql: &Sql, player: PlayerId, occasion: &Occasion) -> StoreResult<()> {
    let query = "UPDATE players SET banned_at = $2 WHERE id = $1 AND banned_at IS NULL";
    if sql.execute(query, &[&player.0, &occasion.at])? == 0 {
        return Ok(());
    }
    shelve_flags(sql, player, true)?;
    boards::reconsider(sql, player)?;
    occasion.log_about(sql, Action::Ban, player.into())
}

fn unban(sql: &Sql, player: PlayerId, occasion: &Occasion) -> StoreResult<()> {
    let query = "UPDATE players SET banned_at = NULL WHERE id = $1 AND banned_at IS NOT NULL";
    if sql.execute(query, &[&player.0])? == 0 {
        return Ok(());
    }
    shelve_flags(sql, player, false)?;
    boards::reconsider(sql, player)?;
    occasion.log_about(sql, Action::Unban, player.into())
}

fn shelve_flags(sql: &Sql, player: PlayerId, shelved: bool) -> StoreResult<()> {
    let query = "UPDATE flags SET shelved = $2
                 WHERE reviewed_at IS NULL AND run_id IN (SELECT id FROM runs WHERE player_id = $1)";
    sql.run(query, &[&player.0, &shelved])
}

fn rename(
    sql: &Sql,
    player: PlayerId,
    name: &Name,
    occasion: &Occasion,
) -> StoreResult<Result<(), Problem>> {
    let from: String = sql.value("SELECT name FROM players WHERE id = $1", &[&player.0])?;
    let to = match name.give_to(sql, player)? {
        Ok(renamed) if renamed.name != from => renamed.name,
        unchanged_or_refused => return Ok(unchanged_or_refused.map(drop)),
    };
    boards::announce_renaming(sql, player)?;
    let subject = Subject { renaming: Some(Renaming { from, to }), ..player.into() };
    occasion.log_about(sql, Action::Rename, subject).map(Ok)
}
