//! Following a server's cursors, but not for ever.

use anyhow::{Result, ensure};

/// A tenth of what is asked for.
const SHORT_PAGE: usize = 100;
/// A server ends a page early once it has looked at 5,000 runs, so this is a million of them.
const MAX_SHORT_PAGES: u32 = 200;
/// Eleven days of replays, at a server's default rate.
const MAX_ENTRIES: usize = 100_000_000;
/// Their ids are held in memory.
const MAX_RUNS_OF_A_SUM: usize = 1_000_000;

pub struct Pager {
    what: &'static str,
    most: usize,
    cursor: Option<String>,
    items: usize,
    short_pages: u32,
}

impl Pager {
    pub fn of_entries() -> Self {
        Self::new("the board's entries", MAX_ENTRIES)
    }

    pub fn of_runs() -> Self {
        Self::new("a player's runs", MAX_RUNS_OF_A_SUM)
    }

    fn new(what: &'static str, most: usize) -> Self {
        Self { what, most, cursor: Some(String::new()), items: 0, short_pages: 0 }
    }

    /// That of the page to read now, or `None` after the last.
    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref()
    }

    /// Moves past a page of `items`.
    pub fn turn(&mut self, items: usize, next: Option<String>) -> Result<()> {
        let Self { what, most, .. } = *self;
        self.items += items;
        self.short_pages += u32::from(items < SHORT_PAGE);
        ensure!(self.items <= most, "{what} do not end: there are over {most}");
        ensure!(
            self.short_pages <= MAX_SHORT_PAGES,
            "{what} do not end: the server gave over {MAX_SHORT_PAGES} short pages"
        );
        self.cursor = next.filter(|next| Some(&**next) != self.cursor());
        Ok(())
    }
}
