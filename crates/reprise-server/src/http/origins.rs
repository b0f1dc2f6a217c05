//! Which web pages may use a game.

use std::str::FromStr;

use axum::{
    RequestExt,
    extract::{RawPathParams, Request},
    http::{HeaderMap, header, uri::Authority},
};
use serde::Deserialize;

use super::{Code, Problem};
use crate::app::App;

/// The origin of a sandboxed frame or a local file.
const OPAQUE: &str = "null";

/// An origin such as `https://example.com`, its subdomains as `https://*.example.com`, or `null`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct AllowedOrigin(String);

impl FromStr for AllowedOrigin {
    type Err = String;

    /// Spells it as a browser does.
    fn from_str(text: &str) -> Result<Self, String> {
        let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
        let is_valid = origin.split_once("://").is_some_and(|(scheme, host)| {
            let host = host.strip_prefix("*.").unwrap_or(host);
            !scheme.is_empty() && !host.contains(['*', '@']) && host.parse::<Authority>().is_ok()
        });
        if !is_valid && origin != OPAQUE {
            return Err(format!("{text:?} is not an origin: SCHEME://HOST[:PORT], in ASCII"));
        }
        let default_port = if origin.starts_with("https:") { ":443" } else { ":80" };
        Ok(Self(origin.strip_suffix(default_port).unwrap_or(&origin).into()))
    }
}

impl TryFrom<String> for AllowedOrigin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl AllowedOrigin {
    fn covers(&self, origin: &str) -> bool {
        match self.0.split_once('*') {
            Some((scheme, domain)) => origin.starts_with(scheme) && origin.ends_with(domain),
            None => origin == self.0,
        }
    }
}

/// Refuses a request for a game, or for one of its tickets or runs, from a page that may not use it.
pub(super) async fn check(app: &App, request: &mut Request) -> Result<(), Problem> {
    if app.config.origins.is_empty() {
        return Ok(());
    }
    let Some(origin) = foreign_origin(request.headers()) else { return Ok(()) };
    let game = game_of(app, request).await?;
    let Some(allowed) = game.and_then(|game| app.config.origins.get(&game)) else { return Ok(()) };
    if allowed.iter().any(|allowed| allowed.covers(&origin)) {
        return Ok(());
    }
    Err(Code::OriginNotAllowed.because(format!("pages of {origin:.200} may not use this game")))
}

/// A native client names no origin, and the server's own site is always allowed.
fn foreign_origin(headers: &HeaderMap) -> Option<String> {
    let text = |name: &str| headers.get(name).map(|it| String::from_utf8_lossy(it.as_bytes()));
    let origin = text(header::ORIGIN.as_str())?;
    // A proxy may rewrite `Host`, and over plain HTTP a browser sends no `Sec-Fetch-Site`.
    let is_own = text("sec-fetch-site").as_deref() == Some("same-origin")
        || origin.split_once("://").is_some_and(|(_, host)| text("host").as_deref() == Some(host));
    (!is_own).then(|| origin.into_owned())
}

/// It reads the name or id as the router decoded it, so no spelling of a path gets past.
async fn game_of(app: &App, request: &mut Request) -> Result<Option<String>, Problem> {
    let names = request.extract_parts::<RawPathParams>().await.ok();
    let Some((_, first)) = names.as_ref().and_then(|names| names.iter().next()) else {
        return Ok(None);
    };
    let query = "SELECT v.game FROM tickets t JOIN versions v ON v.id = t.version_id
                 WHERE t.public_id = $1";
    let first = first.to_owned();
    Ok(match request.uri().path().split('/').nth(2) {
        Some("games") => Some(first),
        Some("tickets" | "runs") => {
            app.store.lookup(move |sql| sql.optional(query, &[&first], |row| row.take())).await?
        }
        _ => None,
    })
}
