//! What is audited: one period of one board, from one level up.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use reprise_protocol::Level;
use reprise_replay::manifest::{Board, Period};
use serde::de::DeserializeOwned;

use super::{
    answers::{Archive, Game, Page, Round, Runs},
    parse_level,
    server::{Answer, LONG_PAGE, Server},
};

#[derive(clap::Args)]
pub struct Wanted {
    /// The game's name
    #[arg(long)]
    pub game: String,
    /// The board's name
    #[arg(long)]
    pub board: String,
    /// Any instant in the period [default: the current one; of a challenge, the last final one]
    #[arg(long, value_name = "INSTANT")]
    pub period: Option<Timestamp>,
    /// Audit the board as if only runs of at least this level had been played
    #[arg(long, default_value = "offline", value_parser = parse_level)]
    pub level: Level,
}

pub struct Subject {
    pub game: String,
    pub board: Board,
    pub period: Period,
    pub level: Level,
    /// What everyone played, if the board is a challenge.
    pub round: Option<Round>,
}

impl Subject {
    pub fn find(server: &Server, wanted: &Wanted) -> Result<Self> {
        let board = Self::definition(server, wanted)?;
        let path = ["games", &wanted.game, "boards", &wanted.board];
        let asked = match wanted.period {
            None if board.challenge.is_some() => last_final(server, &path)?,
            asked => asked,
        };
        let asked_text = asked.map(|instant| instant.to_string()).unwrap_or_default();
        let page: Page = server.json(&path, &[("limit", "1"), ("period", &asked_text)])??;
        let period = board.period_at(asked.unwrap_or(page.period.start));
        let is_right = period == Some(page.period);
        ensure!(is_right, "the server's period is not one that the board's definition gives");

        let (game, level) = (wanted.game.clone(), wanted.level);
        let mut subject = Self { game, board, period: page.period, level, round: None };
        if subject.board.challenge.is_some() {
            if !page.is_final {
                let until = page.period.final_at.unwrap_or(Timestamp::MAX);
                bail!("the board is a challenge, whose replays are hidden until {until}");
            }
            subject.round = Some(subject.read(server, &["challenge"], &[])??);
        }
        Ok(subject)
    }

    pub fn definition(server: &Server, wanted: &Wanted) -> Result<Board> {
        let Game { boards } = server.json(&["games", &wanted.game], &[])??;
        let board = boards.into_iter().find(|board| board.name == wanted.board);
        board.with_context(|| format!("the game has no board named {:?}", wanted.board))
    }

    /// A page of the runs that a player's entry adds up.
    pub fn summed_runs(&self, server: &Server, player: &str, cursor: &str) -> Result<Answer<Runs>> {
        self.read(server, &["players", player, "runs"], &[LONG_PAGE, ("cursor", cursor)])
    }

    /// Reads a path below the board's, in this period and at this level.
    pub fn read<T: DeserializeOwned>(
        &self,
        server: &Server,
        below: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Answer<T>> {
        let path = [&["games", &self.game, "boards", &self.board.name], below].concat();
        let start = self.period.start.to_string();
        server.json(&path, &[&[("period", &*start), ("level", self.level.name())], query].concat())
    }
}

pub fn last_final(server: &Server, board: &[&str]) -> Result<Option<Timestamp>> {
    let path = [board, &["periods"]].concat();
    let Archive { periods } = server.json(&path, &[LONG_PAGE])??;
    Ok(periods.iter().find(|period| period.is_final).map(|period| period.start))
}
