//! The settings of tickets: the flags `--tickets-*`, and the file's table `[tickets]`.

use std::{num::NonZeroU32, time::Duration};

use reprise_replay::Fault;
use reprise_server::TicketConfig;
use serde::Deserialize;

/// A book is one transaction and one small answer.
const MAX_BOOK_SIZE: u32 = 100;

#[derive(Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TicketSettings {
    /// How long a fresh ticket takes a run [default: 86400]
    #[arg(
        long = "tickets-fresh-lifetime-secs",
        env = "REPRISE_TICKETS_FRESH_LIFETIME_SECS",
        value_name = "N"
    )]
    fresh_lifetime_secs: Option<NonZeroU32>,

    /// A player's unplayed fresh tickets in one game [default: 1000]
    #[arg(long = "tickets-fresh-unspent", env = "REPRISE_TICKETS_FRESH_UNSPENT", value_name = "N")]
    fresh_unspent: Option<NonZeroU32>,

    /// How many tickets a device stocks for offline play [default: 10]
    #[arg(long = "tickets-book-size", env = "REPRISE_TICKETS_BOOK_SIZE", value_name = "N")]
    book_size: Option<NonZeroU32>,

    /// How long a stocked ticket takes a run [default: 2592000, which is 30 days]
    #[arg(
        long = "tickets-stocked-lifetime-secs",
        env = "REPRISE_TICKETS_STOCKED_LIFETIME_SECS",
        value_name = "N"
    )]
    stocked_lifetime_secs: Option<NonZeroU32>,

    /// The tickets that a player may stock in one game in 24 hours [default: 40]
    #[arg(
        long = "tickets-stocked-per-day",
        env = "REPRISE_TICKETS_STOCKED_PER_DAY",
        value_name = "N"
    )]
    stocked_per_day: Option<u32>,

    /// A player's unplayed stocked tickets in one game [default: 200]
    #[arg(
        long = "tickets-stocked-unspent",
        env = "REPRISE_TICKETS_STOCKED_UNSPENT",
        value_name = "N"
    )]
    stocked_unspent: Option<NonZeroU32>,
}

impl TicketSettings {
    pub fn over(self, file: Self) -> Self {
        Self {
            fresh_lifetime_secs: self.fresh_lifetime_secs.or(file.fresh_lifetime_secs),
            fresh_unspent: self.fresh_unspent.or(file.fresh_unspent),
            book_size: self.book_size.or(file.book_size),
            stocked_lifetime_secs: self.stocked_lifetime_secs.or(file.stocked_lifetime_secs),
            stocked_per_day: self.stocked_per_day.or(file.stocked_per_day),
            stocked_unspent: self.stocked_unspent.or(file.stocked_unspent),
        }
    }

    pub fn config(&self) -> Result<TicketConfig, Fault> {
        let default = TicketConfig::default();
        let book_size = self.book_size.map_or(default.book_size, NonZeroU32::get);
        if book_size > MAX_BOOK_SIZE {
            let cause = format!("a book of tickets is limited to {MAX_BOOK_SIZE}");
            return Err(Fault::at("tickets.book_size", cause));
        }
        let seconds = |secs: NonZeroU32| Duration::from_secs(secs.get().into());
        Ok(TicketConfig {
            fresh_lifetime: self.fresh_lifetime_secs.map_or(default.fresh_lifetime, seconds),
            fresh_unspent: self.fresh_unspent.map_or(default.fresh_unspent, NonZeroU32::get),
            book_size,
            stocked_lifetime: self.stocked_lifetime_secs.map_or(default.stocked_lifetime, seconds),
            stocked_per_day: self.stocked_per_day.unwrap_or(default.stocked_per_day),
            stocked_unspent: self.stocked_unspent.map_or(default.stocked_unspent, NonZeroU32::get),
        })
    }
}
