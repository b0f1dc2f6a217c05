//! What a check prints, and the tapes that it saves.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use reprise_replay::{Manifest, Package, manifest::Limits};
use serde::Serialize;

use super::{
    against::Comparison,
    examiner::{Examiner, Results},
    measuring::Usage,
    recorded,
    suggestion::suggest,
    words::{count, mib, number},
};
use crate::harmless;

const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    format: u32,
    game: String,
    version: String,
    tapes: u64,
    finished: u64,
    frames: u64,
    drawn: Vec<String>,
    not_drawn: Vec<String>,
    findings: Vec<Reported>,
    notes: Vec<String>,
    used: Usage,
    limits: Limits,
    suggested_limits: Option<Limits>,
    against: Option<Comparison>,
}

#[derive(Serialize)]
struct Reported {
    code: &'static str,
    frame: Option<u32>,
    detail: String,
    advice: &'static str,
    tapes: u64,
    source: String,
    saved: Option<String>,
}

impl Report {
    /// Saves each finding's tape in `folder`.
    pub fn new(
        package: &Package,
        examiner: &Examiner,
        results: Results,
        against: Option<Comparison>,
        folder: &Path,
    ) -> Self {
        let (game, version) = (package.manifest.name.clone(), package.version());
        let mut findings: Vec<Reported> = Vec::new();
        for finding in results.findings.values() {
            let code = finding.kind.code();
            let earlier = findings.iter().filter(|earlier| earlier.code == code).count();
            let path = recorded::places(folder, code).nth(earlier).unwrap_or_default();
            let saved = recorded::save(finding, &game, &version, &path);
            let path = path.strip_prefix(".").unwrap_or(&path).display().to_string();
            let saved =
                saved.inspect_err(|error| eprintln!("warning: cannot save {path}: {error}"));
            findings.push(Reported {
                code,
                frame: finding.frame(),
                detail: finding.detail.clone(),
                advice: finding.advice,
                tapes: finding.tapes,
                source: finding.take.name.clone(),
                saved: saved.is_ok().then_some(path),
            });
        }
        let limits = package.manifest.limits;
        let draws = examiner.draws.iter().cloned();
        let (not_drawn, drawn) = draws.partition(|export| results.not_drawn.contains(export));
        Self {
            format: FORMAT,
            game,
            version,
            tapes: results.tapes,
            finished: results.finished,
            frames: results.frames,
            drawn,
            not_drawn,
            findings,
            notes: unreached_boards(&package.manifest, &results).collect(),
            used: results.usage,
            limits,
            suggested_limits: (results.frames > 0).then(|| suggest(limits, &results)),
            against,
        }
    }

    pub fn has_passed(&self) -> bool {
        self.findings.is_empty() && self.against.as_ref().is_none_or(|it| it.changed == 0)
    }

    pub fn print(&self, as_json: bool) -> Result<()> {
        let lines = match as_json {
            true => vec![harmless::json(&serde_json::to_value(self)?)],
            false => self.lines().iter().map(|line| harmless::line(line)).collect(),
        };
        match writeln!(io::stdout(), "{}", lines.join("\n")) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn lines(&self) -> Vec<String> {
        let mut paragraphs = vec![self.summary()];
        paragraphs.extend(self.suggested_limits.map(|it| self.limit_lines(it)));
        paragraphs.extend(self.findings.iter().map(|finding| finding.lines(self.tapes)));
        paragraphs.extend(self.against.as_ref().map(Comparison::lines));
        paragraphs.extend(self.notes.iter().map(|note| vec![format!("Note: {note}")]));
        paragraphs.push(vec![self.conclusion()]);
        paragraphs.join(&String::new())
    }

    fn summary(&self) -> Vec<String> {
        let mut lines = vec![format!("Checked {}, version {:.12}", self.game, self.version)];
        if self.tapes == 0 {
            return lines;
        }
        let (tapes, frames) = (count(self.tapes, "tape"), count(self.frames, "frame"));
        lines
            .push(format!("Played {tapes}, {frames} in all; the game ended on {}.", self.finished));
        if !self.drawn.is_empty() {
            lines.push(format!("Drew with {}.", self.drawn.join(", ")));
        } else if self.not_drawn.is_empty() {
            lines
                .push("Did not draw: there is no reprise_draw, and a view names no export.".into());
        }
        if !self.not_drawn.is_empty() {
            let exports = self.not_drawn.join(", ");
            lines.push(format!("Gave up on {exports}, which failed on made-up numbers."));
        }
        lines
    }

    fn limit_lines(&self, suggested: Limits) -> Vec<String> {
        let (Self { used, limits, .. }, mut lines) = (self, vec!["Suggested [limits]:".into()]);
        let mut line = |key: &str, suggested: u64, now: u64, used: String| {
            let setting = format!("{key} = {suggested}");
            lines.push(format!("  {setting:<27} # now {}; {used}", number(now)));
        };
        let fuel = |fuel: u64| format!("{} used", number(fuel));
        let (frames, mib_now) = (limits.max_frames.into(), limits.memory_mib.into());
        line("max_frames", suggested.max_frames.into(), frames, "within fuel_per_run".into());
        line(
            "fuel_per_frame",
            suggested.fuel_per_frame,
            limits.fuel_per_frame,
            fuel(used.fuel_per_frame),
        );
        line("fuel_per_run", suggested.fuel_per_run, limits.fuel_per_run, fuel(used.fuel_per_run));
        line("memory_mib", suggested.memory_mib.into(), mib_now, mib(used.memory_bytes) + " used");
        lines
    }

    fn conclusion(&self) -> String {
        let changed = self.against.as_ref().map_or(0, |it| it.changed);
        let problems = count(self.findings.len() as u64, "problem");
        match (self.findings.is_empty(), changed) {
            (true, 0) => "No problems found.".into(),
            (false, 0) => format!("{problems} found."),
            (true, _) => format!("{} would change.", count(changed, "stored run")),
            (false, _) => {
                format!("{problems} found, and {} would change.", count(changed, "stored run"))
            }
        }
    }
}

/// Random inputs seldom win a game, so this is no finding.
fn unreached_boards(manifest: &Manifest, results: &Results) -> impl Iterator<Item = String> {
    let none_ended = results.frames > 0 && results.finished == 0;
    let boards = manifest.boards.iter().filter(move |board| none_ended && board.finished_only);
    boards.map(|board| {
        format!(
            "The board {} ranks only finished runs, and no tape reached the end, so the ending \
             was not checked. Give --replay a run that finishes.",
            board.name
        )
    })
}

impl Reported {
    fn lines(&self, of_tapes: u64) -> Vec<String> {
        let Self { code, frame, detail, advice, tapes, source, saved } = self;
        let when = frame.map_or("the start".into(), |frame| format!("frame {frame}"));
        let saved = saved.as_ref().map(|path| format!(", saved as {path}")).unwrap_or_default();
        vec![
            format!("{code} at {when}, on {tapes} of {}", count(of_tapes, "tape")),
            format!("  {detail}"),
            format!("  {advice}"),
            format!("  From {source}{saved}"),
        ]
    }
}
