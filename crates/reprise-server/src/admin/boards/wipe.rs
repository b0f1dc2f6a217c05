use axum::http::StatusCode;
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    admin::{Action, Occasion, Reason},
    app::AppState,
    boards::{self, Chosen, Cursor, LadderQuery, Named},
    http::{Names, Problem, SmallJson},
    operator::Operator,
    store::{Sql, StoreResult},
};

#[derive(Deserialize, ToSchema)]
pub(super) struct WipeRequest {
    /// Its start, or any other instant in it. It has no default, since the current one may turn.
    #[schema(value_type = String, format = DateTime)]
    period: Timestamp,
    /// For the log: one line of up to 500 characters.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    reason: Reason,
}

/// Takes every run that is stored by now off one period of a board, for good.
#[utoipa::path(
    post, path = "/v1/admin/games/{game}/boards/{board}/wipe", security(("operator" = [])),
    params(("game" = String, Path), ("board" = String, Path)), request_body = WipeRequest,
    responses((status = 204), Problem),
)]
pub(super) async fn wipe_period(
    app: AppState,
    _: Operator,
    Names((game, board)): Names<(String, String)>,
    SmallJson(WipeRequest { period, reason }): SmallJson<WipeRequest>,
) -> Result<StatusCode, Problem> {
    let occasion = Occasion::in_api(&app, reason);
    let named = Named { game, board, ladder: Ok(LadderQuery::at(period)), now: occasion.at };
    let wiped = app.store.write(move |sql| match named.read(sql, Ok)? {
        Ok(chosen) => wipe(sql, chosen, &occasion).map(Ok),
        Err(problem) => Ok(Err(problem)),
    });
    wiped.await?.map(|()| StatusCode::NO_CONTENT)
}

/// Even a period with no entries is wiped, since it may have runs that are held or hidden.
fn wipe(sql: &Sql, chosen: Chosen, occasion: &Occasion) -> StoreResult<()> {
    let Chosen { board, period, level, .. } = chosen;
    let entries = boards::standings(sql, &board, &period, level, &Cursor::default(), 1)?.total;
    boards::wipe(sql, &board, &period, occasion.at)?;
    let (game, board) = (board.game, board.definition.name);
    occasion.log(sql, Action::Wipe { game, board, period: period.start, entries })
}
