//! Players, their runs and their entries, put straight into a server's database: over HTTP, ten
//! million would take hours. Player `n` has ticket `n` and run `n`, and stands `n`th, so that every
//! row is appended. Requests pick players at random, and so gain nothing from that.

use std::{fs::File, path::Path};

use anyhow::Result;
use reprise_server::{Config, Ladders};
use rusqlite::Connection;

/// How many values the entries of a tied board share.
pub const TIED_VALUES: u64 = 10;
const ARRIVED_AT: i64 = 1_000_000_000_000;

/// Which stat a board ranks.
#[derive(Clone, Copy)]
pub enum Values {
    Distinct,
    Tied,
}

impl Values {
    pub fn stat(self) -> &'static str {
        match self {
            Self::Distinct => "distinct",
            Self::Tied => "tied",
        }
    }

    pub fn of(self, player: u64, players: u64) -> u64 {
        let (times, over) = self.scale(players);
        (players - player) * times / over
    }

    fn of_n_in_sql(self, players: u64) -> String {
        let (times, over) = self.scale(players);
        format!("(({players} - n) * {times} / {over})")
    }

    /// Distinct values are even, which leaves the odd ones to later runs.
    fn scale(self, players: u64) -> (u64, u64) {
        match self {
            Self::Distinct => (2, 1),
            Self::Tied => (TIED_VALUES, players),
        }
    }
}

/// Of a player and of their ticket. It is as long as a real one.
pub fn public_id(player: u64) -> String {
    format!("{player:020}")
}

/// Each has one offline run, with no tape and no receipt.
pub fn add_players(path: &Path, players: u64) -> Result<()> {
    let [distinct, tied] = [Values::Distinct, Values::Tied].map(|it| it.of_n_in_sql(players));
    let each = each_player(players);
    write_in_bulk(
        path,
        &format!(
            r#"{each} INSERT INTO players (id, public_id, name, created_at)
                   SELECT n, printf('%020d', n), 'Alice', {ARRIVED_AT} FROM numbers;
               {each} INSERT INTO tickets
                       (id, public_id, player_id, version_id, seed, issued_at, expires_at, spent)
                   SELECT n, printf('%020d', n), n, 1, 0, 0, 0, TRUE FROM numbers;
               {each} INSERT INTO runs (id, ticket_id, player_id, arrived_at, received_at, frames,
                                        sha256, tape, verdict)
                   SELECT n, n, n, {ARRIVED_AT}, 0, 1, x'', x'', '{{"accepted":{{"finished":true,'
                       || '"level":"offline","stats":{{"distinct":' || {distinct}
                       || ',"tied":' || {tied} || '}}}}}}'
                   FROM numbers;"#
        ),
    )
}

/// Leaves only the runs of [`add_players`], and a board that has yet to be offered them.
pub fn forget_the_board(path: &Path, players: u64) -> Result<()> {
    write_in_bulk(
        path,
        &format!(
            "DELETE FROM entries; DELETE FROM tally_nodes; DELETE FROM ladders;
             UPDATE boards SET unfilled_from = 1, unfilled_until = {players} + 1;
             DELETE FROM placings; DELETE FROM runs WHERE id > {players};"
        ),
    )
}

/// Finishes the filling of the one board, which a server has begun.
pub async fn fill_the_board(path: &Path, players: u64, values: Values) -> Result<()> {
    let (each, value, flipped) = (each_player(players), values.of_n_in_sql(players), i64::MAX);
    let ladder: i64 = Connection::open(path)?.query_row(
        "SELECT id FROM ladders WHERE board_id IS NOT NULL",
        [],
        |row| row.get(0),
    )?;
    write_in_bulk(
        path,
        &format!(
            "DELETE FROM entries;
             UPDATE boards SET unfilled_from = unfilled_until;
             {each} INSERT INTO entries (ladder_id, position, player_id, run, level)
                 SELECT {ladder},
                     unhex(printf('%016x8%015x8%015x', {flipped} - {value}, {ARRIVED_AT}, n)),
                     n, printf('%020d', n), 0
                 FROM numbers;"
        ),
    )?;
    let config = Config { database: path.display().to_string(), ..Config::default() };
    Ok(Ladders::open(&config)?.recount().await?)
}

fn each_player(players: u64) -> String {
    format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {players})"
    )
}

/// It syncs at the end, so that no measurement shares the disk with it.
fn write_in_bulk(path: &Path, statements: &str) -> Result<()> {
    Connection::open(path)?.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF;
         BEGIN; {statements} COMMIT;"
    ))?;
    Ok(File::open(path)?.sync_all()?)
}
