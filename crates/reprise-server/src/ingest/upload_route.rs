use std::{sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use reprise_telemetry::wire::{Batch, DecodeError, MAX_BYTES};
use utoipa_axum::routes;

use super::{
    DAY, TelemetryApp, apps,
    filing::{Arrival, Filed},
    floor, retention,
};
use crate::{
    app::{App, AppState, Routes},
    http::{Code, Problem, read_body},
    token,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(upload_batch))
}

impl FromRequestParts<Arc<App>> for TelemetryApp {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let hash = token::presented(parts, "an app's key")?;
        let sender = app.store.lookup(move |sql| apps::with_key(sql, hash)).await?;
        sender.ok_or_else(|| Code::Unauthenticated.because("the key is unknown"))
    }
}

/// Takes a batch of telemetry. Sending it again is safe, and counts nothing twice.
#[utoipa::path(
    post, path = "/v1/telemetry", security(("app" = [])),
    request_body(content_type = "application/vnd.reprise.telemetry"),
    responses((status = 204, description = "It is on disk."), Problem),
)]
async fn upload_batch(
    app: AppState,
    sender: TelemetryApp,
    body: Body,
) -> Result<StatusCode, Problem> {
    let body = read_body(body, MAX_BYTES as u64, app.config.read_timeout, |_| Ok(())).await?;
    let _turn = app.ingest.turns.acquire().await;
    let metrics = &app.metrics.ingest;
    let batch = Batch::decode(&body).inspect_err(|_| metrics.count_invalid(&sender))?;

    let (now, retention) = (app.config.clock.now(), retention(&app.config));
    let arrival = Arrival { app: sender, batch, bytes: body.len() as i64, now, retention };
    let (filed, arrival) = app.store.write(|sql| Ok((arrival.file(sql)?, arrival))).await?;
    metrics.count(&arrival, &filed);
    if let Filed::OverQuota = filed {
        let until_tomorrow = Duration::from_millis((floor(now, DAY) + DAY - now).unsigned_abs());
        let problem = Code::RateLimited.because("the app has used its batches for today");
        return Err(problem.retry_after(until_tomorrow));
    }
    Ok(StatusCode::NO_CONTENT)
}

/// A device drops a batch on 413 and 422. One in a later format waits for a later server.
impl From<DecodeError> for Problem {
    fn from(error: DecodeError) -> Self {
        let code = match error {
            DecodeError::Version(_) => Code::InvalidInput,
            DecodeError::TooLarge => Code::TooLarge,
            DecodeError::Invalid(_) => Code::InvalidBatch,
        };
        code.because(error.to_string())
    }
}
