//! Copying every row of one database into another, whichever kind each is.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    Progress, Stage,
    tables::{self, Table},
};
use crate::store::{
    Sql, StoreError, StoreResult,
    value::{Column, Params, Value},
};

/// Rows are held until there are this many, or until they have this many bytes.
const BATCH_ROWS: usize = 4_096;
const BATCH_BYTES: usize = 8 << 20;

/// What some rows come to, in any order.
#[derive(Default, PartialEq)]
struct Total {
    rows: u64,
    digest: u64,
}

/// Reads one snapshot and writes one transaction, which it commits only if every table reads back
/// the same. Returns the number of rows.
pub(super) fn copy(from: &Sql, to: &Sql, report: &mut dyn FnMut(Progress)) -> StoreResult<u64> {
    let tables = tables::all()?;
    from.0.lift_time_limits()?;
    to.0.lift_time_limits()?;
    let copied = from.in_snapshot(|from| {
        let of = tables.iter().map(|table| table.count(from)).sum::<StoreResult<_>>()?;
        let mut progress = Progress { stage: Stage::Copying, rows: 0, of };
        to.0.begin_writing()?;
        let mut advance = |progress: &mut Progress| {
            progress.rows += 1;
            report(*progress);
        };
        let copy = |table: &Table| table.copy(from, to, || advance(&mut progress));
        let totals = tables.iter().map(copy).collect::<StoreResult<Vec<_>>>()?;

        progress = Progress { stage: Stage::Checking, rows: 0, ..progress };
        for (table, total) in tables.iter().zip(totals) {
            let found = table.each_row(to, |_| {
                advance(&mut progress);
                Ok(())
            })?;
            if found != total {
                return Err(StoreError::new(format!(
                    "the copy of {} differs: it has {} rows, of {}",
                    table.name, found.rows, total.rows
                )));
            }
        }
        if progress.rows != of {
            return Err(StoreError::new(format!(
                "only {} of {of} rows could be read",
                progress.rows
            )));
        }
        Ok(of)
    })?;
    to.execute("COMMIT", &[]).map(|_| copied)
}

impl Table {
    fn count(&self, sql: &Sql) -> StoreResult<u64> {
        let mut count = 0;
        sql.0.query(&format!("SELECT count(*) FROM {}", self.name), &[], &mut |row| {
            i64::read(row.cell(0)?).map(|rows| count = rows.unsigned_abs())
        })?;
        Ok(count)
    }

    fn copy(&self, from: &Sql, to: &Sql, mut advance: impl FnMut()) -> StoreResult<Total> {
        let values: Vec<_> = (1..=self.columns.len()).map(|column| format!("${column}")).collect();
        let (columns, values) = (self.columns.join(", "), values.join(", "));
        let insert = format!("INSERT INTO {} ({columns}) VALUES ({values})", self.name);
        let write = |batch: &mut Vec<Params>| {
            to.0.queue_each(&insert, &mut batch.drain(..))?;
            to.0.flush()
        };
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let total = self.each_row(from, |row| {
            advance();
            bytes += row.iter().map(Value::size).sum::<usize>();
            batch.push(Ok(row.into_iter().map(Value::into_owned).collect()));
            if batch.len() >= BATCH_ROWS || bytes >= BATCH_BYTES {
                bytes = 0;
                write(&mut batch)?;
            }
            Ok(())
        })?;
        write(&mut batch)?;
        if self.has_ids {
            to.0.skip_ids(&self.name, from.0.last_id(&self.name)?)?;
        }
        Ok(total)
    }

    fn each_row(
        &self,
        sql: &Sql,
        mut each: impl FnMut(Vec<Value>) -> StoreResult<()>,
    ) -> StoreResult<Total> {
        let mut total = Total::default();
        let query = format!("SELECT {} FROM {}", self.columns.join(", "), self.name);
        sql.0.stream(&query, &mut |cells| {
            let row = (0..self.columns.len()).map(|column| cells.cell(column));
            let (row, mut hasher) = (row.collect::<StoreResult<Vec<_>>>()?, DefaultHasher::new());
            row.hash(&mut hasher);
            total =
                Total { rows: total.rows + 1, digest: total.digest.wrapping_add(hasher.finish()) };
            each(row)
        })?;
        Ok(total)
    }
}
