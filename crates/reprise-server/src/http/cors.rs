//! Any origin may read any answer: a token is sent by the script that holds it, never by the
//! browser alone. The stage, which has no origin, needs the same of the site's files.
//! What a page may not use is refused outright, in `origins`, and it can read why.
//!
//! These are constants, where a general CORS layer would build a map for every request.

use axum::{
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};

pub(super) fn preflight() -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, PATCH, DELETE"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}

pub(super) fn allow_any_origin(headers: &mut HeaderMap) {
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    let for_backing_off = HeaderValue::from_static("retry-after, date");
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, for_backing_off);
}
