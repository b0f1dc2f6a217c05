use std::{collections::BTreeSet, ops::RangeInclusive};

use reprise_game::MAX_RULES;

use super::{Board, Manifest};

const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: u64 = 2_000;
/// Every stat is stored with every run.
const MAX_STATS: usize = 256;
/// A board for each track, mode and difficulty of a large racing game.
const MAX_BOARDS: usize = 1_000;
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
    manifest.boards.iter().try_for_each(|each| board(each, &manifest.stats))
}

fn game_name(text: &str) -> Check {
    name("name", text)?;
    match text.chars().find(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-')) {
        Some(c) => Err(format!("name {text:?} has {c:?}; it may have only a-z, 0-9 and \"-\"")),
        None => Ok(()),
    }
}

fn board(board: &Board, stats: &[String]) -> Check {
    if matches!(board.name.as_str(), "." | "..") {
        return Err(format!("a board named {:?} could not be written in a URL", board.name));
    }
    let mut used = board.only_where.keys().chain([&board.stat]);
    match used.find(|stat| !stats.contains(stat)) {
        Some(stat) => Err(format!("board {:?} uses {stat:?}, which is not in stats", board.name)),
        None => Ok(()),
    }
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
