use axum::{
    Json,
    extract::{Query, rejection::QueryRejection},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    HOUR, TelemetryApp, apps,
    report::{TelemetryReport, Window, seconds},
    sweep::MEMORY,
};
use crate::{
    app::{App, AppState, Routes},
    config::Millis,
    http::{Code, Names, Problem},
    operator::Operator,
    store::Row,
};

const MAX_HOURS: Millis = MEMORY / HOUR;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_apps)).routes(routes!(get_report)).routes(routes!(get_rows))
}

#[derive(Serialize, ToSchema)]
struct TelemetryAppList {
    apps: Vec<TelemetryApp>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReportQuery {
    /// How far back it goes: 1 to 9,600, and 24 if it is left out.
    hours: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct TelemetryRows {
    /// The latest first.
    rows: Vec<TelemetryRow>,
}

#[derive(Serialize, ToSchema)]
struct TelemetryRow {
    /// Seconds since the Unix epoch.
    at: u64,
    value: u32,
}

/// Lists the apps that may upload telemetry.
#[utoipa::path(
    get, path = "/v1/telemetry/apps", security(("operator" = [])),
    responses((status = 200, body = TelemetryAppList), Problem),
)]
async fn list_apps(app: AppState, _: Operator) -> Result<Json<TelemetryAppList>, Problem> {
    Ok(Json(TelemetryAppList { apps: app.store.scan(apps::all).await? }))
}

/// Gives an app's totals, latencies, queue depths and meter.
#[utoipa::path(
    get, path = "/v1/telemetry/apps/{app}", security(("operator" = [])),
    params(("app" = String, Path), ReportQuery),
    responses((status = 200, body = TelemetryReport), Problem),
)]
async fn get_report(
    app: AppState,
    _: Operator,
    Names(name): Names<String>,
    query: Result<Query<ReportQuery>, QueryRejection>,
) -> Result<Json<TelemetryReport>, Problem> {
    let sender = find(&app, &name).await?;
    let query = query.map_err(|error| Code::InvalidInput.because(error.body_text()))?;
    let hours = query.hours.map_or(24, Millis::from);
    if !(1..=MAX_HOURS).contains(&hours) {
        return Err(Code::InvalidInput.because(format!("hours must be from 1 to {MAX_HOURS}")));
    }
    let window = Window::last(hours, app.config.clock.now());
    Ok(Json(app.store.scan(move |sql| TelemetryReport::read(sql, sender, &window)).await?))
}

/// Gives the latest 100 rows of one kind and reason.
#[utoipa::path(
    get, path = "/v1/telemetry/apps/{app}/rows/{kind}/{reason}", security(("operator" = [])),
    params(("app" = String, Path), ("kind" = String, Path), ("reason" = String, Path)),
    responses((status = 200, body = TelemetryRows), Problem),
)]
async fn get_rows(
    app: AppState,
    _: Operator,
    Names((name, kind, reason)): Names<(String, String, String)>,
) -> Result<Json<TelemetryRows>, Problem> {
    let id = find(&app, &name).await?.id;
    let query = "SELECT at, value FROM telemetry_rows WHERE series_id = (
                     SELECT id FROM telemetry_series WHERE app_id = $1 AND kind = $2 AND reason = $3)
                 ORDER BY at DESC LIMIT 100";
    let read = |row: &mut Row| Ok(TelemetryRow { at: seconds(row.take()?), value: row.take()? });
    let rows = app.store.scan(move |sql| sql.all(query, &[&id, &kind, &reason], read)).await?;
    Ok(Json(TelemetryRows { rows }))
}

async fn find(app: &App, name: &str) -> Result<TelemetryApp, Problem> {
    let name = name.to_owned();
    let found = app.store.lookup(move |sql| apps::named(sql, &name)).await?;
    found.ok_or_else(|| Code::AppNotFound.because("there is no app of that name"))
}
