use std::{borrow::Cow, collections::BTreeMap, time::Duration};

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use reprise_replay::{Reason, Rejection};
use serde::{Deserialize, Serialize};
use utoipa::{
    IntoResponses, ToSchema,
    openapi::{self, Content, Ref, RefOr, ResponseBuilder},
};

use super::metrics::StoreFailed;
use crate::StoreError;

const MEDIA_TYPE: &str = "application/problem+json";

/// The stable name of an error.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Code {
    InvalidInput,
    InvalidEncoding,
    HashMismatch,
    Unauthenticated,
    WrongCredentials,
    ProofRequired,
    Banned,
    OriginNotAllowed,
    TokenNotFound,
    LoginTaken,
    NotYourTicket,
    TooFast,
    NotFound,
    GameNotFound,
    VersionNotFound,
    ViewNotFound,
    BoardNotFound,
    PeriodNotFound,
    EntryNotFound,
    TicketNotFound,
    RunNotFound,
    AppNotFound,
    PlayerNotFound,
    WrongStatus,
    VersionIsNewest,
    BoardsUndecided,
    BoardsConflict,
    InvalidGame,
    ChallengeNotFound,
    ChallengeNotStarted,
    ChallengeClosed,
    ChallengeVersionDiffers,
    NoAttemptsLeft,
    ReplayHidden,
    MethodNotAllowed,
    RequestTimeout,
    TicketSpent,
    TicketExpired,
    VersionRetired,
    TooLarge,
    Trapped,
    OutOfFuel,
    FramesAfterEnd,
    ResultMismatch,
    InvalidBatch,
    RateLimited,
    Busy,
    TimedOut,
    WorkerFailed,
    Unavailable,
}

impl Code {
    pub fn status(self) -> StatusCode {
        use Code::*;
        match self {
            InvalidInput | InvalidEncoding | HashMismatch => StatusCode::BAD_REQUEST,
            Unauthenticated => StatusCode::UNAUTHORIZED,
            WrongCredentials | ProofRequired | Banned | OriginNotAllowed => StatusCode::FORBIDDEN,
            TokenNotFound | PlayerNotFound => StatusCode::NOT_FOUND,
            LoginTaken | WrongStatus | VersionIsNewest => StatusCode::CONFLICT,
            BoardsUndecided | BoardsConflict => StatusCode::CONFLICT,
            InvalidGame => StatusCode::UNPROCESSABLE_ENTITY,
            NotYourTicket | TooFast => StatusCode::FORBIDDEN,
            NotFound | GameNotFound | VersionNotFound | ViewNotFound | BoardNotFound
            | PeriodNotFound | EntryNotFound | TicketNotFound | RunNotFound | AppNotFound => {
                StatusCode::NOT_FOUND
            }
            ChallengeNotFound => StatusCode::NOT_FOUND,
            ChallengeNotStarted | NoAttemptsLeft | ReplayHidden => StatusCode::FORBIDDEN,
            ChallengeVersionDiffers => StatusCode::CONFLICT,
            ChallengeClosed => StatusCode::GONE,
            MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            RequestTimeout => StatusCode::REQUEST_TIMEOUT,
            TicketSpent => StatusCode::CONFLICT,
            TicketExpired | VersionRetired => StatusCode::GONE,
            TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Trapped | OutOfFuel | FramesAfterEnd | ResultMismatch | InvalidBatch => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Busy | TimedOut | WorkerFailed | Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn because(self, detail: impl Into<Cow<'static, str>>) -> Problem {
        let status = self.status();
        Problem {
            status: status.as_u16(),
            title: status.canonical_reason().unwrap_or_default(),
            code: self,
            detail: detail.into(),
            retry_after_secs: (status == StatusCode::SERVICE_UNAVAILABLE).then_some(1),
            is_the_stores: false,
        }
    }
}

/// An error, as RFC 9457 has it.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Problem {
    status: u16,
    title: &'static str,
    pub code: Code,
    /// The cause, in words.
    pub detail: Cow<'static, str>,
    #[serde(skip)]
    retry_after_secs: Option<u64>,
    #[serde(skip)]
    is_the_stores: bool,
}

impl Problem {
    /// How long it asks the client to wait.
    pub fn wait(&self) -> Option<Duration> {
        self.retry_after_secs.map(Duration::from_secs)
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after_secs: Some((wait.as_secs_f64().ceil() as u64).max(1)), ..self }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.code.status(), Json(&self)).into_response();
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(MEDIA_TYPE));
        if let Some(seconds) = self.retry_after_secs {
            headers.insert(header::RETRY_AFTER, seconds.into());
        }
        if self.code == Code::Unauthenticated {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if self.is_the_stores {
            response.extensions_mut().insert(StoreFailed);
        }
        response
    }
}

impl IntoResponses for Problem {
    fn responses() -> BTreeMap<String, RefOr<openapi::Response>> {
        let response = ResponseBuilder::new()
            .description("An error. A 429 or a 503 has `Retry-After`.")
            .content(MEDIA_TYPE, Content::new(Some(Ref::from_schema_name("Problem"))));
        BTreeMap::from([("default".into(), response.into())])
    }
}

impl From<Rejection> for Problem {
    fn from(Rejection { reason, detail }: Rejection) -> Self {
        let code = match reason {
            Reason::InvalidInput => Code::InvalidInput,
            Reason::InvalidEncoding => Code::InvalidEncoding,
            Reason::HashMismatch => Code::HashMismatch,
            Reason::Trapped => Code::Trapped,
            Reason::OutOfFuel => Code::OutOfFuel,
            Reason::FramesAfterEnd => Code::FramesAfterEnd,
            Reason::ResultMismatch => Code::ResultMismatch,
            Reason::TimedOut => Code::TimedOut,
            Reason::WorkerFailed => Code::WorkerFailed,
        };
        code.because(detail)
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the database failed");
        let detail = "the server's database failed; send the request again";
        Self { is_the_stores: true, ..Code::Unavailable.because(detail) }
    }
}
