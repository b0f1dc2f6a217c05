//! Telemetry with exact counts, no identifiers and a bounded bill.
//!
//! The [`Pipe`] is pure. It is told the time and what happened, and asked what to store and what to
//! upload; a host owns the disk, the network and the clock. `reprise_client::telemetry` is such a
//! host, and what most programs want. `docs/telemetry.md` is the manual.
//!
//! ```
//! use reprise_telemetry::*;
//!
//! let mut schema = Schema::new();
//! schema.count("saves_failed", &["disk_full", "denied"])?;
//! let disk_full = schema.series("saves_failed", "disk_full")?;
//!
//! let now = Timestamp(0);
//! let mut pipe = Pipe::open(&schema, Limits::default(), [7; 32], now, [])?;
//! pipe.turn_on();
//! for _ in 0..10_000 {
//!     pipe.emit(now, disk_full, 0);
//! }
//!
//! pipe.flush(now);
//! assert!(pipe.take_changes().is_some()); // A host writes them to its disk.
//! pipe.saved();
//! let batch = wire::Batch::decode(&pipe.take_upload().unwrap().body)?;
//! assert_eq!((batch.rows(), batch.sum("saves_failed")), (500, 10_000));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]

extern crate alloc;

mod backlog;
mod ceiling;
mod clock;
mod limits;
mod name;
mod pipe;
mod record;
mod schema;
mod stats;
mod tally;
mod upload;
pub mod wire;

pub use clock::Timestamp;
pub use limits::Limits;
pub use name::{InvalidName, Name};
pub use pipe::{Changes, Pipe};
pub use record::NewerFormat;
pub use schema::{Queue, Schema, SchemaError, Series};
pub use stats::{Dropped, Stats};
pub use upload::{Answer, Upload};
