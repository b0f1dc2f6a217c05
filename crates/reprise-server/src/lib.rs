//! The Reprise leaderboard server.
//!
//! Each feature has a folder with its routes and its queries. [`Server`] puts them on a socket.

mod admin;
mod app;
mod boards;
mod carried;
mod challenges;
mod config;
mod devices;
mod embedded;
mod games;
mod health;
mod http;
mod ingest;
mod integrity;
mod keys;
mod metrics;
mod operator;
mod players;
mod quota;
mod random;
mod recent;
mod relay;
mod retention;
mod runs;
mod server;
mod site;
mod store;
mod tickets;
mod token;
mod webhooks;
mod workbench;

pub use admin::Reason;
pub use boards::BoardConfig;
#[doc(hidden)]
pub use boards::Ladders;
pub use config::{Clock, Config};
pub use embedded::{bundled_files, bundled_games};
pub use games::{Registry, RetireError, VersionStatus};
pub use http::{AllowedOrigin, Rate, Rates};
pub use ingest::{AppQuota, TelemetryApp, TelemetryApps, TelemetryError};
pub use keys::{ReceiptKey, ReceiptKeys};
pub use operator::replace_operator_token;
pub use players::{Studio, StudioError};
pub use relay::{RelayConfig, RelayQuotas};
pub use reprise_integrity::signals::Thresholds;
pub use retention::RetentionConfig;
pub use server::{Server, ServerError};
pub use store::{StoreError, transfer};
pub use tickets::TicketConfig;
pub use webhooks::{Webhook, WebhookError};
pub use workbench::Workbench;
