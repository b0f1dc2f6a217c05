//! Every ticket is there as it was told, and a book has no others. Asking for a fresh ticket again
//! draws another, so a player may have one more for each try that was not answered.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Count;
use crate::{chaos::load::players::Player, database::Database};

const TICKETS: &str = "SELECT p.public_id, coalesce(t.book, ''), t.public_id, t.seed
                       FROM tickets t JOIN players p ON p.id = t.player_id";

pub async fn check(database: &Database, players: &[Player]) -> Result<Count> {
    let mut stored = HashMap::<_, HashSet<_>>::new();
    for [player, book, id, seed] in database.rows(TICKETS).await? {
        let seed = seed.parse::<i64>()?.cast_unsigned().to_string();
        stored.entry(player).or_default().insert((book, id, seed));
    }

    let mut count = Count::default();
    for player in players {
        let (mut untold, mut excused) = (stored.remove(&player.id).unwrap_or_default(), 0);
        for draw in &player.draws {
            let book = draw.book.clone().unwrap_or_default();
            let told = draw.tickets.iter().map(|it| (book.clone(), it.id.clone(), it.seed.clone()));
            count.acknowledged += 1;
            count.lost += told.filter(|ticket| !untold.remove(ticket)).count() as u64;
            excused += if draw.book.is_none() { draw.earlier_tries } else { 0 };
        }
        let fresh = untold.iter().filter(|(book, ..)| book.is_empty()).count() as u64;
        count.doubled += untold.len() as u64 - fresh.min(excused);
    }
    Ok(count)
}
