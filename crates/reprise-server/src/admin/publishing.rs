use axum::{Json, body::Body};
use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::{Manifest, Package};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Occasion, Reason, log::Grounds};
use crate::{
    app::{App, AppState, Routes},
    games::{BoardChoice, Offer, Release, Turn},
    http::{Code, Names, Problem, SmallJson, check_declared_size, parse_object, read_body},
    operator::Operator,
};

/// The largest module and view in base64, and the largest manifest.
const MAX_BODY_BYTES: u64 = 45 << 20;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(publish_game)).routes(routes!(roll_back))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Upload {
    manifest: Manifest,
    /// In standard base64; up to 16 MiB once decoded.
    module: String,
    /// The script that draws it, likewise.
    view: Option<String>,
    /// Needed for a new version of a game that the server has.
    boards: Option<BoardChoice>,
    /// For the log: one line of up to 500 characters.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    reason: Reason,
}

/// Publishes a game, a new version of one, or a new view or new boards for a version.
#[utoipa::path(
    post, path = "/v1/admin/games", security(("operator" = [])), request_body = Upload,
    responses((status = 200, body = Release), Problem),
)]
async fn publish_game(app: AppState, _: Operator, body: Body) -> Result<Json<Release>, Problem> {
    check_declared_size(&body, MAX_BODY_BYTES)?;
    let turn = Turn::take(&app)?;
    let json = read_body(body, MAX_BODY_BYTES, app.config.read_timeout, |_| Ok(())).await?;
    turn.publish(move |app| offer(app, &json)).await.map(Json)
}

fn offer(app: &App, json: &[u8]) -> Result<Offer, Problem> {
    let Upload { manifest, module, view, boards, reason } = parse_object(json)?;
    let decode = |field: &str, text: String| {
        let invalid = |error| Code::InvalidInput.because(format!("{field} is not base64: {error}"));
        BASE64_STANDARD.decode(text).map_err(invalid)
    };
    let module = decode("module", module)?;
    let view = view.map(|view| decode("view", view)).transpose()?;
    let package = Package { manifest, module, view };
    Ok(Offer { package, boards, occasion: Occasion::in_api(app, reason) })
}

/// Makes a version the newest again, with the view, the boards and the season that it had.
#[utoipa::path(
    post, path = "/v1/admin/games/{game}/versions/{version}/rollback", security(("operator" = [])),
    params(("game" = String, Path), ("version" = String, Path)), request_body = Option<Grounds>,
    responses((status = 200, body = Release), Problem),
)]
async fn roll_back(
    app: AppState,
    _: Operator,
    Names((game, version)): Names<(String, String)>,
    SmallJson(Grounds { reason }): SmallJson<Grounds>,
) -> Result<Json<Release>, Problem> {
    Turn::take(&app)?.roll_back(game, version, Occasion::in_api(&app, reason)).await.map(Json)
}
