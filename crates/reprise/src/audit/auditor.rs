//! Whether an entry is what its runs come to.

use std::collections::HashSet;

use anyhow::Result;
use reprise_protocol::Level;
use reprise_replay::manifest::Keep;

use super::{
    answers::{Entry, Page, Run, Runs},
    claims,
    pager::Pager,
    replays::{Doubt, Replays},
    server::Server,
    spool::Listed,
    subject::Subject,
};
use crate::verify::Failure;

/// How often an entry that seems wrong is read again, while its board keeps changing.
const SECOND_LOOKS: u32 = 3;
/// What an honest server can be made to seem guilty of, by a change between two requests.
const RACES: [&str; 2] = ["replay_unavailable", "wrong_sum"];

pub struct Auditor<'a> {
    pub server: &'a Server,
    pub subject: &'a Subject,
    pub replays: Replays<'a>,
}

pub struct Audited {
    pub entry: Entry,
    pub faults: Vec<Failure>,
    pub work: Work,
}

#[derive(Default)]
pub struct Work {
    pub runs_proved: u64,
    pub levels_on_trust: u64,
    /// The entry left the board, or would not hold still, and so was not proved.
    pub is_overtaken: bool,
}

/// What some runs come to.
struct Sum {
    values: Vec<i128>,
    level: Level,
    last_arrival: i64,
}

impl Auditor<'_> {
    pub fn audit(&self, listed: Listed) -> Result<Audited> {
        let Listed { mut entry, mut revision, mut faults } = listed;
        let mut looks = 0;
        let (work, fault) = loop {
            let mut work = Work::default();
            let fault = match self.check(&entry, &mut work) {
                Ok(()) => break (work, None),
                Err(Doubt::Error(error)) => return Err(error),
                Err(Doubt::Fault(fault)) if RACES.contains(&&*fault.code) => fault,
                Err(Doubt::Fault(fault)) => break (work, Some(fault)),
            };
            let ids = [("ids", &*entry.player.id)];
            let now: Page = self.subject.read(self.server, &["players"], &ids)??;
            let is_last_look = looks == SECOND_LOOKS;
            match now.entries.into_iter().find(|it| it.player.id == entry.player.id) {
                _ if now.revision == revision => break (work, Some(fault)),
                Some(own) if is_last_look && own.is_like(&entry) => break (work, Some(fault)),
                Some(own) if !is_last_look => (entry, revision) = (own, now.revision),
                _ => break (Work { is_overtaken: true, ..work }, None),
            }
            looks += 1;
        };
        faults.extend(fault);
        Ok(Audited { entry, faults, work })
    }

    fn check(&self, entry: &Entry, work: &mut Work) -> Result<(), Doubt> {
        let (sum, code) = match self.subject.board.keep {
            Keep::Sum => (self.add_up(entry, work)?, "wrong_sum"),
            Keep::Best | Keep::Latest => {
                let run = Run { id: entry.run.clone(), level: entry.level };
                (self.count(entry, &run, work)?, "wrong_value")
            }
        };
        let cut = |&sum: &i128| sum.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let values: Vec<_> = sum.values.iter().map(cut).collect();
        let detail = if entry.values != values {
            format!("it has {:?}, and was played to {values:?}", entry.values)
        } else if values.first() != Some(&entry.value) {
            format!("it has {}, and was played to {values:?}", entry.value)
        } else if entry.level != sum.level {
            format!("it is listed as {}, and its lowest run as {}", entry.level, sum.level)
        } else if entry.arrived_at.as_millisecond() != sum.last_arrival {
            format!("its arrival, {}, is not the one that was signed", entry.arrived_at)
        } else {
            return Ok(());
        };
        Err(Failure::new(code, detail).into())
    }

    fn add_up(&self, entry: &Entry, work: &mut Work) -> Result<Sum, Doubt> {
        let wrong = |detail: String| Doubt::from(Failure::new("wrong_sum", detail));
        let (mut sum, mut seen, mut pager) = (None::<Sum>, HashSet::new(), Pager::of_runs());
        while let Some(from) = pager.cursor() {
            let page = self.subject.summed_runs(self.server, &entry.player.id, from)?;
            let Runs { runs, next } = page.map_err(|refusal| wrong(refusal.to_string()))?;
            pager.turn(runs.len(), next)?;
            for run in runs {
                if !seen.insert(run.id.clone()) {
                    return Err(wrong(format!("run {} is counted twice", run.id)));
                }
                let one = self.count(entry, &run, work).map_err(|doubt| doubt.in_run(&run.id))?;
                sum = Some(one.plus(sum));
            }
        }
        let sum = sum.filter(|_| seen.contains(&entry.run));
        sum.ok_or_else(|| wrong("its run is not among those that it adds up".into()))
    }

    fn count(&self, entry: &Entry, run: &Run, work: &mut Work) -> Result<Sum, Doubt> {
        let proved = self.replays.prove(&run.id)?;
        let values = claims::values(self.subject, &entry.player.id, run.level, &proved)?;
        work.runs_proved += 1;
        work.levels_on_trust += u64::from(claims::is_on_trust(run.level, &proved.receipt));
        let values = values.into_iter().map(i128::from).collect();
        Ok(Sum { values, level: run.level, last_arrival: proved.receipt.arrived_at_ms })
    }
}

impl Sum {
    fn plus(self, other: Option<Self>) -> Self {
        let Some(other) = other else { return self };
        Self {
            values: self.values.iter().zip(other.values).map(|(a, b)| a + b).collect(),
            level: self.level.min(other.level),
            last_arrival: self.last_arrival.max(other.last_arrival),
        }
    }
}

impl Entry {
    fn is_like(&self, other: &Self) -> bool {
        (&self.run, &self.values, self.level) == (&other.run, &other.values, other.level)
    }
}

impl Doubt {
    fn in_run(self, run: &str) -> Self {
        match self {
            Self::Fault(Failure { code, detail }) => {
                Self::Fault(Failure { code, detail: format!("in run {run}, {detail}") })
            }
            error => error,
        }
    }
}
