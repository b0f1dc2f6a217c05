//! The writing and the uploading. Neither holds the pipe's lock while it waits, and each has its own
//! thread, so that a stalled upload delays no write.

use std::{
    io,
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use reprise_telemetry::{Pipe, Timestamp};

use super::{Config, Error, disk::Disk};

/// The most that a crash loses, besides the write under way.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Worker {
    pub config: Config,
    pub pipe: Mutex<Pipe>,
    /// `None` once it is closed.
    disk: Mutex<Option<Disk>>,
    uploading: Mutex<()>,
}

impl Worker {
    /// The threads end when the sender is dropped.
    pub fn start(config: Config, pipe: Pipe, disk: Disk) -> io::Result<(Arc<Self>, Sender<()>)> {
        let (pipe, disk) = (Mutex::new(pipe), Mutex::new(Some(disk)));
        let worker = Arc::new(Self { config, pipe, disk, uploading: Mutex::new(()) });
        let (running, stopped) = mpsc::channel();
        let (wake, woken) = mpsc::sync_channel(1);

        // A write that fails is part of the next one.
        let (writer, uploader) = (worker.clone(), worker.clone());
        thread::Builder::new().name("telemetry-disk".into()).spawn(move || {
            while stopped.recv_timeout(SAVE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if writer.save().is_ok() && writer.pipe.lock().has_upload() {
                    wake.try_send(()).ok();
                }
            }
        })?;
        thread::Builder::new().name("telemetry-upload".into()).spawn(move || {
            for () in woken {
                uploader.upload().ok();
            }
        })?;
        Ok((worker, running))
    }

    #[inline]
    pub fn now(&self) -> Timestamp {
        Timestamp(self.config.clock.now().0)
    }

    pub fn save(&self) -> Result<(), Error> {
        let mut disk = self.disk.lock();
        let (disk, now) = (disk.as_mut().ok_or(Error::Closed)?, self.now());
        self.pipe.lock().tick(now);
        self.write(disk)
    }

    /// Saves, and sends every batch that is due.
    pub fn upload(&self) -> Result<(), Error> {
        let _one_at_a_time = self.uploading.lock();
        loop {
            self.save()?;
            let Some(upload) = self.pipe.lock().take_upload() else { return Ok(()) };
            let (answer, now) = (self.config.uplink.post(&upload.body), self.now());
            self.pipe.lock().answered(now, upload.id, answer);
        }
    }

    /// It does not wait for an upload. The batch is sent again, and the ingest knows it.
    pub fn close(&self) -> Result<(), Error> {
        let mut open = self.disk.lock();
        open.take().map_or(Ok(()), |mut disk| self.write(&mut disk))
    }

    fn write(&self, disk: &mut Disk) -> Result<(), Error> {
        let Some(changes) = self.pipe.lock().take_changes() else { return Ok(()) };
        let written = disk.write(changes);
        match written {
            Ok(()) => self.pipe.lock().saved(),
            Err(_) => self.pipe.lock().save_failed(),
        }
        Ok(written?)
    }
}
