//! A board's runs, downloaded but not proved, for whoever wants to play them on another build.

use std::collections::BTreeSet;

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::Timestamp;
use rayon::prelude::*;
use reprise_protocol::Level;
use reprise_replay::{ReplayFile, manifest::Keep};

use super::{
    answers::{Entry, Runs},
    listing,
    pager::Pager,
    replays::{Doubt, download},
    server::Server,
    subject::{Subject, Wanted},
};

pub struct StoredBoard {
    server: Server,
    subject: Subject,
}

pub struct StoredRun {
    /// That of its player's entry.
    pub rank: u64,
    pub player: String,
    pub id: String,
    /// `None` if the server no longer gives it.
    pub file: Option<ReplayFile>,
}

impl StoredBoard {
    pub fn find(
        url: &str,
        game: &str,
        board: &str,
        period: Option<Timestamp>,
        jobs: u16,
    ) -> Result<Self> {
        let server = Server::new(url, jobs)?;
        let wanted =
            Wanted { game: game.into(), board: board.into(), period, level: Level::Offline };
        Ok(Self { subject: Subject::find(&server, &wanted)?, server })
    }

    /// Every run that counts for an entry, in no order, on the threads of the current pool.
    pub fn for_each_run(&self, visit: impl Fn(StoredRun) -> Result<()> + Sync) -> Result<()> {
        let progress = ProgressBar::no_length();
        let listing = listing::list(&self.server, &self.subject, &progress)?;
        progress.set_position(0);
        for batch in listing.spool.batches() {
            batch?.into_par_iter().try_for_each(|listed| {
                let Entry { rank, player, .. } = &listed.entry;
                for id in self.runs_of(&listed.entry)? {
                    let file = match download(&self.server, &id) {
                        Ok(file) => Some(file),
                        Err(Doubt::Fault(_)) => None,
                        Err(Doubt::Error(error)) => return Err(error),
                    };
                    visit(StoredRun { rank: *rank, player: player.name.clone(), id, file })?;
                }
                progress.inc(1);
                Ok(())
            })?;
        }
        progress.finish_and_clear();
        Ok(())
    }

    fn runs_of(&self, entry: &Entry) -> Result<BTreeSet<String>> {
        let mut ids = BTreeSet::from([entry.run.clone()]);
        if self.subject.board.keep != Keep::Sum {
            return Ok(ids);
        }
        let mut pager = Pager::of_runs();
        while let Some(from) = pager.cursor() {
            let page = self.subject.summed_runs(&self.server, &entry.player.id, from)?;
            let Runs { runs, next } = match page {
                // The player has left since the listing.
                Err(refusal) if refusal.code == "entry_not_found" => break,
                page => page?,
            };
            pager.turn(runs.len(), next)?;
            ids.extend(runs.into_iter().map(|run| run.id));
        }
        Ok(ids)
    }
}
