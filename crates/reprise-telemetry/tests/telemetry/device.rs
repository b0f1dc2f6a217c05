use std::collections::BTreeMap;

use reprise_telemetry::{
    wire::{Batch, Rollup},
    *,
};

pub const SECOND: u64 = 1_000;
pub const MINUTE: u64 = 60 * SECOND;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;
pub const FAILED: &str = "sends_failed";
pub const SMALL_STORE: u32 = 64 << 10;

/// A pipe with its disk, and the ingest that it talks to.
pub struct Device {
    pub pipe: Pipe,
    pub schema: Schema,
    pub now: u64,
    pub disk: BTreeMap<u64, Vec<u8>>,
    pub answer: Answer,
    /// Whether the ingest keeps a batch whose answer is lost.
    pub lost_ones_arrive: bool,
    /// The time and the size of every request.
    pub requests: Vec<(u64, usize)>,
    pub ingested: BTreeMap<[u8; 16], Batch>,
    limits: Limits,
    starts: u64,
}

impl Device {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    /// Its failures have the reasons `r0` to `r299`.
    pub fn with(adjust: impl FnOnce(&mut Limits)) -> Self {
        let (mut schema, mut limits, now) = (Schema::new(), Limits::default(), 20_000 * DAY);
        schema.count(FAILED, &Vec::from_iter((0..300).map(|n| format!("r{n}")))).unwrap();
        schema.time("sends_delivered", &["direct"]).unwrap();
        schema.watch(&["outbox"]).unwrap();
        adjust(&mut limits);
        let mut pipe = Pipe::open(&schema, limits, [0; 32], Timestamp(now), []).unwrap();
        pipe.turn_on();
        let mut device = Self {
            pipe,
            schema,
            now,
            disk: BTreeMap::new(),
            answer: Answer::status(204),
            lost_ones_arrive: false,
            requests: Vec::new(),
            ingested: BTreeMap::new(),
            limits,
            starts: 0,
        };
        device.save();
        device
    }

    pub fn reason(&self, n: usize) -> Series {
        self.schema.series(FAILED, &format!("r{n}")).unwrap()
    }

    pub fn emit(&mut self, series: Series, value: u32) {
        self.pipe.emit(Timestamp(self.now), series, value);
    }

    /// Returns how many of them became rows.
    pub fn fail(&mut self, reason: usize, times: u64) -> u64 {
        let (series, before) = (self.reason(reason), self.stats().dropped.held_back);
        (0..times).for_each(|_| self.emit(series, 0));
        times - (self.stats().dropped.held_back - before)
    }

    /// Fails at a steady rate, ticking each minute.
    pub fn storm(&mut self, reason: usize, per_second: u64, time: u64) {
        let series = self.reason(reason);
        for _ in 0..time / MINUTE {
            let start = self.now;
            for n in 0..60 * per_second {
                self.pipe.emit(Timestamp(start + n * SECOND / per_second), series, 0);
            }
            self.wait(MINUTE);
        }
    }

    /// The books, which must balance.
    pub fn stats(&self) -> Stats {
        let stats = self.pipe.stats();
        assert_eq!(stats.handed, stats.sent + stats.dropped.total() + stats.queued, "{stats:?}");
        stats
    }

    pub fn save(&mut self) {
        if let Some(Changes { put, keep }) = self.pipe.take_changes() {
            self.disk.extend(put);
            self.disk.retain(|key, _| keep.contains(key));
            assert_eq!(self.disk.len(), keep.len());
            self.pipe.saved();
        }
    }

    /// Makes one request, if one is ready.
    pub fn upload(&mut self) -> bool {
        let Some(Upload { id, body }) = self.pipe.take_upload() else { return false };
        self.requests.push((self.now, body.len()));
        let batch = Batch::decode(&body).unwrap();
        if self.answer == Answer::status(204) || self.lost_ones_arrive {
            let first = self.ingested.entry(id).or_insert(batch.clone());
            assert_eq!(*first, batch, "a batch changed after it was sent");
        }
        self.pipe.answered(Timestamp(self.now), id, self.answer);
        true
    }

    /// Lets time pass, and then does all that is due.
    pub fn wait(&mut self, time: u64) {
        self.now += time;
        loop {
            self.pipe.tick(Timestamp(self.now));
            self.save();
            if !self.upload() {
                break;
            }
        }
    }

    pub fn flush(&mut self) {
        self.pipe.flush(Timestamp(self.now));
        self.wait(0);
    }

    /// Comes online until nothing waits.
    pub fn drain(&mut self) {
        self.answer = Answer::status(204);
        self.flush();
        for _ in 0..1_000 {
            if self.disk.len() == 1 {
                return;
            }
            self.wait(HOUR);
        }
        panic!("the backlog does not drain");
    }

    pub fn crash(&mut self) {
        self.starts += 1;
        let (mut seed, now) = ([0; 32], Timestamp(self.now));
        seed[..8].copy_from_slice(&self.starts.to_le_bytes());
        self.pipe = Pipe::open(&self.schema, self.limits, seed, now, self.disk.clone()).unwrap();
    }

    pub fn restart(&mut self) {
        self.save();
        self.crash();
    }

    pub fn bytes_of_batches_on_disk(&self) -> usize {
        self.disk.values().skip(1).map(Vec::len).sum()
    }

    pub fn ingested_rows(&self) -> u64 {
        self.ingested.values().map(Batch::rows).sum()
    }

    pub fn ingested_failures(&self) -> u64 {
        self.ingested.values().map(|batch| batch.sum(FAILED)).sum()
    }

    pub fn ingested_rollups(&self, kind: &str) -> Vec<Rollup> {
        let series = self.ingested.values().flat_map(|batch| &batch.series);
        let of_kind = series.filter(|series| series.kind.as_str() == kind);
        let mut rollups: Vec<_> = of_kind.flat_map(|series| series.rollups.clone()).collect();
        rollups.sort_by_key(|rollup| rollup.start);
        rollups
    }
}
