//! Boards: what each player's runs come to, in order.
//!
//! A board has a *ladder* for each period and each level. A ladder has an *entry* for each player,
//! and a *tally* that counts the entries ahead of any position. All of it follows from the stored
//! runs, in whatever order they are offered.

mod config;
mod definitions;
mod entry;
mod fit;
mod ladder;
mod offers;
mod placing;
mod position;
mod read;
mod reconsider;
mod season;
mod spare;
mod tally;
mod tools;
mod upkeep;
mod wipes;

pub use config::BoardConfig;
pub(crate) use definitions::{
    StoredBoard, define, find, forget_former, offered, past, strictest_allowances, superseded,
};
pub(crate) use placing::{held_runs, rank, would_hold};
pub(crate) use read::{
    Chosen, Cursor, Entry, LadderQuery, Live, Named, Standings, announce_renaming, not_found,
    routes, standings,
};
pub(crate) use reconsider::reconsider;
pub(crate) use season::Season;
pub(crate) use spare::spare_runs;
pub use tools::Ladders;
pub(crate) use upkeep::{begin_filling, keep_up_forever};
pub(crate) use wipes::wipe;
