use std::{collections::BTreeSet, ops::RangeInclusive};

use jiff::{Timestamp, tz::TimeZone};
use reprise_game::MAX_RULES;
use reprise_protocol::Level;

use super::{Board, Manifest, period::cron_turn_at};

const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: u64 = 2_000;
/// Every stat is stored with every run.
const MAX_STATS: usize = 256;
/// A board for each track, mode and difficulty of a large racing game.
const MAX_BOARDS: usize = 1_000;
/// Each is stored twice with every entry.
const MAX_SORT_KEYS: u64 = 8;
/// All that a 32-bit module can address.
const MAX_MEMORY_MIB: u64 = 4_096;

type Check = Result<(), String>;

pub(super) fn manifest(manifest: &Manifest) -> Check {
    game_name(&manifest.name)?;
    name("title", &manifest.title)?;
    let description = manifest.description.chars().count() as u64;
    within("the length of description", description, 0..=MAX_DESCRIPTION_CHARS)?;
    if let Some(tick_rate) = manifest.tick_rate {
        within("tick_rate", tick_rate.into(), 1..=1_000)?;
    }
    for &bit in &manifest.analog_bits {
        within("a bit in analog_bits", bit.into(), 0..=u64::from(manifest.input_bits.get()) - 1)?;
    }

    let limits = &manifest.limits;
    positive("limits.max_frames", limits.max_frames.into())?;
    positive("limits.fuel_per_frame", limits.fuel_per_frame)?;
    positive("limits.fuel_per_run", limits.fuel_per_run)?;
    within("limits.memory_mib", limits.memory_mib.into(), 1..=MAX_MEMORY_MIB)?;

    names("stats", MAX_STATS, manifest.stats.iter())?;
    names("hidden_stats", MAX_STATS, manifest.hidden_stats.iter())?;
    if let Some(stat) = manifest.hidden_stats.iter().find(|stat| !manifest.stats.contains(stat)) {
        return Err(format!("hidden_stats has {stat:?}, which is not in stats"));
    }
    names("rules", MAX_RULES, manifest.rules.iter().map(|rule| &rule.name))?;
    names("boards", MAX_BOARDS, manifest.boards.iter().map(|board| &board.name))?;
    manifest.boards.iter().try_for_each(|each| board(each, manifest))
}

fn game_name(text: &str) -> Check {
    name("name", text)?;
    match text.chars().find(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-')) {
        Some(c) => Err(format!("name {text:?} has {c:?}; it may have only a-z, 0-9 and \"-\"")),
        None => Ok(()),
    }
}

fn board(board: &Board, manifest: &Manifest) -> Check {
    let Manifest { stats, tick_rate, .. } = manifest;
    if matches!(board.name.as_str(), "." | "..") {
        return Err(format!("a board named {:?} could not be written in a URL", board.name));
    }
    let keys = || board.keys().map(|(stat, _)| stat);
    let mut used = board.only_where.keys().map(String::as_str).chain(keys());
    if let Some(stat) = used.find(|used| stats.iter().all(|stat| stat != used)) {
        return Err(format!("board {:?} uses {stat:?}, which is not in stats", board.name));
    }
    let checks = sort_keys(keys().collect())
        .and_then(|()| periods(board))
        .and(contest(board))
        .and(level(board, *tick_rate));
    checks.map_err(|fault| format!("in board {:?}, {fault}", board.name))
}

fn sort_keys(stats: Vec<&str>) -> Check {
    within("the number of sort keys", stats.len() as u64, 1..=MAX_SORT_KEYS)?;
    let mut seen = BTreeSet::new();
    let repeated = stats.into_iter().find(|stat| !seen.insert(*stat));
    repeated.map_or(Ok(()), |stat| Err(format!("{stat:?} is a sort key twice")))
}

fn periods(board: &Board) -> Check {
    let Board { period, cron, time_zone, starts, ends, .. } = board;
    let zone =
        TimeZone::get(time_zone).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
            format!("time_zone {time_zone:?} is not an IANA name, like \"America/New_York\"")
        })?;
    let first = starts.unwrap_or(Timestamp::UNIX_EPOCH);
    if let Some(cron) = cron {
        if period.is_some() {
            return Err("there is both a period and a cron; give one".into());
        }
        cron_turn_at(cron, first, zone).map_err(|error| {
            format!("cron {cron:?} is not five fields that name a time that recurs: {error}")
        })?;
    }
    match ends {
        Some(ends) if *ends <= first => Err(format!("ends, {ends}, is not after {first}")),
        _ => Ok(()),
    }
}

fn contest(board: &Board) -> Check {
    if let Some(top) = board.hold_flagged_top {
        positive("hold_flagged_top", top.into())?;
    }
    let Some(challenge) = board.challenge else { return Ok(()) };
    positive("challenge.attempts", challenge.attempts.into())?;
    if board.period.is_none() && board.cron.is_none() && board.ends.is_none() {
        return Err("a challenge must close; give period, cron or ends".into());
    }
    if board.min_level > Level::Offline {
        return Err(
            "min_level must be \"offline\", as a challenge's seed is known beforehand".into()
        );
    }
    Ok(())
}

fn level(board: &Board, tick_rate: Option<u32>) -> Check {
    if board.min_level == Level::Witnessed && tick_rate.is_none() {
        return Err("min_level is \"witnessed\", which no run is without a tick_rate".into());
    }
    Ok(())
}

fn names<'a>(list: &str, most: usize, all: impl ExactSizeIterator<Item = &'a String>) -> Check {
    if all.len() > most {
        return Err(format!("there are {} {list}; the limit is {most}", all.len()));
    }
    let mut seen = BTreeSet::new();
    for text in all {
        name(&format!("a name in {list}"), text)?;
        if !seen.insert(text) {
            return Err(format!("{text:?} appears twice in {list}"));
        }
    }
    Ok(())
}

fn name(field: &str, text: &str) -> Check {
    let length = text.chars().count();
    if !(1..=MAX_NAME_CHARS).contains(&length) {
        return Err(format!("{field} has {length} characters; it must have 1 to {MAX_NAME_CHARS}"));
    }
    if text.contains(char::is_control) {
        return Err(format!("{field}, {text:?}, has a control character"));
    }
    Ok(())
}

fn positive(field: &str, value: u64) -> Check {
    if value == 0 { Err(format!("{field} is 0; it must be positive")) } else { Ok(()) }
}

fn within(field: &str, value: u64, range: RangeInclusive<u64>) -> Check {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{field} is {value}; it must be {} to {}", range.start(), range.end()))
}
