//! The connections that read. They are made as they are needed, and kept.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::{PATIENCE, Sql, StoreResult, database::Database, driver::Role, too_busy};

pub(super) struct Readers {
    database: Arc<Database>,
    most: usize,
    pool: Mutex<Pool>,
    returned: Condvar,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Sql>,
    lent: usize,
}

/// A place among those that may be open, given back even by a panic.
struct Loan<'a> {
    readers: &'a Readers,
    kept: Option<Sql>,
}

impl Readers {
    pub fn new(database: Arc<Database>, most: usize) -> Self {
        Self { database, most, pool: Mutex::default(), returned: Condvar::new() }
    }

    /// A connection on which anything failed is closed.
    pub fn read<T>(&self, queries: impl FnOnce(&Sql) -> StoreResult<T>) -> StoreResult<T> {
        let mut loan = self.lend()?;
        let idle = loan.kept.take().filter(|sql| sql.0.is_open());
        let sql = idle.map_or_else(|| self.database.connect(Role::Reader), Ok)?;
        let found = queries(&sql)?;
        loan.kept = Some(sql);
        Ok(found)
    }

    fn lend(&self) -> StoreResult<Loan<'_>> {
        let mut pool = self.pool.lock();
        let is_full = |pool: &mut Pool| pool.lent >= self.most;
        if is_full(&mut pool) {
            self.returned.wait_while_for(&mut pool, is_full, PATIENCE);
        }
        if is_full(&mut pool) {
            return Err(too_busy());
        }
        pool.lent += 1;
        Ok(Loan { readers: self, kept: pool.idle.pop() })
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut pool = self.readers.pool.lock();
        pool.lent -= 1;
        pool.idle.extend(self.kept.take());
        self.readers.returned.notify_one();
    }
}
