//! Telemetry with exact counts, no identifiers and a bounded bill. `docs/telemetry.md` is the manual.
//!
//! [`Telemetry`] runs the `reprise-telemetry` pipe over a SQLite file and HTTP. It needs no
//! [`Client`](crate::Client).
//!
//! ```
//! use reprise_client::telemetry::{Config, Ingest, Schema, Telemetry};
//!
//! # let (folder, key) = (tempfile::tempdir()?, "key");
//! # let url = format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?);
//! let mut schema = Schema::new();
//! schema.count("saves_failed", &["disk_full", "denied"])?;
//! let disk_full = schema.series("saves_failed", "disk_full")?;
//!
//! let telemetry = Telemetry::open(&folder, Config::new(schema, Ingest::new(&url, key)?))?;
//! telemetry.turn_on()?;
//! telemetry.emit(disk_full, 0);
//! assert_eq!(telemetry.stats().queued, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod disk;
mod error;
mod handle;
mod ingest;
mod reasons;
mod reporter;
mod worker;

pub use config::{Config, Uplink};
pub use error::Error;
pub use handle::Telemetry;
pub use ingest::Ingest;
pub(crate) use reporter::Reporter;
pub use reprise_telemetry::{Answer, Dropped, Limits, Queue, Schema, SchemaError, Series, Stats};
