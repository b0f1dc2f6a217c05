use std::{
    fmt,
    path::Path,
    sync::{Arc, mpsc::Sender},
};

use parking_lot::Mutex;
use reprise_telemetry::{Pipe, Timestamp};

use super::{
    Config, Error, Queue, Schema, SchemaError, Series, Stats,
    disk::{Disk, Records},
    worker::Worker,
};

/// A telemetry pipe, and the threads that store and upload for it.
///
/// Any thread may call it. A clone is the same pipe; dropping the last [closes](Self::close) it.
#[derive(Clone)]
pub struct Telemetry(Arc<Shared>);

struct Shared {
    worker: Arc<Worker>,
    running: Mutex<Option<Sender<()>>>,
}

impl Telemetry {
    /// Opens `telemetry.db` in `folder`, or makes one. It is on if it was left on.
    pub fn open(folder: impl AsRef<Path>, config: Config) -> Result<Self, Error> {
        Self::start(Disk::open(folder.as_ref())?, config)
    }

    /// A pipe that keeps nothing once it is closed, and so has full buckets at every start.
    pub fn in_memory(config: Config) -> Result<Self, Error> {
        Self::start(Disk::in_memory()?, config)
    }

    fn start((disk, records): (Disk, Records), config: Config) -> Result<Self, Error> {
        let (mut seed, now) = ([0; 32], Timestamp(config.clock.now().0));
        getrandom::fill(&mut seed).map_err(|error| Error::System(error.to_string()))?;
        let pipe = Pipe::open(&config.schema, config.limits, seed, now, records)?;
        let (worker, running) = Worker::start(config, pipe, disk)?;
        Ok(Self(Arc::new(Shared { worker, running: Mutex::new(Some(running)) })))
    }

    /// Starts recording and uploading, now and after every restart.
    pub fn turn_on(&self) -> Result<(), Error> {
        self.0.worker.pipe.lock().turn_on();
        self.0.worker.save()
    }

    /// Stops, and erases what was not sent. `Ok` means that it is gone from the disk.
    pub fn turn_off(&self) -> Result<(), Error> {
        self.0.worker.pipe.lock().turn_off();
        self.0.worker.save()
    }

    /// Whether it is recording.
    pub fn is_on(&self) -> bool {
        self.0.worker.pipe.lock().is_on()
    }

    /// All that can be reported.
    pub fn schema(&self) -> &Schema {
        &self.0.worker.config.schema
    }

    /// Counts an event, with a number such as its milliseconds, or 0. It waits for neither the disk
    /// nor the network.
    #[inline]
    pub fn emit(&self, series: Series, value: u32) {
        let now = self.0.worker.now();
        self.0.worker.pipe.lock().emit(now, series, value);
    }

    /// [`emit`](Self::emit), by names that were declared.
    pub fn emit_named(&self, kind: &str, reason: &str, value: u32) -> Result<(), SchemaError> {
        self.schema().series(kind, reason).map(|series| self.emit(series, value))
    }

    /// Notes how deep a queue is.
    pub fn depth(&self, queue: Queue, depth: u32) {
        let now = self.0.worker.now();
        self.0.worker.pipe.lock().depth(now, queue, depth);
    }

    /// The books.
    pub fn stats(&self) -> Stats {
        self.0.worker.pipe.lock().stats()
    }

    /// Does on this thread what the background does every two seconds: writes to the disk, and
    /// sends the batches that are due. [`stats`](Self::stats) shows whether they were taken.
    pub fn sync(&self) -> Result<(), Error> {
        self.0.worker.upload()
    }

    /// A [`sync`](Self::sync) that does not wait for the batch to fill. It still keeps to the
    /// backoff and the budget.
    pub fn flush(&self) -> Result<(), Error> {
        let now = self.0.worker.now();
        self.0.worker.pipe.lock().flush(now);
        self.sync()
    }

    /// Writes what is left and frees the folder, for all clones. It does not wait for the network.
    pub fn close(&self) -> Result<(), Error> {
        self.0.close()
    }
}

impl Shared {
    fn close(&self) -> Result<(), Error> {
        self.running.lock().take();
        self.worker.close()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.close().ok();
    }
}

impl fmt::Debug for Telemetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Telemetry").field(&self.stats()).finish()
    }
}
