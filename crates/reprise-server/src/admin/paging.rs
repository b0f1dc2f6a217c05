//! Lists that go from the newest row to the oldest.

use crate::{
    http::{Asked, CursorQuery, LimitQuery, Problem},
    store::StoreResult,
};

/// Which page is wanted.
#[derive(Clone, Copy)]
pub(super) struct Paging {
    /// Its rows have ids below this.
    pub before: i64,
    limit: u32,
}

impl Paging {
    pub fn new(limit: Asked<LimitQuery>, cursor: Asked<CursorQuery>) -> Result<Self, Problem> {
        let before = cursor.get(|text| text.strip_prefix("1.")?.parse().ok())?;
        Ok(Self { before: before.unwrap_or(i64::MAX), limit: limit.get()? })
    }

    /// One more than the page has, to learn whether another follows.
    pub fn ids_wanted(self) -> u32 {
        self.limit + 1
    }

    /// The page's items, and the cursor of the next page.
    pub fn read<T>(
        self,
        ids: &[i64],
        item: impl FnMut(i64) -> StoreResult<T>,
    ) -> StoreResult<(Vec<T>, Option<String>)> {
        let (shown, rest) = ids.split_at(ids.len().min(self.limit as usize));
        let next = shown.last().filter(|_| !rest.is_empty()).map(|id| format!("1.{id}"));
        Ok((shown.iter().copied().map(item).collect::<StoreResult<_>>()?, next))
    }
}
