//! The index of tapes on shared seeds. It is read and written in the run's own transaction, so of
//! two copies that arrive together it is the later that finds the other.

use reprise_integrity::signals::{Flag, Sketch, Thresholds, copied_tape, likeliest};

use crate::{
    runs::{AcceptedRun, RunId},
    store::{Sql, StoreResult, params},
};

pub(super) fn find_original(
    sql: &Sql,
    run: &AcceptedRun,
    sketch: &Sketch,
    thresholds: &Thresholds,
) -> StoreResult<Option<Flag>> {
    let probes = sketch.probes().map(|probe| params(&[&probe]));
    let query = "SELECT run_id FROM sketch_marks WHERE mark = $1";
    let found = sql.optional_each(query, probes, |row| row.take().map(RunId))?;
    for earlier in likeliest(found.into_iter().flatten().collect()) {
        let compared = sql.optional(
            "SELECT s.shingles, t.public_id, t.player_id = $2
             FROM sketches s JOIN runs r ON r.id = s.run_id JOIN tickets t ON t.id = r.ticket_id
             WHERE s.run_id = $1",
            &[&earlier.0, &run.player.0],
            |row| {
                let stored: Vec<u8> = row.take()?;
                Ok(copied_tape(sketch, &stored, row.take()?, row.take()?, thresholds))
            },
        )?;
        if let Some(flag) = compared.flatten() {
            sql.execute("UPDATE sketches SET was_copied = 1 WHERE run_id = $1", &[&earlier.0])?;
            return Ok(Some(flag));
        }
    }
    Ok(None)
}

pub(super) fn index(sql: &Sql, run: RunId, sketch: &Sketch) -> StoreResult<()> {
    let query = "INSERT INTO sketches (run_id, shingles) VALUES ($1, $2)";
    sql.run(query, &[&run.0, &sketch.to_bytes()])?;
    sql.run_each(
        "INSERT INTO sketch_marks (mark, run_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        sketch.marks().map(|mark| params(&[&mark, &run.0])),
    )
}
