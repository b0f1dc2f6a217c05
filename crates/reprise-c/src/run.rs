//! A module's instance and its recording, stepped together so that they cannot differ.

use parking_lot::{Mutex, MutexGuard};
use reprise_client::games::{self, Recording, Start};
use reprise_replay::{Number, Play};

use crate::{
    client::RepriseClient,
    failure::{Result, free, guard},
    game::{RepriseGame, Seat},
    header::{self, RepriseNumber, RepriseRunInfo},
    pointers::{Out, Text, array, emptied, fill, required},
    strings::Strings,
};

pub struct RepriseRun {
    state: Mutex<State>,
    seed: u64,
    start: Start,
    id: Option<String>,
    strings: Strings,
    /// Last, so that the slot is free before the seat is.
    _seat: Seat,
}

struct State {
    play: Play,
    /// Practice has none. It goes when the run ends, since it keeps the client open.
    recording: Option<Recording>,
    has_ended: bool,
}

impl RepriseRun {
    fn new(
        game: &RepriseGame,
        seat: Seat,
        seed: u64,
        recording: Option<Recording>,
    ) -> Result<Box<Self>> {
        let play = Play::start(game.compiled.clone(), seed)?;
        let start = recording.as_ref().map_or(Start::Practice, Recording::start);
        let id = recording.as_ref().and_then(Recording::ticket).map(String::from);
        let recording = recording.filter(|_| start != Start::Practice);
        let state = Mutex::new(State { play, recording, has_ended: false });
        Ok(Box::new(Self { state, seed, start, id, strings: Strings::default(), _seat: seat }))
    }
}

impl State {
    fn check_not_ended(&self) -> Result<()> {
        if self.has_ended { Err(games::Error::RunEnded.into()) } else { Ok(()) }
    }

    fn end(&mut self, how: fn(&mut Recording, &mut Play) -> games::Result<()>) -> Result<()> {
        self.check_not_ended()?;
        if let Some(recording) = &mut self.recording {
            how(recording, &mut self.play)?;
        }
        (self.recording, self.has_ended) = (None, true);
        Ok(())
    }
}

fn lock(run: Option<&RepriseRun>) -> Result<MutexGuard<'_, State>> {
    Ok(required(run, "run")?.state.lock())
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
            frames: run.state.lock().play.frames(),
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
        let (mut state, is_over) = (lock(run)?, required(is_over, "is_over")?);
        state.check_not_ended()?;
        state.play.check_step(input)?;
        if let Some(recording) = &mut state.recording {
            recording.record(input)?;
        }
        is_over.write(state.play.step(input)?.into());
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
        required(value, "value")?.write(lock(run)?.play.stat(name.required("name")?)?);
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
        let Number { integer, real } = lock(run)?.play.call(name.required("name")?, &arguments)?;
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
        let mut state = lock(run)?;
        let bytes = state.play.read(address, length)?;
        // SAFETY: the caller vouches for `length` bytes, which is what was read.
        unsafe { fill(buffer, bytes, "buffer") }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_save(run: Option<&RepriseRun>) -> i32 {
    guard(|| Ok(lock(run)?.recording.as_ref().map_or(Ok(()), Recording::save)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_submit(run: Option<&RepriseRun>) -> i32 {
    // A module that fails claims nothing, and the server's verdict names its fault.
    guard(|| lock(run)?.end(|it, play| it.submit(play.stats().unwrap_or_default()).map(drop)))
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_run_discard(run: Option<&RepriseRun>) -> i32 {
    guard(|| lock(run)?.end(|recording, _| recording.discard()))
}
