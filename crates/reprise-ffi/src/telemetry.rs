use std::collections::HashMap;

use reprise_client::{
    Client,
    telemetry::{self, Config, Dropped, Ingest, Schema, Stats},
};

use crate::error::Result;

/// The app's own events and queues. The client's are always declared too.
#[derive(uniffi::Record)]
pub struct TelemetrySchema {
    /// Kinds of event, each with every reason that it can have.
    #[uniffi(default)]
    pub counted: HashMap<String, Vec<String>>,
    /// Kinds whose values are milliseconds, and go into a histogram.
    #[uniffi(default)]
    pub timed: HashMap<String, Vec<String>>,
    /// Queues, whose greatest depth in each minute is reported.
    #[uniffi(default)]
    pub queues: Vec<String>,
}

impl TelemetrySchema {
    fn declare(&self) -> Result<Schema> {
        let mut schema = Client::telemetry_schema();
        self.counted.iter().try_for_each(|(kind, reasons)| schema.count(kind, reasons))?;
        self.timed.iter().try_for_each(|(kind, reasons)| schema.time(kind, reasons))?;
        schema.watch(&self.queues)?;
        Ok(schema)
    }
}

/// Exact counts, with no identifiers and a bounded bill. It needs no client.
#[derive(uniffi::Object)]
pub struct Telemetry(pub(crate) telemetry::Telemetry);

#[uniffi::export]
impl Telemetry {
    /// Opens its store in `folder`, or makes one, to report to the server at `url` with the app's
    /// `key`. It is on if it was left on.
    #[uniffi::constructor(default(schema))]
    pub fn new(folder: String, url: String, key: String, schema: TelemetrySchema) -> Result<Self> {
        let config = Config::new(schema.declare()?, Ingest::new(&url, &key)?);
        Ok(Self(telemetry::Telemetry::open(folder, config)?))
    }

    /// Starts recording and uploading, now and after every restart.
    pub fn turn_on(&self) -> Result<()> {
        Ok(self.0.turn_on()?)
    }

    /// Stops, and erases what was not sent.
    pub fn turn_off(&self) -> Result<()> {
        Ok(self.0.turn_off()?)
    }

    /// Whether it is recording.
    pub fn is_on(&self) -> bool {
        self.0.is_on()
    }

    /// Counts an event that was declared. It waits for neither the disk nor the network.
    #[uniffi::method(default(value = 0))]
    pub fn emit(&self, kind: String, reason: String, value: u32) -> Result<()> {
        Ok(self.0.emit_named(&kind, &reason, value)?)
    }

    /// Notes how deep a declared queue is.
    pub fn depth(&self, queue: String, depth: u32) -> Result<()> {
        self.0.depth(self.0.schema().queue(&queue)?, depth);
        Ok(())
    }

    /// The books.
    pub fn stats(&self) -> TelemetryStats {
        self.0.stats()
    }

    /// Sends now, as far as the backoff and the budget allow.
    pub fn flush(&self) -> Result<()> {
        Ok(self.0.flush()?)
    }

    /// Writes what is left and frees the folder. It does not wait for the network.
    pub fn shut_down(&self) -> Result<()> {
        Ok(self.0.close()?)
    }
}

type TelemetryStats = Stats;

/// At every moment `handed` is `sent`, `queued` and all of `dropped` together.
#[uniffi::remote(Record)]
struct TelemetryStats {
    handed: u64,
    sent: u64,
    queued: u64,
    dropped: Dropped,
    uncounted: u64,
    merges: u64,
}

/// Why events have no row.
#[uniffi::remote(Record)]
struct Dropped {
    held_back: u64,
    trimmed: u64,
    expired: u64,
    refused: u64,
    corrupt: u64,
    erased: u64,
}
