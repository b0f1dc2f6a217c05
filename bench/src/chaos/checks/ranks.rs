//! Every node lists every board alike, with the ranks that follow from the clients' own scores.

use std::collections::HashMap;

use anyhow::Result;
use serde::Deserialize;

use crate::{
    chaos::{caller::Caller, game::Board, load::players::Player, scene::Scene},
    http::render,
};

#[derive(PartialEq, Deserialize)]
pub struct Entry {
    pub player: Named,
    pub value: u64,
    rank: u64,
    run: String,
}

#[derive(PartialEq, Deserialize)]
pub struct Named {
    pub id: String,
}

#[derive(Deserialize)]
struct Page {
    entries: Vec<Entry>,
    next: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct Standing {
    rank: u64,
    value: u64,
}

/// Returns how many ranks were compared, and how many of those disagree.
pub fn check(scene: &Scene, players: &[Player]) -> Result<(u64, u64)> {
    let mut agreements = Vec::new();
    for board in Board::ALL {
        let (due, first) = (work_out(board, players), list(&mut Caller::of_node(scene, 0), board)?);
        for node in 0..scene.nodes() {
            let mut caller = Caller::of_node(scene, node);
            let mut unlisted = due.clone();
            for (at, entry) in list(&mut caller, board)?.iter().enumerate() {
                let standing = Standing { rank: entry.rank, value: entry.value };
                let is_due = unlisted.remove(&*entry.player.id) == Some(standing);
                agreements.push(is_due && first.get(at) == Some(entry));
            }
            agreements.extend(unlisted.values().map(|_| false));

            // One player's rank comes from the tally, where a page's are mostly counted along it.
            for player in players.iter().skip(node).step_by(scene.nodes()) {
                let path = format!("GET {}/players/{}", board.path(), player.id);
                let answer = caller.call(&render(&path, "", ""))?;
                let standing = (answer.status != 404).then(|| answer.parse()).transpose()?;
                agreements.push(standing == due.get(&*player.id).copied());
            }
        }
    }
    Ok((agreements.len() as u64, agreements.iter().filter(|&&agrees| !agrees).count() as u64))
}

pub fn list(caller: &mut Caller, board: Board) -> Result<Vec<Entry>> {
    let (mut entries, mut next) = (Vec::new(), Some(String::new()));
    while let Some(cursor) = next {
        let page: Page = caller.get(&format!("{}?limit=100&cursor={cursor}", board.path()), "")?;
        entries.extend(page.entries);
        next = page.next;
    }
    Ok(entries)
}

/// A rank is one more than the number of higher values.
fn work_out(board: Board, players: &[Player]) -> HashMap<&str, Standing> {
    let values: Vec<_> =
        players.iter().filter_map(|it| Some((&*it.id, board.value(it.scores())?))).collect();
    let rank = |value| 1 + values.iter().filter(|&&(_, other)| other > value).count() as u64;
    values.iter().map(|&(id, value)| (id, Standing { rank: rank(value), value })).collect()
}
