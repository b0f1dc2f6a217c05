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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_ends_in_an_error_one_item_past_its_bound() {
        for (mut pager, most) in [(Pager::of_entries(), 100_000_000), (Pager::of_runs(), 1_000_000)]
        {
            for page in 0..most / 1_000 {
                pager.turn(1_000, Some(page.to_string())).unwrap();
            }
            let error = pager.turn(1, None).unwrap_err().to_string();
            assert!(error.ends_with(&format!("there are over {most}")), "{error}");
        }
    }

    #[test]
    fn only_200_pages_may_have_under_100_items() {
        let mut pager = Pager::of_entries();
        for page in 0..400 {
            pager.turn(99 + page % 2, Some(page.to_string())).unwrap();
        }
        let error = pager.turn(99, None).unwrap_err().to_string();
        assert!(error.ends_with("over 200 short pages"), "{error}");
    }
}
