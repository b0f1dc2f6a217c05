use std::sync::Arc;

use crate::{
    Config,
    games::Catalog,
    http::RateLimits,
    metrics::Metrics,
    runs::{Quota, Slots},
    store::Store,
};

/// What every handler shares. None of it is needed by another node.
pub(crate) struct App {
    pub config: Config,
    pub store: Store,
    pub catalog: Catalog,
    pub slots: Slots,
    pub body_bytes: Quota,
    pub rate_limits: RateLimits,
    pub metrics: Metrics,
}

pub(crate) type AppState = axum::extract::State<Arc<App>>;
pub(crate) type Routes = utoipa_axum::router::OpenApiRouter<Arc<App>>;
