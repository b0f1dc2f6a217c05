//! What the ingest is sent, and what a pipe finds on its disk.

use std::collections::BTreeMap;

use miniz_oxide::deflate::compress_to_vec_zlib;
use reprise_telemetry::{Answer, Limits, Pipe, Schema, Timestamp, wire::Batch};

use crate::Edit;

const VERSION: u8 = 1;
const HOUR: u64 = 3_600_000;
const START: u64 = 480_000 * HOUR;

pub fn batch(bytes: &[u8]) {
    let wrapped = [vec![VERSION], compress_to_vec_zlib(bytes, 0)].concat();
    for batch in [bytes, &wrapped].into_iter().flat_map(Batch::decode) {
        assert!(batch.rows() + batch.events() < 1 << 63, "its counts overflow a column");
        assert_eq!(Batch::decode(&batch.encode()), Ok(batch));
    }
}

/// The checksums are left as they are, as by a disk that decays.
pub fn records(edits: Vec<(u8, Edit)>) {
    let mut schema = Schema::new();
    schema.time("sends", &["direct"]).expect("the names are valid");
    let series = schema.series("sends", "direct").expect("it was declared");
    let open = |now, disk| Pipe::open(&schema, Limits::default(), [0; 32], Timestamp(now), disk);

    let mut pipe = open(START, BTreeMap::new()).expect("it is empty");
    pipe.turn_on();
    for hour in 0..3 {
        pipe.emit(Timestamp(START + hour * HOUR), series, 20);
        pipe.flush(Timestamp(START + hour * HOUR));
    }
    let mut disk = pipe.take_changes().expect("it has changed").put;
    for (which, edit) in edits {
        let which = usize::from(which) % disk.len();
        edit.apply(&mut disk[which].1);
    }

    let Ok(mut pipe) = open(START + 3 * HOUR, disk.into_iter().collect()) else { return };
    for now in (3..8).map(|hour| Timestamp(START + hour * HOUR)) {
        pipe.tick(now);
        pipe.take_changes();
        pipe.saved();
        if let Some(upload) = pipe.take_upload() {
            assert!(Batch::decode(&upload.body).is_ok());
            pipe.answered(now, upload.id, Answer::status(204));
        }
        let stats = pipe.stats();
        assert_eq!(stats.handed, stats.sent + stats.queued + stats.dropped.total());
    }
}
