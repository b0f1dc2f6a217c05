//! Players who draw tickets, fresh or by the book, and submit runs on most of them.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    chaos::{
        caller::{Answer, Caller},
        game,
    },
    http::render,
};

/// With all threads, enough for a tally of two levels.
const PLAYERS_PER_THREAD: usize = 64;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Player {
    pub id: String,
    token: String,
    #[serde(skip)]
    pub draws: Vec<Draw>,
    #[serde(skip)]
    pub runs: Vec<Run>,
}

/// One answer with tickets.
pub struct Draw {
    pub book: Option<String>,
    pub tickets: Vec<Ticket>,
    pub earlier_tries: u64,
}

#[derive(Clone, Deserialize)]
pub struct Ticket {
    pub id: String,
    pub seed: String,
}

#[derive(Deserialize)]
struct Book {
    tickets: Vec<Ticket>,
}

pub struct Run {
    pub request: Vec<u8>,
    pub verdict: Answer,
    /// As it was worked out here. A run that claimed another has none.
    pub score: Option<u64>,
}

pub fn play(mut caller: Caller) -> Result<Vec<Player>> {
    let mut players = Vec::<Player>::new();
    while caller.scene.goes_on() {
        let seat = caller.rng.usize(..PLAYERS_PER_THREAD).min(players.len());
        if seat == players.len() {
            let sign_up = render("POST /v1/players", "", "{}");
            let Some(answer) = caller.expect(&sign_up, &[201])? else { continue };
            players.push(answer.parse()?);
        }
        let player = &mut players[seat];
        for ticket in player.draw(&mut caller)? {
            if caller.rng.u8(..10) > 0 {
                player.submit(&mut caller, &ticket)?;
            }
        }
    }
    Ok(players)
}

impl Player {
    pub fn scores(&self) -> impl Iterator<Item = u64> {
        self.runs.iter().filter_map(|run| run.score)
    }

    fn draw(&mut self, caller: &mut Caller) -> Result<Vec<Ticket>> {
        let book = (caller.rng.u8(..5) == 0).then(|| format!("{:016x}", caller.rng.u64(..)));
        let (call, body, statuses) = match &book {
            Some(id) => {
                (format!("PUT {}/ticket-books/{id}", game::PATH), "{\"held\":7}", [201, 200])
            }
            None => (format!("POST {}/tickets", game::PATH), "{}", [201; 2]),
        };
        let Some(answer) = caller.expect(&render(&call, &self.token, body), &statuses)? else {
            return Ok(Vec::new());
        };
        let tickets =
            if book.is_some() { answer.parse::<Book>()?.tickets } else { vec![answer.parse()?] };
        caller.scene.acknowledged.add(1);
        self.draws.push(Draw {
            book,
            tickets: tickets.clone(),
            earlier_tries: answer.earlier_tries,
        });
        Ok(tickets)
    }

    fn submit(&mut self, caller: &mut Caller, ticket: &Ticket) -> Result<()> {
        let mut tape = vec![0; caller.rng.usize(1..200)];
        caller.rng.fill(&mut tape);
        let score = game::score(ticket.seed.parse().context("a seed")?, &tape);
        let is_honest = caller.rng.u8(..20) > 0;
        let body = game::submission(&tape, score + u64::from(!is_honest));
        let request = render(&format!("PUT /v1/tickets/{}/run", ticket.id), &self.token, &body);

        let statuses = if is_honest { [201, 200] } else { [422; 2] };
        let Some(verdict) = caller.expect(&request, &statuses)? else { return Ok(()) };
        let is_early_repeat = verdict.status == 200 && verdict.earlier_tries == 0;
        if is_early_repeat || is_honest && verdict.parse::<Value>()?["stats"]["score"] != score {
            caller.scene.note_wrong_answer(&format!("a new run of {score}: {}", verdict.text()));
        }
        caller.scene.acknowledged.add(1);
        self.runs.push(Run { request, verdict, score: is_honest.then_some(score) });
        Ok(())
    }
}
