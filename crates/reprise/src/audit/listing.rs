//! Reading a whole board, at one revision if it will hold still.

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use super::{
    answers::Page,
    pager::Pager,
    ranks::Ranks,
    server::{LONG_PAGE, Server},
    spool::{Listed, Spool},
    subject::Subject,
};
use crate::verify::Failure;

/// Tries at reading the board between two changes, before it is read as it comes.
const STEADY_TRIES: u32 = 2;

pub struct Listing {
    pub spool: Spool,
    /// Whether every page was of one revision.
    pub is_steady: bool,
    /// A fault of the board as a whole.
    pub fault: Option<Failure>,
}

pub fn list(server: &Server, subject: &Subject, progress: &ProgressBar) -> Result<Listing> {
    let mut tries = 0;
    loop {
        let insists = tries < STEADY_TRIES;
        let listing = read(server, subject, progress, insists)?;
        if listing.is_steady || !insists {
            return Ok(listing);
        }
        tries += 1;
    }
}

fn read(
    server: &Server,
    subject: &Subject,
    progress: &ProgressBar,
    stops_at_a_change: bool,
) -> Result<Listing> {
    let mut listing = Listing { spool: Spool::new()?, is_steady: true, fault: None };
    let (mut ranks, mut pager, mut before) =
        (Ranks::new(&subject.board), Pager::of_entries(), None);
    while let Some(cursor) = pager.cursor() {
        let Page { entries, next, total, filling, revision, .. } =
            subject.read(server, &[], &[LONG_PAGE, ("cursor", cursor)])??;
        ensure!(!filling, "the board is still being filled from the stored runs; try later");
        if before.replace(revision.clone()).is_some_and(|before| before != revision) {
            listing.is_steady = false;
            ranks.board_changed();
        }
        if stops_at_a_change && !listing.is_steady {
            break;
        }

        pager.turn(entries.len(), next.filter(|_| !entries.is_empty()))?;
        for entry in entries {
            let mut faults = ranks.check(&entry);
            if let Some(rank) = listing.spool.rank_of(&entry.player.id, &revision)? {
                let detail = format!("its player also has the entry at rank {rank}");
                faults.push(Failure::new("player_twice", detail));
            }
            listing.spool.push(&Listed { entry, revision: revision.clone(), faults })?;
        }
        progress.set_length(total);
        progress.set_position(listing.spool.len());
        listing.fault = ranks.check_total(total);
    }
    Ok(listing)
}
