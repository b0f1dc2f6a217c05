//! What an audit prints. Findings go out as they come, so there may be any number of them.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::{Value, json};

use super::{auditor::Audited, listing::Listing, subject::Subject};
use crate::{harmless, verify::Failure};

const FORMAT: u32 = 1;
const ENTRY: [&str; 2] = ["entry", "entries"];
const RUN: [&str; 2] = ["run", "runs"];

pub struct Report<'a> {
    subject: &'a Subject,
    as_json: bool,
    /// It draws only on a terminal.
    progress: ProgressBar,
    summary: Summary,
}

#[derive(Default, Serialize)]
struct Summary {
    entries: u64,
    wrong: u64,
    runs_proved: u64,
    overtaken: u64,
    levels_on_trust: u64,
    steady: bool,
    key_pinned: bool,
    /// Of the board as a whole.
    faults: Vec<Failure>,
}

#[derive(Serialize)]
struct LastLine<'a> {
    #[serde(flatten)]
    heading: Value,
    #[serde(flatten)]
    summary: &'a Summary,
}

impl<'a> Report<'a> {
    pub fn new(subject: &'a Subject, as_json: bool, key_pinned: bool) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
        let progress = ProgressBar::new(0)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message("Listing")
            .with_finish(ProgressFinish::AndClear);
        Self { subject, as_json, progress, summary: Summary { key_pinned, ..Summary::default() } }
    }

    pub fn progress(&self) -> &ProgressBar {
        &self.progress
    }

    pub fn begin(&mut self, listing: &Listing) -> Result<()> {
        (self.summary.entries, self.summary.steady) = (listing.spool.len(), listing.is_steady);
        self.summary.faults.extend(listing.fault.clone());
        self.progress.reset();
        self.progress.set_length(self.summary.entries);
        self.progress.set_message("Replaying");
        let Subject { game, board, period, level, .. } = self.subject;
        let period = period.end.map_or(String::new(), |end| format!(", {} to {end}", period.start));
        self.say(&format!("Auditing {game}, board {:?}{period}, from {level} up", board.name))
    }

    pub fn add(&mut self, Audited { entry, faults, work }: &Audited) -> Result<()> {
        self.summary.runs_proved += work.runs_proved;
        self.summary.levels_on_trust += work.levels_on_trust;
        self.summary.overtaken += u64::from(work.is_overtaken);
        if faults.is_empty() {
            return Ok(());
        }
        self.summary.wrong += 1;
        let (rank, player, run) = (entry.rank, &entry.player, &entry.run);
        self.say(&format!(
            "Wrong: rank {rank}, {:?} (player {}), run {run}",
            player.name, player.id
        ))?;
        self.say_faults(faults)?;
        self.emit(&json!({ "type": "wrong", "entry": entry, "faults": faults }))
    }

    pub fn finish(self) -> Result<ExitCode> {
        self.progress.finish_and_clear();
        let Summary { entries, wrong, runs_proved, faults, .. } = &self.summary;
        if !faults.is_empty() {
            self.say("Wrong: the board as a whole")?;
            self.say_faults(faults)?;
        }
        self.summary.notes().try_for_each(|note| self.say(&format!("Note: {note}")))?;
        let is_sound = *wrong == 0 && faults.is_empty();
        let verdict = if is_sound { "Passed" } else { "Failed" };
        let (entries, runs) = (counted(*entries, ENTRY), counted(*runs_proved, RUN));
        self.say(&format!("{verdict}: {entries}, {wrong} wrong, {runs} proved"))?;

        let Subject { game, board, period, level, .. } = self.subject;
        let heading = json!({
            "type": "summary", "format": FORMAT, "passed": is_sound,
            "game": game, "board": board.name, "period": period, "level": level,
        });
        self.emit(&json!(LastLine { heading, summary: &self.summary }))?;
        Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn say_faults(&self, faults: &[Failure]) -> Result<()> {
        faults.iter().try_for_each(|fault| self.say(&format!("  {}: {}", fault.code, fault.detail)))
    }

    fn say(&self, text: &str) -> Result<()> {
        if self.as_json { Ok(()) } else { self.print(&harmless::line(text)) }
    }

    fn emit(&self, value: &Value) -> Result<()> {
        if self.as_json { self.print(&harmless::json(value)) } else { Ok(()) }
    }

    fn print(&self, line: &str) -> Result<()> {
        Ok(self.progress.suspend(|| writeln!(io::stdout(), "{line}"))?)
    }
}

impl Summary {
    /// What was not proved.
    fn notes(&self) -> impl Iterator<Item = String> {
        let Self { overtaken, levels_on_trust: trusted, .. } = *self;
        let (entries, runs) = (counted(overtaken, ENTRY), counted(trusted, RUN));
        let notes = [
            (!self.key_pinned, "the receipts' keys are the server's word; see --server-key".into()),
            (!self.steady, "the board kept changing, so ranks were counted between changes".into()),
            (overtaken > 0, format!("{entries} changed or left before being proved")),
            (trusted > 0, format!("no receipt bears out the level witnessed of {runs}")),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))
    }
}

fn counted(count: u64, [one, many]: [&str; 2]) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
