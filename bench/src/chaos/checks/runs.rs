//! Every run is stored, gets its first verdict when it is sent again, and counts once on a board
//! that counts.

use std::{collections::HashMap, thread};

use anyhow::{Context, Result};

use super::{Count, ranks};
use crate::{
    chaos::{caller::Caller, game::Board, load::players::Player, scene::Scene},
    database::Database,
};

const STORED: &str = "SELECT p.public_id, count(*) FROM runs r JOIN players p ON p.id = r.player_id
                      GROUP BY p.public_id";

/// By player.
type Runs = HashMap<String, u64>;

pub async fn check(scene: &Scene, database: &Database, players: &[Player]) -> Result<Count> {
    // First, since a rejected run that was lost is stored again by being sent, and answers alike.
    let stored = database.rows(STORED).await?.into_iter();
    let stored = &stored.map(|[id, runs]| Ok((id, runs.parse()?))).collect::<Result<Runs>>()?;
    let entries = ranks::list(&mut Caller::of_node(scene, 0), Board::Count)?;
    let counted: &Runs = &entries.into_iter().map(|it| (it.player.id, it.value)).collect();
    let shares = thread::scope(|scope| {
        let start = |node| {
            let share = players.iter().skip(node).step_by(scene.nodes());
            scope.spawn(move || check_share(Caller::of_node(scene, node), share, stored, counted))
        };
        let threads: Vec<_> = (0..scene.nodes()).map(start).collect();
        let ended = threads.into_iter().map(|it| it.join().ok().context("a check panicked")?);
        ended.collect::<Result<Vec<_>>>()
    })?;
    let sum = |of: fn(&Count) -> u64| shares.iter().map(of).sum();
    Ok(Count {
        acknowledged: sum(|it| it.acknowledged),
        lost: sum(|it| it.lost),
        doubled: sum(|it| it.doubled),
    })
}

fn check_share<'a>(
    mut caller: Caller,
    players: impl Iterator<Item = &'a Player>,
    stored: &Runs,
    counted: &Runs,
) -> Result<Count> {
    let mut count = Count::default();
    for player in players {
        let mut forgotten = 0;
        for run in &player.runs {
            let again = caller.call(&run.request)?;
            let status = if run.score.is_some() { 200 } else { 422 };
            forgotten += u64::from(again.status != status || again.body != run.verdict.body);
        }
        let (accepted, ranked) = (player.scores().count() as u64, counted.get(&player.id));
        let ranked = ranked.copied().unwrap_or(0);
        count.acknowledged += player.runs.len() as u64;
        let missing =
            (player.runs.len() as u64).saturating_sub(*stored.get(&player.id).unwrap_or(&0));
        count.lost += forgotten.max(missing).max(accepted.saturating_sub(ranked));
        count.doubled += ranked.saturating_sub(accepted);
    }
    Ok(count)
}
