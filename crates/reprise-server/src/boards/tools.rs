use super::{find, ladder::Ladder, reconsider, tally::Tally, upkeep, wipe};
use crate::{
    Config, StoreError,
    config::instant,
    players::PlayerId,
    store::{Store, StoreResult},
};

/// For tests and benchmarks: works on a server's boards from beside it.
pub struct Ladders {
    store: Store,
    config: Config,
}

impl Ladders {
    /// Opens the database that a server with this configuration uses, which must exist.
    pub fn open(config: &Config) -> Result<Self, StoreError> {
        Ok(Self { store: Store::open_existing(&config.database)?, config: config.clone() })
    }

    /// Builds every ladder's tally anew, for entries that were put in without it.
    pub async fn recount(&self) -> StoreResult<()> {
        let recount = self.store.write(|sql| {
            let query = "SELECT id FROM ladders WHERE board_id IS NOT NULL";
            let ladders = sql.all(query, &[], |row| row.take().map(Ladder))?;
            ladders.into_iter().try_for_each(|ladder| Tally::read(sql, ladder)?.recount(sql))
        });
        recount.await
    }

    /// Takes one step of filling a board or deleting a ladder, and says whether there was one.
    pub async fn step(&self) -> StoreResult<bool> {
        upkeep::step(&self.store, self.config.boards.fill_step).await
    }

    /// Rebuilds the entries of the player in this row.
    pub async fn reconsider(&self, player: i64) -> StoreResult<()> {
        self.store.write(move |sql| reconsider(sql, PlayerId(player))).await
    }

    /// Empties the period of a board that holds an instant, in milliseconds.
    pub async fn wipe(&self, game: String, board: String, at: i64) -> StoreResult<()> {
        let now = self.config.clock.now();
        let wiped = self.store.write(move |sql| {
            let unknown = || StoreError::new("there is no such board, or no such period");
            let board = find(sql, &game, &board)?.ok_or_else(unknown)?;
            wipe(sql, &board, &board.definition.period_at(instant(at)).ok_or_else(unknown)?, now)
        });
        wiped.await
    }
}
