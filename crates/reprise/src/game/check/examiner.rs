//! From one tape to all that it shows.

use std::{
    collections::{BTreeMap, BTreeSet},
    slice,
    sync::OnceLock,
};

use anyhow::Result;
use reprise_replay::{
    Manifest, Package,
    probe::{Cause, Nans, Probe},
};

use super::{
    drawing,
    finding::{Finding, Kind, deed},
    measuring::{Measured, Usage, measure},
    take::Take,
    watching::{Call, Device, Sight, Stop, Trail},
    words,
};

pub struct Examiner<'a> {
    package: &'a Package,
    jobs: u16,
    probe: Probe,
    with_negative_nans: Option<Probe>,
    /// Compiled only to explain a finding.
    with_trapping_nans: OnceLock<Option<Probe>>,
    pub draws: Vec<String>,
}

/// What some tapes showed.
#[derive(Default)]
pub struct Results {
    pub tapes: u64,
    pub finished: u64,
    pub frames: u64,
    pub usage: Usage,
    /// Exports that failed on made-up numbers, which says nothing of the game.
    pub not_drawn: BTreeSet<String>,
    pub findings: BTreeMap<(Kind, String), Finding>,
}

/// Where a device's run stopped being the server's, in words that follow a comma.
struct Parting {
    frames: u32,
    how: String,
    sight: Option<Sight>,
}

impl<'a> Examiner<'a> {
    pub fn new(package: &'a Package, draws: &[String], jobs: u16) -> Result<Self> {
        let Package { manifest, module, view, .. } = package;
        let probe = Probe::new(manifest, module, jobs)?;
        Ok(Self {
            package,
            jobs,
            draws: drawing::exports(&probe, view.as_deref(), draws)?,
            probe,
            with_negative_nans: Probe::with_nans(manifest, module, jobs, Nans::Negative)?,
            with_trapping_nans: OnceLock::new(),
        })
    }

    pub fn examine(&self, take: &Take) -> Result<Results> {
        let Measured { frames, is_over, usage, mut findings } = measure(&self.probe, take)?;
        let mut results =
            Results { tapes: 1, finished: is_over.into(), usage, ..Results::default() };
        if let Some(frames) = frames {
            results.frames = frames.into();
            findings.extend(self.compare_claims(take, frames, is_over));
            findings.extend(self.compare_devices(&take.first(frames), &mut results.not_drawn)?);
        }
        findings.into_iter().for_each(|finding| results.add(finding));
        Ok(results)
    }

    fn manifest(&self) -> &Manifest {
        &self.package.manifest
    }

    fn compare_claims(&self, take: &Take, played: u32, is_over: bool) -> Option<Finding> {
        if take.claims.is_empty() {
            return None;
        }
        let Some(desync) = self.probe.first_desync(take.seed, take.tape(), &take.claims) else {
            let detail = format!("The game ends here, and the run has {} frames.", take.frames());
            let shown = || Finding::new(Kind::ResultMismatch, take.first(played + 1), detail);
            return (is_over && played < take.frames()).then(shown);
        };
        let claimed = desync.stats.iter().map(|it| (it.stat.clone(), it.recorded)).collect();
        let detail = format!("Against the stats in the file, {desync}.");
        let finding = Finding::new(Kind::ResultMismatch, take.first(desync.frames), detail);
        Some(Finding { claimed: Some(claimed), ..finding })
    }

    /// The server can play all of `take`.
    fn compare_devices(
        &self,
        take: &Take,
        not_drawn: &mut BTreeSet<String>,
    ) -> Result<Vec<Finding>> {
        let (trail, stop) = Device { probe: &self.probe, draws: &[] }.trail(take);
        let mut findings = Vec::new();
        if let Some(stop) = stop {
            findings.push(self.explain_stop(&stop, take)?);
        }
        let Some(frames) = trail.frames() else { return Ok(findings) };
        let take = &take.first(frames);
        if let Some(finding) = self.compare_reading(&trail, take)? {
            // The trail is then not the server's, so there is nothing to compare the others with.
            findings.push(finding);
            return Ok(findings);
        }
        findings.extend(self.compare_drawing(&trail, take, not_drawn)?);
        findings.extend(self.compare_nans(&trail, take)?);
        Ok(findings)
    }

    fn explain_stop(&self, stop: &Stop, take: &Take) -> Result<Finding> {
        let shown = take.first(stop.frames);
        if Sight::on_server(&self.probe, &shown).is_err() {
            return Finding::of_fault(&stop.fault, shown, &stop.call.doing(), self.manifest());
        }
        let detail = format!("When its stats are read after every frame, {}.", stopped(stop)?);
        Ok(Finding::new(Kind::StatsChangeState, shown, detail))
    }

    fn compare_reading(&self, trail: &Trail, take: &Take) -> Result<Option<Finding>> {
        let agrees = |frames| {
            let sight = Sight::on_server(&self.probe, &take.first(frames));
            sight.is_ok_and(|sight| trail.has(frames, &sight))
        };
        // Before the first frame, both have read the stats just once.
        let (mut same, mut different) = (0, take.frames());
        if agrees(different) {
            return Ok(None);
        }
        while different - same > 1 {
            let middle = same.midpoint(different);
            *if agrees(middle) { &mut same } else { &mut different } = middle;
        }
        let seen = Device { probe: &self.probe, draws: &[] }.last_sight(&take.first(different));
        let parting = self.parting(take, seen.map(|sight| (different, sight)))?;
        let lead = "When its stats are read after every frame";
        Ok(Some(self.finding(Kind::StatsChangeState, take, lead, parting)))
    }

    fn compare_drawing(
        &self,
        trail: &Trail,
        take: &Take,
        not_drawn: &mut BTreeSet<String>,
    ) -> Result<Option<Finding>> {
        let mut draws = self.draws.clone();
        let leaves =
            |draws: &[String]| Device { probe: &self.probe, draws }.leaves(trail, take).transpose();
        let left = loop {
            match (!draws.is_empty()).then(|| leaves(&draws)).flatten() {
                None => return Ok(None),
                Some(Err(Stop { call: Call::Draw { export, has_guessed: true }, .. })) => {
                    draws.retain(|other| *other != export);
                    not_drawn.insert(export);
                }
                Some(Err(ref stop @ Stop { call: Call::Draw { ref export, .. }, .. })) => {
                    let detail = format!("In a browser {}.", stopped(stop)?);
                    let finding = Finding::new(Kind::DrawingTraps, take.first(stop.frames), detail);
                    return Ok(Some(finding.about(export)));
                }
                Some(left) => break left,
            }
        };
        // One export is usually enough to do it, and then it alone is named.
        let alone = draws.iter().find_map(|export| match leaves(slice::from_ref(export))? {
            Err(Stop { call: Call::Draw { .. }, .. }) => None,
            left => Some((export.clone(), left)),
        });
        let (culprit, left) = alone.unwrap_or_else(|| (draws.join(" and "), left));
        let lead = format!("With calls of {culprit} between the frames");
        let parting = self.parting(take, left)?;
        Ok(Some(self.finding(Kind::DrawingChangesState, take, &lead, parting).about(culprit)))
    }

    fn compare_nans(&self, trail: &Trail, take: &Take) -> Result<Option<Finding>> {
        let Some(probe) = &self.with_negative_nans else { return Ok(None) };
        let Some(left) = Device { probe, draws: &[] }.leaves(trail, take).transpose() else {
            return Ok(None);
        };
        let parting = self.parting(take, left)?;
        let mut finding = self.finding(Kind::NanBits, take, "With a browser's NaNs", parting);
        finding.detail += &self.first_nan(&finding.take).unwrap_or_default();
        Ok(Some(finding))
    }

    fn first_nan(&self, take: &Take) -> Option<String> {
        let Package { manifest, module, .. } = self.package;
        let compile = || Probe::with_nans(manifest, module, self.jobs, Nans::Trap).ok().flatten();
        let probe = self.with_trapping_nans.get_or_init(compile).as_ref()?;
        let Stop { frames, fault, .. } = Device { probe, draws: &[] }.last_sight(take).err()?;
        let when = frames.checked_sub(1).map_or("the start".into(), |it| format!("frame {it}"));
        let sentence = format!(" The first NaN was made at {when}{}.", words::place(&fault));
        matches!(fault.cause, Cause::Trap(_)).then_some(sentence)
    }

    fn parting(&self, take: &Take, left: Result<(u32, Sight), Stop>) -> Result<Parting> {
        Ok(match left {
            Err(stop) => Parting { frames: stop.frames, how: stopped(&stop)?, sight: None },
            Ok((frames, sight)) => {
                let how = match Sight::on_server(&self.probe, &take.first(frames)) {
                    Ok(server) => sight.beside(&server, self.manifest()),
                    Err(stop) => format!("all is well, but on the server {}", stopped(&stop)?),
                };
                Parting { frames, how, sight: Some(sight) }
            }
        })
    }

    fn finding(&self, kind: Kind, take: &Take, lead: &str, parting: Parting) -> Finding {
        let Parting { frames, how, sight } = parting;
        let finding = Finding::new(kind, take.first(frames), format!("{lead}, {how}."));
        Finding { claimed: sight.map(|sight| sight.stats(self.manifest())), ..finding }
    }
}

fn stopped(Stop { fault, call, .. }: &Stop) -> Result<String> {
    Ok(format!("the module {} while {}{}", deed(fault)?, call.doing(), words::place(fault)))
}

impl Results {
    fn add(&mut self, finding: Finding) {
        let key = (finding.kind, finding.subject.clone());
        let merged = match self.findings.remove(&key) {
            Some(earlier) => earlier.and(finding),
            None => finding,
        };
        self.findings.insert(key, merged);
    }

    pub fn and(mut self, other: Self) -> Self {
        self.tapes += other.tapes;
        self.finished += other.finished;
        self.frames += other.frames;
        self.usage = self.usage.max(other.usage);
        self.not_drawn.extend(other.not_drawn);
        other.findings.into_values().for_each(|finding| self.add(finding));
        self
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.findings.values().any(|finding| finding.kind == kind)
    }
}
