use std::{
    fs,
    path::Path,
    sync::{Arc, Barrier},
    thread,
};

use reprise_client::telemetry::{Answer, Config, Error, SchemaError, Telemetry, Uplink};
use tempfile::TempDir;

use super::{HOUR, World, until};

fn fail(telemetry: &Telemetry, times: u64) {
    (0..times).for_each(|_| telemetry.emit_named("saves_failed", "disk_full", 0).unwrap());
}

fn open_on(folder: &TempDir, config: Config) -> Telemetry {
    let telemetry = Telemetry::open(folder, config).unwrap();
    telemetry.turn_on().unwrap();
    telemetry
}

/// What a start after a crash at this moment would find. Caught in mid-write, it is some other number.
fn handed_on_disk(folder: &Path) -> u64 {
    let copy = TempDir::new().unwrap();
    fs::copy(folder.join("telemetry.db"), copy.path().join("telemetry.db")).unwrap();
    Telemetry::open(&copy, World::default().config()).map_or(0, |copy| copy.stats().handed)
}

#[test]
fn left_alone_it_writes_and_uploads() {
    let (folder, world) = (TempDir::new().unwrap(), World::default());
    let telemetry = open_on(&folder, world.config());
    fail(&telemetry, 700);
    until(|| handed_on_disk(folder.path()) == 700);
    world.wait(HOUR);
    until(|| telemetry.stats().sent == 500);
    assert_eq!(world.sum("saves_failed"), 700);
}

#[test]
fn every_route_and_every_thread_shares_one_ceiling_across_restarts() {
    let (folder, world) = (TempDir::new().unwrap(), World::default());
    for _ in 0..3 {
        let telemetry = open_on(&folder, world.config());
        let (clone, series) =
            (telemetry.clone(), telemetry.schema().series("saves_failed", "disk_full"));
        thread::scope(|scope| {
            scope.spawn(|| (0..400).for_each(|_| clone.emit(series.clone().unwrap(), 0)));
            fail(&telemetry, 400);
        });
    }
    let telemetry = Telemetry::open(&folder, world.config()).unwrap();
    telemetry.flush().unwrap();
    assert_eq!((telemetry.stats().sent, world.sum("saves_failed")), (500, 2_400));
    assert_eq!(telemetry.emit_named("saves_failed", "alice", 0), Err(SchemaError::Undeclared));
}

#[test]
fn a_stalled_upload_holds_up_nothing_and_its_batch_comes_again_after_a_restart() {
    let (folder, world) = (TempDir::new().unwrap(), World::default());
    let (ingest, stall) = (world.clone(), Arc::new(Barrier::new(2)));
    let release = stall.clone();
    let config = world.config_with(move |batch: &[u8]| {
        ingest.post(batch);
        stall.wait();
        Answer::Lost
    });
    let telemetry = open_on(&folder, config);
    fail(&telemetry, 1);
    telemetry.sync().unwrap();
    world.wait(HOUR);
    until(|| world.sum("saves_failed") == 1);

    fail(&telemetry, 2);
    until(|| handed_on_disk(folder.path()) == 3);
    telemetry.close().unwrap();
    release.wait();
    assert_eq!(telemetry.flush(), Err(Error::Closed));

    world.wait(HOUR);
    Telemetry::open(&folder, world.config()).unwrap().flush().unwrap();
    let batches = world.batches.lock();
    assert_eq!((batches.len(), &batches[0], batches[2].events()), (3, &batches[1], 2));
}

#[test]
fn it_is_off_until_turned_on_and_turning_it_off_leaves_no_batch_in_the_file() {
    let (folder, world) = (TempDir::new().unwrap(), World::default());
    let telemetry = Telemetry::open(&folder, world.config()).unwrap();
    fail(&telemetry, 5);
    assert_eq!((telemetry.is_on(), telemetry.stats().handed), (false, 0));

    *world.offline.lock() = true;
    telemetry.turn_on().unwrap();
    (0..400).for_each(|_| telemetry.emit_named("saves_failed", "denied", 99).unwrap());
    telemetry.flush().unwrap();
    let has_rows = || {
        let files = fs::read_dir(&folder).unwrap().map(|file| fs::read(file.unwrap().path()));
        files.flatten().any(|bytes| bytes.windows(8).any(|rows| rows == [0, 99].repeat(4)))
    };
    assert!(has_rows());
    telemetry.turn_off().unwrap();
    assert!(!has_rows());

    drop(telemetry);
    *world.offline.lock() = false;
    world.wait(HOUR);
    let telemetry = Telemetry::open(&folder, world.config()).unwrap();
    assert!(!telemetry.is_on());
    telemetry.turn_on().unwrap();
    telemetry.flush().unwrap();
    assert_eq!((telemetry.stats().dropped.erased, world.batches.lock().len()), (400, 0));
}

#[test]
fn a_folder_has_one_owner_and_a_ruined_file_is_replaced_without_a_fresh_burst() {
    let (folder, world) = (TempDir::new().unwrap(), World::default());
    let first = open_on(&folder, world.config());
    assert_eq!(Telemetry::open(&folder, world.config()).err(), Some(Error::InUse));
    drop(first);

    fs::write(folder.path().join("telemetry.db"), [7; 9_000]).unwrap();
    let telemetry = open_on(&folder, world.config());
    fail(&telemetry, 9);
    telemetry.flush().unwrap();
    assert_eq!((telemetry.stats().sent, world.sum("saves_failed")), (0, 9));
}
