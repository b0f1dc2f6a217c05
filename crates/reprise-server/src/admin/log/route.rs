use axum::Json;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Action, Renaming, Source};
use crate::{
    admin::{paging::Paging, players},
    app::{AppState, Routes},
    config::instant,
    http::{Asked, CursorQuery, LimitQuery, Problem},
    operator::Operator,
    players::{Player, PlayerId},
    store::{self, Sql, StoreError, StoreResult},
};

pub(in crate::admin) fn routes() -> Routes {
    Routes::new().routes(routes!(get_log))
}

#[derive(Serialize, ToSchema)]
struct Log {
    entries: Vec<LogEntry>,
    /// The cursor of the next page; null on the last.
    #[schema(required)]
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct LogEntry {
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
    source: Source,
    action: Action,
    #[schema(required)]
    reason: Option<String>,
    /// Whom it was about. This, `run` and `renaming` become null when the player is deleted.
    #[schema(required)]
    player: Option<Player>,
    #[schema(required)]
    run: Option<String>,
    #[schema(required)]
    renaming: Option<Renaming>,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct LogQuery {
    /// Lists only what was done to the player with this id, or to their runs.
    #[param(value_type = Option<String>)]
    player: String,
}

/// Lists the operator's actions, newest first.
#[utoipa::path(
    get, path = "/v1/admin/log", security(("operator" = [])),
    params(LogQuery, LimitQuery, CursorQuery), responses((status = 200, body = Log), Problem),
)]
async fn get_log(
    app: AppState,
    _: Operator,
    Asked(query): Asked<LogQuery>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<Log>, Problem> {
    let (LogQuery { player }, paging) = (query?, Paging::new(limit, cursor)?);
    let about = if player.is_empty() { None } else { Some(players::find(&app, &player).await?) };
    let scan =
        app.store.scan(move |sql| paging.read(&ids(sql, about, paging)?, |id| entry(sql, id)));
    let (entries, next) = scan.await?;
    Ok(Json(Log { entries, next }))
}

fn ids(sql: &Sql, about: Option<PlayerId>, paging: Paging) -> StoreResult<Vec<i64>> {
    match about {
        None => sql.all(
            "SELECT id FROM operator_log WHERE id < $1 ORDER BY id DESC LIMIT $2",
            &[&paging.before, &paging.ids_wanted()],
            |row| row.take(),
        ),
        Some(player) => sql.all(
            "SELECT entry_id FROM operator_log_subjects WHERE player_id = $3 AND entry_id < $1
             ORDER BY entry_id DESC LIMIT $2",
            &[&paging.before, &paging.ids_wanted(), &player.0],
            |row| row.take(),
        ),
    }
}

fn entry(sql: &Sql, id: i64) -> StoreResult<LogEntry> {
    let entry = sql.optional(
        "SELECT l.acted_at, l.source, l.action, l.reason, t.public_id, s.renaming,
                p.id IS NOT NULL, p.public_id, p.name
         FROM operator_log l
         LEFT JOIN operator_log_subjects s ON s.entry_id = l.id
         LEFT JOIN players p ON p.id = s.player_id
         LEFT JOIN runs r ON r.id = s.run_id
         LEFT JOIN tickets t ON t.id = r.ticket_id
         WHERE l.id = $1",
        &[&id],
        |row| {
            Ok(LogEntry {
                at: instant(row.take()?),
                source: row.take::<String>()?.parse().map_err(StoreError::new)?,
                action: row.take_json()?,
                reason: row.take()?,
                run: row.take()?,
                renaming: row.take::<Option<store::Json<_>>>()?.map(|it| it.0),
                player: row.take::<bool>()?.then(|| Player::take(row)).transpose()?,
            })
        },
    );
    entry?.ok_or_else(|| StoreError::new("an entry of the log is gone"))
}
