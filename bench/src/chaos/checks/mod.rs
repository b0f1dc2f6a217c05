//! What the clients were told, against what the servers have once all is calm.

mod mail;
mod ranks;
mod runs;
mod telemetry;
mod tickets;

use anyhow::Result;

use super::{load::Told, scene::Scene};
use crate::database::Database;

pub struct Findings {
    pub kinds: [(&'static str, Count); 4],
    pub ranks_compared: u64,
    pub rank_disagreements: u64,
}

#[derive(Default)]
pub struct Count {
    pub acknowledged: u64,
    pub lost: u64,
    pub doubled: u64,
}

pub async fn run(
    scene: &Scene,
    database: &Database,
    operator: &str,
    told: &mut Told,
) -> Result<Findings> {
    // First, since the check of runs sends each again, which would put a lost one back.
    let (ranks_compared, rank_disagreements) = ranks::check(scene, &told.players)?;
    let kinds = [
        ("tickets and books", tickets::check(database, &told.players).await?),
        ("runs", runs::check(scene, database, &told.players).await?),
        ("relay messages", mail::check(scene, &mut told.pairs)?),
        ("telemetry batches", telemetry::check(scene, database, operator, &told.uploaders).await?),
    ];
    Ok(Findings { kinds, ranks_compared, rank_disagreements })
}
