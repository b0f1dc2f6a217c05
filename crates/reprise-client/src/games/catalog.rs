//! A game's manifest and module. A version never changes, so each is fetched once and stored.

use std::time::Duration;

use serde::{Deserialize, Deserializer, de::Error as _};

use super::{
    Error, Games, InputBits, Level, Result, Stats,
    api::not_ours,
    boards::optional_instant,
    book::Edition,
    ledger::{self, Ledger},
};
use crate::Timestamp;

/// Each may be 16 MiB.
const MAX_MODULES: usize = 8;

/// One version of a game, as its manifest describes it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Game {
    /// Its id in URLs.
    pub name: String,
    /// A hash of its module and of all that can change a verdict.
    pub version: String,
    /// The name that players see.
    pub title: String,
    /// Frames a second. A turn-based game has none.
    pub tick_rate: Option<u32>,
    /// The width of one frame's input.
    #[serde(deserialize_with = "input_bits")]
    pub input_bits: InputBits,
    /// The stats' names, in index order.
    pub stats: Vec<String>,
    /// What the game is given before a run starts, in index order.
    pub rules: Vec<Rule>,
    /// What a run may use.
    pub limits: Limits,
    /// Its boards when the manifest was fetched.
    pub boards: Vec<Board>,
}

/// A number that the game is given before a run starts.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Rule {
    /// What the manifest calls it.
    pub name: String,
    /// What the module is given.
    pub value: i64,
}

/// What a run may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// The longest run.
    pub max_frames: u32,
}

/// Which runs are ranked together, and by what.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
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
    #[serde(rename = "where")]
    pub only_where: Stats,
    /// It takes only runs of at least this level.
    #[serde(default)]
    pub min_level: Level,
    /// What breaks a tie, in turn.
    pub then: Vec<SortKey>,
    /// How a player's runs make their entry.
    pub keep: Keep,
    /// How often it starts afresh: `daily`, `weekly` or `monthly`.
    pub period: Option<String>,
    /// When it starts afresh, as five fields of cron.
    pub cron: Option<String>,
    /// The IANA time zone of `period` or `cron`.
    pub time_zone: String,
    /// The start of its first period.
    #[serde(default, deserialize_with = "optional_instant")]
    pub starts: Option<Timestamp>,
    /// The end of its last period.
    #[serde(default, deserialize_with = "optional_instant")]
    pub ends: Option<Timestamp>,
    /// How long after a period's end its runs may still arrive.
    pub grace_secs: u32,
    /// How long a run may be paused in all, and be `witnessed`.
    pub pause_budget_secs: u32,
    /// Its terms, if it is a contest on one seed.
    pub challenge: Option<ChallengeTerms>,
}

/// A further stat that a board sorts by.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct SortKey {
    /// The stat's name.
    pub stat: String,
    /// Which end is best.
    pub order: Order,
}

/// How a player's runs in a period make their entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Keep {
    /// The one that ranks highest.
    Best,
    /// The last.
    Latest,
    /// All of them, added up.
    Sum,
}

/// What a board that is a challenge allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct ChallengeTerms {
    /// How many tickets a player may draw in one period.
    pub attempts: u32,
}

/// Which end of a stat wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// Highest first.
    Desc,
    /// Lowest first.
    Asc,
}

#[derive(Deserialize)]
struct Newest {
    version: String,
}

impl Games {
    /// A game's newest version or, while the server cannot say, the newest that this device knows.
    pub fn game(&self, name: &str) -> Result<Game> {
        let (core, record) = (&self.0.core, format!("games/newest/{name}"));
        let looked_up = record.clone();
        let known: Option<String> = core.host.look(move |host| ledger::read(host, &looked_up))?;
        let timeout = known.is_some().then_some(core.api.quick_timeout);
        let newest = core.ask(|api| api.get(&["games", name], &[]).within(timeout).json());
        let newest = newest.and_then(|Newest { version }| self.described(name, &version, timeout));
        match (newest, known) {
            (Ok(game), known) if known.as_ref() == Some(&game.version) => Ok(game),
            (Ok(game), _) => Ok(core.host.transact(move |host| {
                ledger::write(host, &record, &game.version);
                Ok(game)
            })?),
            (Err(_), Some(version)) => self.game_version(name, &version),
            (Err(error), None) => Err(error),
        }
    }

    /// The version that an app was built with. It needs the network only the first time.
    pub fn game_version(&self, name: &str, version: &str) -> Result<Game> {
        self.described(name, version, None)
    }

    /// The WebAssembly module that a version's runs are verified with. The last 8 are stored.
    pub fn module(&self, game: &Game) -> Result<Vec<u8>> {
        let (core, edition) = (&self.0.core, game.edition());
        let record = edition.record("module");
        if let Some(module) = core.host.look(move |host| host.record(&record))? {
            return Ok(module);
        }
        let module = core.ask(|api| {
            let path = ["games", &game.name, "versions", &game.version, "module"];
            let module = Some(api.get(&path, &[]).answer()?.body);
            module.filter(|it| it.starts_with(b"\0asm")).ok_or_else(|| not_ours("it is no module"))
        })?;
        Ok(core.host.transact(move |host| {
            Ledger::edit(host, |ledger, host| {
                ledger.modules.retain(|other| *other != edition);
                if ledger.modules.len() >= MAX_MODULES {
                    host.set_record(&ledger.modules.remove(0).record("module"), None);
                }
                host.set_record(&edition.record("module"), Some(module.clone()));
                ledger.modules.push(edition);
                module
            })
        })?)
    }

    /// The server's JSON, which has more than a [`Game`] does.
    pub(super) fn manifest(&self, edition: &Edition, timeout: Option<Duration>) -> Result<Vec<u8>> {
        let (core, record) = (&self.0.core, edition.record("manifest"));
        let looked_up = record.clone();
        if let Some(manifest) = core.host.look(move |host| host.record(&looked_up))? {
            return Ok(manifest);
        }
        let manifest = core.ask(|api| {
            let path = ["games", &edition.game, "versions", &edition.version];
            let answer = api.get(&path, &[]).within(timeout).answer()?;
            let is_it = answer.json::<Game>()?.edition() == *edition;
            if is_it { Ok(answer.body) } else { Err(not_ours("it is another game's manifest")) }
        })?;
        Ok(core.host.transact(move |host| {
            host.set_record(&record, Some(manifest.clone()));
            Ok(manifest)
        })?)
    }

    fn described(&self, name: &str, version: &str, timeout: Option<Duration>) -> Result<Game> {
        let edition = Edition { game: name.into(), version: version.into() };
        serde_json::from_slice(&self.manifest(&edition, timeout)?).map_err(unreadable)
    }
}

impl Game {
    pub(super) fn edition(&self) -> Edition {
        Edition { game: self.name.clone(), version: self.version.clone() }
    }
}

impl Edition {
    fn record(&self, kind: &str) -> String {
        format!("games/{kind}/{:?}/{:?}", self.game, self.version)
    }
}

pub(super) fn unreadable(why: serde_json::Error) -> Error {
    Error::InvalidInput(format!("this release cannot read the game's manifest: {why}"))
}

fn input_bits<'de, D: Deserializer<'de>>(deserializer: D) -> Result<InputBits, D::Error> {
    let bits = InputBits::new(u8::deserialize(deserializer)?);
    bits.ok_or_else(|| D::Error::custom("input_bits must be 1 to 64"))
}
