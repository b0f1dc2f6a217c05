//! The site's files, and the policy that each page runs under.

use std::{collections::HashMap, path::Path, sync::LazyLock};

use axum::{
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};

use crate::{
    embedded::SITE,
    http::{Code, Problem},
};

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; manifest-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The stage runs a game's own script. `sandbox` gives it an origin that owns no storage, so the
/// player's token is out of its reach. No service worker serves such an origin, so to work offline
/// it has its script and its styles inline, and is handed the game's script as data. It can
/// make no request, so a game cannot call the API from its players' addresses either.
const STAGE_POLICY: &str = "sandbox allow-scripts; default-src 'none'; \
    script-src 'unsafe-inline' data: 'wasm-unsafe-eval'; style-src 'unsafe-inline'; \
    img-src data: blob:; media-src data: blob:; connect-src data: blob:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'self'";

/// A page on another host has no service worker of ours, and asks for the SDK on every visit.
static ENTITY_TAGS: LazyLock<HashMap<&Path, String>> = LazyLock::new(|| {
    let tag = |bytes| format!("\"{:.32}\"", hex::encode(Sha256::digest(bytes)));
    SITE.files().map(|file| (file.path(), tag(file.contents()))).collect()
});

/// Answers whatever no route of the API took.
pub(crate) async fn serve(method: Method, uri: Uri, asked: HeaderMap) -> Result<Response, Problem> {
    let name = match uri.path() {
        "/" => "index.html",
        path => path.trim_start_matches('/'),
    };
    let file = SITE.get_file(name).filter(|_| matches!(method, Method::GET | Method::HEAD));
    let file = file.ok_or_else(|| Code::NotFound.because("there is nothing at this path"))?;
    let tag = ENTITY_TAGS.get(file.path());
    // A proxy that compresses puts `W/` before the tag.
    let held = asked.get(header::IF_NONE_MATCH).and_then(|held| held.to_str().ok());
    let is_held = held.zip(tag).is_some_and(|(held, tag)| held.contains(tag));
    let tag = tag.map(|tag| [(header::ETAG, tag.as_str())]);
    Ok(if is_held {
        answer(name, (StatusCode::NOT_MODIFIED, tag, ()))
    } else {
        answer(name, (tag, file.contents()))
    })
}

/// Gives a file the type and the policy that go with its name.
pub(crate) fn answer(name: &str, contents: impl IntoResponse) -> Response {
    let media_type = mime_guess::from_path(name).first_raw().unwrap_or("text/plain");
    let policy = if Path::new(name) == "stage.html" { STAGE_POLICY } else { PAGE_POLICY };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    let headers = headers.map(|(name, value)| (name, HeaderValue::from_static(value)));
    (headers, contents).into_response()
}
