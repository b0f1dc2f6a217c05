//! A batch that is still being filled.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    name::Label,
    record,
    wire::{Batch, Rollup, Row, SeriesData},
};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Draft {
    pub batch: Batch,
    /// About what it takes encoded.
    pub bytes: usize,
}

impl Draft {
    pub fn of(batch: Batch) -> Self {
        Self { bytes: record::size(&batch), batch }
    }

    pub fn add_row(&mut self, label: Label, row: Row) {
        self.bytes += record::size(&row);
        self.series(label).rows.push(row);
    }

    pub fn add_rollup(&mut self, label: Label, rollup: Rollup) {
        let rollups = &mut self.series(label).rollups;
        let before = rollups.last().map_or(0, record::size);
        let grown = if rollups.last_mut().is_some_and(|last| last.absorb(&rollup)) {
            rollups.last().map_or(0, record::size).saturating_sub(before)
        } else {
            record::size(rollups.push_mut(rollup))
        };
        self.bytes += grown;
    }

    pub fn add_batch(&mut self, batch: Batch) {
        for SeriesData { kind, reason, rows, rollups } in batch.series {
            rows.into_iter().for_each(|row| self.add_row((kind, reason), row));
            rollups.into_iter().for_each(|rollup| self.add_rollup((kind, reason), rollup));
        }
    }

    fn series(&mut self, label: Label) -> &mut SeriesData {
        let all = &mut self.batch.series;
        let at = all.binary_search_by_key(&label, |series| (series.kind, series.reason));
        let at = at.unwrap_or_else(|at| {
            let (kind, reason) = label;
            let new = SeriesData { kind, reason, rows: Vec::new(), rollups: Vec::new() };
            self.bytes += record::size(all.insert_mut(at, new));
            at
        });
        &mut all[at]
    }
}
