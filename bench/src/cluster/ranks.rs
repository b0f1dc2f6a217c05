//! A player's rank on a small board and on a large one, both moved from SQLite to PostgreSQL.

use anyhow::Result;
use fastrand::Rng;
use scratch_postgres::Postgres;

use super::{LOAD_CORE, SERVER_CORE};
use crate::{
    boards::{Site, Times, Values, ask_rank},
    database::{self, Database, ON_DISK},
    process,
};

const SMALL_BOARD: u64 = 10_000;
const ROUNDS: usize = 9;
const RANKS_PER_ROUND: usize = 3_000;

pub async fn measure(entries: u64) -> Result<Times> {
    let postgres = process::on_core(SERVER_CORE, LOAD_CORE, || {
        database::start_postgres(ON_DISK.as_ref(), "")
    })?;
    let small = moved_site(&postgres, "small", SMALL_BOARD).await?;
    let large = moved_site(&postgres, "large", entries).await?;

    let (mut times, mut rng) = (Times::default(), Rng::with_seed(1));
    for _ in 0..ROUNDS {
        let ask = |site: &Site| {
            site.any_players(RANKS_PER_ROUND, &mut rng).into_iter().map(ask_rank).collect()
        };
        times.add([small.peer()?, large.peer()?], [&small, &large].map(ask)).await?;
    }
    Ok(times)
}

async fn moved_site(postgres: &Postgres, name: &str, entries: u64) -> Result<Site> {
    let (mut site, url) = (Site::new(entries)?, postgres.create_database(name)?);
    site.serve_in_bulk(Values::Distinct).await?;
    site.move_to(&url, Values::Distinct)?;
    // PostgreSQL would soon do both by itself, on the core that is being timed.
    let database = Database::open(&url).await?;
    database.execute("VACUUM ANALYZE").await?;
    database.execute("CHECKPOINT").await?;
    Ok(site)
}
