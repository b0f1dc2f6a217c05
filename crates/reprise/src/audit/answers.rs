//! What an audit reads of the server's answers.

use jiff::Timestamp;
use reprise_protocol::Level;
use reprise_replay::{
    Seed,
    manifest::{Board, Period},
};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Game {
    pub boards: Vec<Board>,
}

#[derive(Deserialize)]
pub struct Page {
    pub entries: Vec<Entry>,
    pub next: Option<String>,
    pub total: u64,
    pub period: Period,
    #[serde(rename = "final")]
    pub is_final: bool,
    pub filling: bool,
    pub revision: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub rank: u64,
    pub player: Player,
    pub value: i64,
    pub values: Vec<i64>,
    pub run: String,
    pub arrived_at: Timestamp,
    pub level: Level,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Player {
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
pub struct Archive {
    pub periods: Vec<ArchivedPeriod>,
}

#[derive(Deserialize)]
pub struct ArchivedPeriod {
    pub start: Timestamp,
    #[serde(rename = "final")]
    pub is_final: bool,
}

#[derive(Deserialize)]
pub struct Round {
    pub seed: Option<Seed>,
    pub version: String,
}

#[derive(Deserialize)]
pub struct Runs {
    pub runs: Vec<Run>,
    pub next: Option<String>,
}

#[derive(Deserialize)]
pub struct Run {
    pub id: String,
    pub level: Level,
}
