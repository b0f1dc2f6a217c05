//! Dropping the tapes that no board needs.
//!
//! Only a later run can make a needed one spare. So the sweep follows the runs as they come of age,
//! and at a player's last run of each week looks at all of that player's tapes. It does so in a
//! snapshot, and holds up no writer however many there are.

use super::ROWS;
use crate::{
    admin,
    app::App,
    boards,
    config::Millis,
    players::PlayerId,
    runs::RunId,
    store::{Sql, StoreResult},
};

const DAY: Millis = 24 * 60 * 60 * 1_000;
const WEEK: Millis = 7 * DAY;

struct Passing {
    run: RunId,
    player: PlayerId,
    received_at: Millis,
    /// That of the player's next run.
    next_received_at: Option<Millis>,
}

/// Passes some runs that arrived `before` then, and says whether there were any.
pub(super) async fn step(app: &App, before: Millis) -> StoreResult<bool> {
    let now = app.config.clock.now();
    let mut runs = app.store.scan(next_runs).await?;
    // A date that is still to come was a wrong clock's, and would hold up all that follow.
    let young = runs.iter().position(|run| (before..now + DAY).contains(&run.received_at));
    runs.truncate(young.unwrap_or(runs.len()));
    let Some(last) = runs.last().map(|passing| passing.run) else { return Ok(false) };

    for passing in runs.iter().filter(|passing| passing.ends_its_week()) {
        while !drop_spare(app, passing.player, before).await? {}
    }
    app.store.write(move |sql| note_passed(sql, last, before)).await.map(|()| true)
}

impl Passing {
    /// Each player's weeks begin at another time, which spreads the work.
    fn ends_its_week(&self) -> bool {
        let week = |at: Millis| (at + self.player.0 % 7 * DAY).div_euclid(WEEK);
        self.next_received_at.is_none_or(|next| week(next) != week(self.received_at))
    }
}

fn next_runs(sql: &Sql) -> StoreResult<Vec<Passing>> {
    let passed: i64 = sql.value("SELECT coalesce(max(passed_run), 0) FROM tape_sweep", &[])?;
    sql.all(
        "SELECT r.id, r.player_id, r.received_at,
                (SELECT n.received_at FROM runs n WHERE n.player_id = r.player_id AND n.id > r.id
                 ORDER BY n.id LIMIT 1)
         FROM runs r WHERE r.id > $1 ORDER BY r.id LIMIT $2",
        &[&passed, &ROWS],
        |row| {
            let (run, player) = (RunId(row.take()?), PlayerId(row.take()?));
            Ok(Passing { run, player, received_at: row.take()?, next_received_at: row.take()? })
        },
    )
}

fn note_passed(sql: &Sql, run: RunId, before: Millis) -> StoreResult<()> {
    sql.execute(
        "INSERT INTO tape_sweep (id, passed_run) VALUES (1, $1)
         ON CONFLICT (id) DO UPDATE SET passed_run = excluded.passed_run
         WHERE tape_sweep.passed_run < excluded.passed_run",
        &[&run.0],
    )?;
    boards::forget_former(sql, before)
}

/// False if the operator acted meanwhile. Nothing else can make a spare run needed: hiding, wiping
/// and publishing are all in the log.
async fn drop_spare(app: &App, player: PlayerId, before: Millis) -> StoreResult<bool> {
    let runners_up = app.config.retention.runners_up.into();
    let looked = app.store.scan(move |sql| {
        Ok((admin::last_action(sql)?, boards::spare_runs(sql, player, before, runners_up)?))
    });
    let (last_action, spare) = looked.await?;
    for runs in spare.chunks(ROWS as usize).map(<[_]>::to_vec) {
        let dropped = app.store.write(move |sql| drop_unless_overtaken(sql, &runs, last_action));
        let Some(dropped) = dropped.await? else { return Ok(false) };
        app.metrics.retention.tapes.inc_by(dropped as u64);
    }
    Ok(true)
}

fn drop_unless_overtaken(
    sql: &Sql,
    runs: &[RunId],
    last_action: i64,
) -> StoreResult<Option<usize>> {
    if admin::last_action(sql)? != last_action {
        return Ok(None);
    }
    runs.iter().map(|&run| drop_unless_evidence(sql, run)).sum::<StoreResult<_>>().map(Some)
}

fn drop_unless_evidence(sql: &Sql, run: RunId) -> StoreResult<usize> {
    // Setting the id makes SQLite take the row out and put it back, and so merge emptied pages.
    // A row that only shrinks leaves a hole that no later run can use.
    let dropped = sql.execute(
        "UPDATE runs SET id = id, tape = NULL
         WHERE id = $1 AND tape IS NOT NULL AND status = 'ranked'
           AND NOT EXISTS (SELECT 1 FROM flags WHERE run_id = $1)
           AND NOT EXISTS (SELECT 1 FROM operator_log_subjects WHERE run_id = $1)
           AND NOT EXISTS (SELECT 1 FROM sketches WHERE run_id = $1 AND was_copied = 1)",
        &[&run.0],
    )?;
    if dropped > 0 {
        sql.execute("DELETE FROM sketches WHERE run_id = $1", &[&run.0])?;
    }
    Ok(dropped)
}
