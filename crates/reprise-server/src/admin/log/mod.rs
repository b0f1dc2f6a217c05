//! The log of what the operator changed, over the API or from the command line.

mod action;
mod reason;
mod route;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) use action::Action;
pub(super) use reason::Grounds;
pub use reason::Reason;
pub(super) use route::routes;

use crate::{
    Clock,
    app::App,
    config::Millis,
    players::PlayerId,
    runs::RunId,
    store::{Json, Sql, StoreResult},
};

/// When, how and why the operator acts.
pub(crate) struct Occasion {
    pub at: Millis,
    source: Source,
    reason: Reason,
}

#[derive(Clone, Copy, Serialize, ToSchema, strum::IntoStaticStr, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = ActionSource)]
enum Source {
    Api,
    CommandLine,
}

/// What the log forgets of an action when its player is deleted.
pub(super) struct Subject {
    pub player: PlayerId,
    pub run: Option<RunId>,
    pub renaming: Option<Renaming>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(super) struct Renaming {
    pub from: String,
    pub to: String,
}

impl From<PlayerId> for Subject {
    fn from(player: PlayerId) -> Self {
        Self { player, run: None, renaming: None }
    }
}

impl Occasion {
    pub(super) fn in_api(app: &App, reason: Reason) -> Self {
        Self { at: app.config.clock.now(), source: Source::Api, reason }
    }

    pub fn on_command_line(clock: &Clock) -> Self {
        Self { at: clock.now(), source: Source::CommandLine, reason: Reason::default() }
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    pub fn log(&self, sql: &Sql, action: Action) -> StoreResult<()> {
        self.insert(sql, action).map(drop)
    }

    pub(super) fn log_about(&self, sql: &Sql, action: Action, subject: Subject) -> StoreResult<()> {
        let (entry, Subject { player, run, renaming }) = (self.insert(sql, action)?, subject);
        sql.run(
            "INSERT INTO operator_log_subjects (entry_id, player_id, run_id, renaming)
             VALUES ($1, $2, $3, $4)",
            &[&entry, &player.0, &run.map(|run| run.0), &renaming.map(Json)],
        )
    }

    fn insert(&self, sql: &Sql, action: Action) -> StoreResult<i64> {
        let source: &str = self.source.into();
        sql.value(
            "INSERT INTO operator_log (acted_at, source, action, reason) VALUES ($1, $2, $3, $4)
             RETURNING id",
            &[&self.at, &source, &Json(action), &self.reason.text()],
        )
    }
}

/// It grows with every action.
pub(crate) fn last_action(sql: &Sql) -> StoreResult<i64> {
    sql.value("SELECT coalesce(max(id), 0) FROM operator_log", &[])
}
