//! What all routes share: the socket, bodies, errors and rate limits.

mod answers;
mod body;
mod cors;
mod extract;
mod forwarded;
mod gate;
mod listener;
mod metrics;
mod origins;
mod problem;
mod query;
mod rate_limits;
mod rates;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::Request,
    http::{HeaderValue, Method, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use utoipa::{
    OpenApi,
    openapi::security::{Http, HttpAuthScheme, SecurityScheme},
};

pub(crate) use answers::{AnswerBytes, streamed};
pub(crate) use body::{check_declared_size, parse_object, read_body};
pub(crate) use extract::{Names, Peer, SmallJson};
pub(crate) use listener::{DRAIN, Listener};
pub(crate) use metrics::HttpMetrics;
pub use origins::AllowedOrigin;
pub(crate) use problem::{Code, Problem};
pub(crate) use query::{Asked, CursorQuery, LimitQuery};
pub(crate) use rate_limits::{Guesser, RateLimits};
pub use rates::{Rate, Rates};

use crate::{
    admin,
    app::{App, AppState, Routes},
    boards, carried, challenges, devices, games, health, ingest, integrity, keys, players, relay,
    runs, site, tickets,
};

#[derive(OpenApi)]
#[openapi(info(title = "Reprise", version = "1"), components(schemas(Problem)))]
struct Document;

pub(crate) fn router(app: Arc<App>) -> Router {
    let (router, mut document) = Routes::with_openapi(Document::openapi())
        .merge(health::routes())
        .merge(keys::routes())
        .merge(players::routes())
        .merge(devices::routes())
        .merge(games::routes())
        .merge(tickets::routes())
        .merge(runs::routes())
        .merge(integrity::routes())
        .merge(boards::routes())
        .merge(challenges::routes())
        .merge(ingest::routes())
        .merge(admin::routes())
        .split_for_parts();
    for holder in ["player", "operator", "app"] {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        document.components.get_or_insert_default().add_security_scheme(holder, bearer);
    }
    let document = Arc::new(serde_json::json!(document));

    router
        .route("/openapi.json", get(async move || Json(&*document).into_response()))
        // WebSockets, which the document cannot describe.
        .route("/v1/courier", get(carried::connect))
        .route("/v1/relay", get(relay::connect))
        .fallback(site::serve)
        .method_not_allowed_fallback(async || {
            Code::MethodNotAllowed.because("this path does not take that method")
        })
        .layer(middleware::from_fn_with_state(app.clone(), around_every_request))
        .with_state(app)
}

async fn around_every_request(app: AppState, peer: Peer, request: Request, next: Next) -> Response {
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let allowed = if health::is_probe(uri.path()) { Ok(()) } else { app.rate_limits.request(peer) };
    let in_api = uri.path().starts_with("/v1/");
    let mut response = match allowed {
        // A browser would report a refused preflight as a lost connection, without `Retry-After`.
        _ if in_api && method == Method::OPTIONS => cors::preflight(),
        Ok(()) if in_api => answer_in_api(&app, request, next).await.into_response(),
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    tracing::debug!(%method, path = uri.path(), status = response.status().as_u16(), "answered");
    app.metrics.http.count(&response);

    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    cors::allow_any_origin(headers);
    if !app.config.origins.is_empty() {
        headers.append(header::VARY, HeaderValue::from_static("origin"));
    }
    response
}

async fn answer_in_api(app: &App, mut request: Request, next: Next) -> Result<Response, Problem> {
    origins::check(app, &mut request).await?;
    app.answer_bytes.hold(next.run(request).await).await
}
