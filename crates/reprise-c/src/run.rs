//! A module's instance and its recording, stepped together so that they cannot differ.

use std::ffi::c_char;

use parking_lot::{Mutex, MutexGuard};
use reprise_client::games::{self, Recording, Replay, Start, Stats};
use reprise_replay::{Number, Play};

use crate::{
    client::RepriseClient,
    failure::{Failure, Result, free, guard},
    game::{RepriseGame, Seat},
    header::{self, RepriseNumber, RepriseRunInfo},
    pointers::{Out, Text, array, emptied, fill, required},
    strings::Strings,
};

pub struct RepriseRun {
    /// Locked before `play`, and apart from it, so that drawing never waits for disk or network.
    record: Mutex<Record>,
    play: Mutex<Play>,
    seed: u64,
    start: Start,
    id: Option<String>,
    strings: Strings,
    /// Last, so that the slot is free before the seat is.
    _seat: Seat,
}

/// Practice has neither a recording nor a replay.
enum Record {
    Playing(Option<Box<Recording>>),
    /// The recording has gone, since it keeps the client open.
    Ended(Option<Box<Replay>>),
}

impl RepriseRun {
    fn new(
        game: &RepriseGame,
        seat: Seat,
        seed: u64,
        recording: Option<Recording>,
    ) -> Result<Box<Self>> {
        let play = Mutex::new(Play::start(game.compiled.clone(), seed)?);
        let start = recording.as_ref().map_or(Start::Practice, Recording::start);
        let id = recording.as_ref().and_then(Recording::ticket).map(String::from);
        let recording = recording.filter(|_| start != Start::Practice).map(Box::new);
        let (record, strings) = (Mutex::new(Record::Playing(recording)), Strings::default());
        Ok(Box::new(Self { record, play, seed, start, id, strings, _seat: seat }))
    }

    fn end(&self, how: fn(&mut Recording, Stats) -> games::Result<()>) -> Result<()> {
        let mut record = self.record.lock();
        let mut replay = None;
        if let Some(recording) = record.recording()? {
            // A module that fails claims nothing, and the server's verdict names any fault.
            let stats = self.play.lock().stats().unwrap_or_default();
            how(recording, stats.clone())?;
            replay = Some(Box::new(Replay { stats, ..recording.replay() }));
        }
        *record = Record::Ended(replay);
        Ok(())
    }
}

impl Record {
    fn recording(&mut self) -> Result<Option<&mut Recording>> {
        match self {
            Self::Playing(recording) => Ok(recording.as_deref_mut()),
            Self::Ended(_) => Err(games::Error::RunEnded.into()),
        }
    }
}

fn play(run: Option<&RepriseRun>) -> Result<MutexGuard<'_, Play>> {
    Ok(required(run, "run")?.play.lock())
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_start(
    client: Option<&RepriseClient>,
    game: Option<&RepriseGame>,
    challenge: Text<'_>,
    run: Out<'_, Option<Box<RepriseRun>>>,
) -> i32 {
    guard(|| {
        let run = emptied(run, "run")?;
        let (games, game) = (&required(client, "client")?.games, required(game, "game")?);
        // First, so that having no room for it costs neither a ticket nor an attempt.
        let seat = game.seat()?;
        let recording = match challenge.optional("challenge")? {
            Some(board) => games.start_challenge(&game.described, board)?,
            None => games.start(&game.described)?,
        };
        *run = Some(RepriseRun::new(game, seat, recording.seed(), Some(recording))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_practice(
    game: Option<&RepriseGame>,
    seed: u64,
    run: Out<'_, Option<Box<RepriseRun>>>,
) -> i32 {
    guard(|| {
        let run = emptied(run, "run")?;
        let game = required(game, "game")?;
        *run = Some(RepriseRun::new(game, game.seat()?, seed, None)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_free(run: Option<Box<RepriseRun>>) {
    free(run);
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_info(run: Option<&RepriseRun>, info: Out<'_, RepriseRunInfo>) -> i32 {
    guard(|| {
        let run = required(run, "run")?;
        required(info, "info")?.write(RepriseRunInfo {
            seed: run.seed,
            id: run.strings.lend_or_null(run.id.as_deref()),
            start: match run.start {
                Start::Practice => header::START_PRACTICE,
                Start::Stocked => header::START_STOCKED,
                Start::Fresh => header::START_FRESH,
                Start::Challenge => header::START_CHALLENGE,
            },
            frames: run.play.lock().frames(),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_step(
    run: Option<&RepriseRun>,
    input: u64,
    is_over: Out<'_, i32>,
) -> i32 {
    guard(|| {
        let (run, is_over) = (required(run, "run")?, required(is_over, "is_over")?);
        let mut record = run.record.lock();
        let (recording, mut play) = (record.recording()?, run.play.lock());
        play.check_step(input)?;
        if let Some(recording) = recording {
            recording.record(input)?;
        }
        is_over.write(play.step(input)?.into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_stat(
    run: Option<&RepriseRun>,
    name: Text<'_>,
    value: Out<'_, i64>,
) -> i32 {
    guard(|| {
        required(value, "value")?.write(play(run)?.stat(name.required("name")?)?);
        Ok(())
    })
}

/// # Safety
/// `arguments` is NULL, or has `count` elements. `result` is NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reprise_run_call(
    run: Option<&RepriseRun>,
    name: Text<'_>,
    arguments: *const RepriseNumber,
    count: u32,
    result: *mut RepriseNumber,
) -> i32 {
    guard(|| {
        // SAFETY: the caller vouches for it, and it is copied before `result` is written.
        let arguments = unsafe { array(arguments, count, "arguments") }?;
        let arguments: Vec<_> =
            arguments.iter().map(|it| Number { integer: it.integer, real: it.real }).collect();
        let Number { integer, real } = play(run)?.call(name.required("name")?, &arguments)?;
        if !result.is_null() {
            // SAFETY: the caller vouches for it. It is no reference, since it may be an argument too.
            unsafe { result.write(RepriseNumber { integer, real }) };
        }
        Ok(())
    })
}

/// # Safety
/// `buffer` is NULL, or has room for `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reprise_run_read(
    run: Option<&RepriseRun>,
    address: u32,
    buffer: *mut u8,
    length: u32,
) -> i32 {
    guard(|| {
        let mut play = play(run)?;
        let bytes = play.read(address, length)?;
        // SAFETY: the caller vouches for `length` bytes, which is what was read.
        unsafe { fill(buffer, bytes, "buffer") }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_checkpoint(run: Option<&RepriseRun>) -> i32 {
    guard(|| {
        let run = required(run, "run")?;
        if let Some(recording) = run.record.lock().recording()? {
            recording.checkpoint(run.play.lock().stats()?)?;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_save(run: Option<&RepriseRun>) -> i32 {
    guard(|| match &*required(run, "run")?.record.lock() {
        Record::Playing(Some(recording)) => Ok(recording.save()?),
        _ => Ok(()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_submit(run: Option<&RepriseRun>) -> i32 {
    guard(|| required(run, "run")?.end(|recording, stats| recording.submit(stats).map(drop)))
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_discard(run: Option<&RepriseRun>) -> i32 {
    guard(|| required(run, "run")?.end(|recording, _| recording.discard()))
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_replay_file(
    run: Option<&RepriseRun>,
    json: Out<'_, *const c_char>,
) -> i32 {
    guard(|| {
        let (run, json) = (required(run, "run")?, required(json, "json")?);
        let file = match &*run.record.lock() {
            Record::Ended(Some(replay)) => replay.to_json(),
            Record::Playing(Some(_)) => return Err(Failure::invalid("the run has not ended")),
            _ => return Err(Failure::invalid("practice is not recorded")),
        };
        json.write(run.strings.lend(&file));
        Ok(())
    })
}
