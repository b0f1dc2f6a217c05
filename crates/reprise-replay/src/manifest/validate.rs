use std::{collections::BTreeSet, fmt::Display, ops::RangeInclusive};

use jiff::{Timestamp, tz::TimeZone};
use reprise_game::MAX_RULES;
use reprise_protocol::Level;

use super::{Board, Manifest, period::cron_turn_at};
use crate::{Fault, toml_file::nearest};

/// The longest name or title of anything in a manifest.
pub const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: u64 = 2_000;
/// Every stat is stored with every run.
const MAX_STATS: usize = 256;
/// A board for each track, mode and difficulty of a large racing game.
const MAX_BOARDS: usize = 1_000;
/// Each is stored twice with every entry.
const MAX_SORT_KEYS: usize = 8;
/// All that a 32-bit module can address.
const MAX_MEMORY_MIB: u64 = 4_096;

type Check = Result<(), Fault>;

pub(super) fn manifest(manifest: &Manifest) -> Check {
    game_name(&manifest.name)?;
    name("title", "title", &manifest.title)?;
    let description = manifest.description.chars().count() as u64;
    within("description", "the length of ", description, 0..=MAX_DESCRIPTION_CHARS)?;
    if let Some(tick_rate) = manifest.tick_rate {
        within("tick_rate", "", tick_rate.into(), 1..=1_000)?;
    }
    for &bit in &manifest.analog_bits {
        within(
            "analog_bits",
            "a bit in ",
            bit.into(),
            0..=u64::from(manifest.input_bits.get()) - 1,
        )?;
    }

    let limits = &manifest.limits;
    positive("limits.max_frames", limits.max_frames.into())?;
    let longest = manifest.input_bits.max_frames().into();
    within("limits.max_frames", "", limits.max_frames.into(), 1..=longest)?;
    positive("limits.fuel_per_frame", limits.fuel_per_frame)?;
    positive("limits.fuel_per_run", limits.fuel_per_run)?;
    within("limits.memory_mib", "", limits.memory_mib.into(), 1..=MAX_MEMORY_MIB)?;

    names("stats", MAX_STATS, manifest.stats.iter())?;
    names("hidden_stats", MAX_STATS, manifest.hidden_stats.iter())?;
    manifest.hidden_stats.iter().try_for_each(|stat| known_stat("hidden_stats", stat, manifest))?;
    names("rules", MAX_RULES, manifest.rules.iter().map(|rule| &rule.name))?;
    names("boards", MAX_BOARDS, manifest.boards.iter().map(|board| &board.name))?;
    within("boards", "the number of ", manifest.boards.len() as u64, 1..=MAX_BOARDS as u64)?;
    manifest.boards.iter().enumerate().try_for_each(|(index, each)| {
        board(each, manifest).map_err(|fault| {
            fault.inside(&format!("boards.{index}"), &format!("board {:?}", each.name))
        })
    })
}

fn game_name(text: &str) -> Check {
    name("name", "name", text)?;
    match text.chars().find(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-')) {
        Some(c) => {
            fault("name", format!("name {text:?} has {c:?}; it may have only a-z, 0-9 and \"-\""))
        }
        None => Ok(()),
    }
}

fn known_stat(key: &str, stat: &str, manifest: &Manifest) -> Check {
    let stats = || manifest.stats.iter().map(String::as_str);
    if stats().any(|known| known == stat) {
        return Ok(());
    }
    let hint = nearest(stat, stats()).map(|near| format!("; did you mean {near:?}?"));
    fault(key, format!("{key} has {stat:?}, which is not in stats{}", hint.unwrap_or_default()))
}

fn board(board: &Board, manifest: &Manifest) -> Check {
    if matches!(board.name.as_str(), "." | "..") {
        return fault("name", "the name could not be written in a URL");
    }
    if board.name.rsplit_once('@').is_some_and(|(_, season)| season.parse::<u32>().is_ok()) {
        return fault("name", "the name ends in @ and a number, as only a past season's may");
    }
    known_stat("stat", &board.stat, manifest)?;
    board.then.iter().try_for_each(|key| known_stat("then", &key.stat, manifest))?;
    board.only_where.keys().try_for_each(|stat| known_stat("where", stat, manifest))?;
    sort_keys(board.keys().map(|(stat, _)| stat).collect())?;
    periods(board)?;
    contest(board)?;
    level(board, manifest.tick_rate)
}

fn sort_keys(stats: Vec<&str>) -> Check {
    if stats.len() > MAX_SORT_KEYS {
        return fault(
            "then",
            format!("there are {} sort keys; the limit is {MAX_SORT_KEYS}", stats.len()),
        );
    }
    let mut seen = BTreeSet::new();
    let repeated = stats.into_iter().find(|stat| !seen.insert(*stat));
    repeated.map_or(Ok(()), |stat| fault("then", format!("{stat:?} is a sort key twice")))
}

fn periods(board: &Board) -> Check {
    let Board { period, cron, time_zone, starts, ends, .. } = board;
    let Some(zone) = TimeZone::get(time_zone).ok().filter(|zone| !zone.is_unknown()) else {
        let cause =
            format!("time_zone {time_zone:?} is not an IANA name, like \"America/New_York\"");
        return fault("time_zone", cause);
    };
    for (key, instant) in [("starts", starts), ("ends", ends)] {
        if instant.is_some_and(|it| it.subsec_nanosecond() != 0 || it.as_second() < 0) {
            return fault(key, format!("{key} is not a whole second since 1970"));
        }
    }
    let first = starts.unwrap_or(Timestamp::UNIX_EPOCH);
    if let Some(cron) = cron {
        if period.is_some() {
            return fault("cron", "there is both a period and a cron; give one");
        }
        if let Err(error) = cron_turn_at(cron, first, zone) {
            let cause = format!("cron {cron:?} is not five fields that name a time that recurs");
            return fault("cron", format!("{cause}: {error}"));
        }
    }
    match ends {
        Some(ends) if *ends <= first => {
            fault("ends", format!("ends, {ends}, is not after {first}"))
        }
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
        return fault("challenge", "a challenge must close; give period, cron or ends");
    }
    if board.min_level > Level::Offline {
        let cause = "min_level must be \"offline\", as a challenge's seed is known beforehand";
        return fault("min_level", cause);
    }
    Ok(())
}

fn level(board: &Board, tick_rate: Option<u32>) -> Check {
    if board.min_level == Level::Witnessed && tick_rate.is_none() {
        let cause = "min_level is \"witnessed\", which no run is without a tick_rate";
        return fault("min_level", cause);
    }
    Ok(())
}

fn names<'a>(list: &str, most: usize, all: impl ExactSizeIterator<Item = &'a String>) -> Check {
    if all.len() > most {
        return fault(list, format!("there are {} {list}; the limit is {most}", all.len()));
    }
    let mut seen = BTreeSet::new();
    for (index, text) in all.enumerate() {
        let key = format!("{list}.{index}.name");
        name(&key, &format!("a name in {list}"), text)?;
        if !seen.insert(text) {
            return fault(&key, format!("{text:?} appears twice in {list}"));
        }
    }
    Ok(())
}

fn name(key: &str, what: &str, text: &str) -> Check {
    let length = text.chars().count();
    if !(1..=MAX_NAME_CHARS).contains(&length) {
        return fault(
            key,
            format!("{what} has {length} characters; it must have 1 to {MAX_NAME_CHARS}"),
        );
    }
    if text.contains(char::is_control) {
        return fault(key, format!("{what}, {text:?}, has a control character"));
    }
    Ok(())
}

fn positive(key: &str, value: u64) -> Check {
    if value == 0 { fault(key, format!("{key} is 0; it must be positive")) } else { Ok(()) }
}

fn within(key: &str, aspect: &str, value: u64, range: RangeInclusive<u64>) -> Check {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    fault(key, format!("{aspect}{key} is {value}; it must be {least} to {most}"))
}

fn fault(key: &str, cause: impl Display) -> Check {
    Err(Fault::at(key, cause))
}
