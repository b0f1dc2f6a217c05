use axum::{Json, body::Body, extract::State, http::StatusCode};
use reprise_protocol::{Accepted, Timeline};
use reprise_replay::{Stats, Submission};
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{Room, Source, source::Received, submit};
use crate::{
    app::AppState,
    http::{Code, Names, Problem, parse_object, read_body},
    players::PlayerId,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct RunRequest {
    frames: u64,
    /// Standard base64, with padding.
    tape: String,
    /// The lower-case hex digest of the tape's bytes.
    sha256: String,
    /// Some or all stats as the client saw them. They are compared, never ranked.
    #[schema(value_type = Option<std::collections::BTreeMap<String, i64>>)]
    claimed: Option<Stats>,
    /// Its stamps, pauses and frame timings. A fault in them only keeps it from `witnessed`.
    #[schema(value_type = Option<Timeline>)]
    timeline: Option<Box<RawValue>>,
}

/// Submits a ticket's run. Sending it again is always safe, and gives the same answer.
#[utoipa::path(
    put, path = "/v1/tickets/{id}/run", params(("id" = String, Path)),
    security(("player" = [])), request_body = RunRequest,
    responses(
        (status = 201, body = Accepted, description = "The run is verified, ranked and on disk."),
        (status = 200, body = Accepted, description = "The ticket already held this run."),
        Problem,
    ),
)]
pub(super) async fn submit_run(
    State(app): AppState,
    player: PlayerId,
    Names(id): Names<String>,
    body: Body,
) -> Result<(StatusCode, Json<Accepted>), Problem> {
    let (is_new, run) = submit(&app, player, &id, body).await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(run)))
}

impl Source for Body {
    async fn receive(self, room: &mut Room) -> Result<Received, Problem> {
        let limit = room.limit + room.timeline_limit;
        let json = read_body(self, limit, room.patience, |bytes| room.take(bytes)).await?;
        let request = parse_object::<RunRequest>(&json);
        let timeline = request.as_ref().ok().and_then(|request| request.timeline.as_deref());
        if (json.len() - timeline.map_or(0, |json| json.get().len())) as u64 > room.limit {
            let detail =
                format!("but for its timeline, the body is limited to {} bytes", room.limit);
            return Err(Code::TooLarge.because(detail));
        }
        let RunRequest { frames, tape, sha256, claimed, timeline } = request?;
        let submission = Submission { frames, tape, sha256: Some(parse_digest(&sha256)?), claimed };
        Ok(Received { submission, timeline: timeline.map_or(Vec::new(), |json| json.get().into()) })
    }
}

pub(crate) fn parse_digest(text: &str) -> Result<[u8; 32], Problem> {
    let mut digest = [0; 32];
    if text.contains(char::is_uppercase) || hex::decode_to_slice(text, &mut digest).is_err() {
        return Err(Code::InvalidInput.because("sha256 must be 64 lower-case hex digits"));
    }
    Ok(digest)
}
