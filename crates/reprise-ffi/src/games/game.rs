use reprise_client::games::{self, Level, Order, Rule};

use super::Stats;

/// One version of a game.
#[derive(uniffi::Object)]
pub struct Game(pub(super) games::Game);

/// What a version's manifest says.
#[derive(uniffi::Record)]
pub struct Manifest {
    /// Its id in URLs.
    pub name: String,
    /// A hash of its module and of all that can change a verdict.
    pub version: String,
    /// The name that players see.
    pub title: String,
    /// Frames a second. A turn-based game has none.
    pub tick_rate: Option<u32>,
    /// The width of one frame's input.
    pub input_bits: u8,
    /// The stats' names, in index order.
    pub stats: Vec<String>,
    /// What the game is given before a run starts, in index order.
    pub rules: Vec<Rule>,
    /// Its boards when the manifest was fetched.
    pub boards: Vec<Board>,
}

/// A number that the game is given before a run starts.
#[uniffi::remote(Record)]
struct Rule {
    name: String,
    value: i64,
}

/// Which runs are ranked together, and by what.
#[derive(uniffi::Record)]
pub struct Board {
    /// Its id in URLs.
    pub name: String,
    /// The stat that is ranked.
    pub stat: String,
    /// Which end of it wins.
    pub order: Order,
    /// Whether it leaves out runs that the player quit.
    pub finished_only: bool,
    /// It takes only runs with these stats.
    pub only_where: Stats,
    /// It takes only runs of at least this level.
    pub min_level: Level,
}

/// Which end of a stat wins.
#[uniffi::remote(Enum)]
enum Order {
    Desc,
    Asc,
}

#[uniffi::export]
impl Game {
    /// What its manifest says.
    pub fn manifest(&self) -> Manifest {
        let games::Game { name, version, title, tick_rate, stats, rules, boards, .. } =
            self.0.clone();
        let (input_bits, boards) =
            (self.0.input_bits.get(), boards.into_iter().map(board).collect());
        Manifest { name, version, title, tick_rate, input_bits, stats, rules, boards }
    }
}

fn board(board: games::Board) -> Board {
    let games::Board { name, stat, order, finished_only, only_where, min_level, .. } = board;
    Board { name, stat, order, finished_only, only_where: Stats::from_iter(only_where), min_level }
}
