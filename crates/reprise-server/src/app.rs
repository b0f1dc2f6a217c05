use std::sync::Arc;

use crate::{
    Config,
    boards::Live,
    carried::Courier,
    games::{Catalog, Press},
    health::Health,
    http::{AnswerBytes, RateLimits},
    ingest::Ingest,
    keys::Keys,
    metrics::Metrics,
    players::{Hasher, PlayerId},
    quota::Quota,
    relay::Relay,
    runs::{Slots, Turns},
    store::Store,
};

/// What every handler shares. None of it is needed by another node.
pub(crate) struct App {
    pub config: Config,
    pub store: Store,
    pub keys: Keys,
    pub catalog: Catalog,
    pub press: Press,
    pub slots: Slots,
    pub turns: Turns,
    pub body_bytes: Quota<PlayerId>,
    pub answer_bytes: AnswerBytes,
    pub rate_limits: RateLimits,
    pub live: Live,
    pub hasher: Hasher,
    pub relay: Relay,
    pub courier: Courier,
    pub ingest: Ingest,
    pub health: Health,
    pub metrics: Metrics,
}

pub(crate) type AppState = axum::extract::State<Arc<App>>;
pub(crate) type Routes = utoipa_axum::router::OpenApiRouter<Arc<App>>;
