//! A server and a naive model, put through the same seeded history. `BOARD_SEEDS=100..200` tries
//! other seeds.

mod checks;
mod naive;

use std::{env, time::Duration};

use fastrand::Rng;
use reprise_replay::Package;
use reprise_server::Ladders;
use serde_json::json;

use super::{
    set_banned,
    tally::{check_tallies, shrink_the_fan_out},
    with_no_upkeep,
};
use crate::util::{Run, TestApp, TestPlayer, Ticket, echo};
use naive::{Board, HOUR, Model};

const PLAYERS: usize = 40;
const STEPS: usize = 300;
const KEEPS: [&str; 3] = ["best", "latest", "sum"];

struct World {
    app: TestApp,
    ladders: Ladders,
    model: Model,
    players: Vec<TestPlayer>,
    /// Tickets yet to be played, with their players and their times of issue.
    kept: Vec<(usize, Ticket, i64)>,
    is_filling: bool,
    rng: Rng,
}

#[tokio::test]
async fn boards_agree_with_a_naive_model() {
    let seeds = env::var("BOARD_SEEDS").unwrap_or("0..3".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut tallest = 0;
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        println!("seed {seed}");
        let mut world = World::from_seed(seed).await;
        for _ in 0..STEPS {
            world = world.step().await;
        }
        world.check_everything().await;
        tallest = tallest.max(check_tallies(&world.app));
    }
    assert!(tallest >= 1, "no node was ever split");
}

fn game(boards: &[Board]) -> Package {
    let boards: Vec<_> = boards.iter().map(Board::to_toml).collect();
    echo(&format!("boards = [{}]", boards.join(",")))
}

impl World {
    async fn from_seed(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let boards = KEEPS.map(|keep| Board::any(keep, keep, &mut rng)).to_vec();
        let (app, _) = TestApp::with(vec![game(&boards)], |config| {
            with_no_upkeep(config);
            config.boards.fill_step = 3.try_into().unwrap();
            config.tickets.fresh_lifetime = Duration::from_hours(10_000);
        })
        .await;
        shrink_the_fan_out(&app);
        let mut players = Vec::new();
        for _ in 0..PLAYERS {
            players.push(app.player("Bo").await);
        }
        let model = Model { boards, banned: vec![false; PLAYERS], ..Model::default() };
        let ladders = Ladders::open(&app.config).unwrap();
        Self { app, ladders, model, players, kept: Vec::new(), is_filling: false, rng }
    }

    async fn step(mut self) -> Self {
        match self.rng.u32(..200) {
            0..110 => {
                self.draw().await;
                self.submit(self.kept.len() - 1).await;
            }
            110..125 => self.draw().await,
            125..140 if !self.kept.is_empty() => self.submit(0).await,
            140..152 => self.wait(),
            152..166 if !self.model.runs.is_empty() => self.hide_or_restore().await,
            166..176 => self.ban_or_unban().await,
            176..178 => self.wipe().await,
            178..180 => self.ladders.recount().await.unwrap(),
            180..182 => return self.change_a_board().await,
            182..188 => drop(self.ladders.step().await.unwrap()),
            _ => self.check_a_ladder().await,
        }
        self
    }

    fn now(&self) -> i64 {
        self.app.now().as_millis() as i64
    }

    fn any_board(&mut self) -> Board {
        self.model.boards[self.rng.usize(..KEEPS.len())].clone()
    }

    /// Often to the very millisecond at which a period or its grace ends, or the one before.
    fn wait(&mut self) {
        let to_the_hour = HOUR - self.now() % HOUR;
        let waits = [10_000, 10_001, to_the_hour - 1, to_the_hour, 3 * HOUR];
        self.app.wait(Duration::from_millis(self.rng.choice(waits).unwrap() as u64));
    }

    /// A banned player gets no ticket, and submits only those kept from before.
    async fn draw(&mut self) {
        let free: Vec<_> = (0..PLAYERS).filter(|&player| !self.model.banned[player]).collect();
        let player = self.rng.choice(free).unwrap();
        let ticket = self.players[player].ticket(&self.app, "echo").await;
        self.kept.push((player, ticket, self.now()));
    }

    async fn submit(&mut self, kept: usize) {
        let (player, ticket, issued_at) = self.kept.remove(kept);
        let scores = [i64::MIN, i64::MAX, self.rng.i64(-50..50), self.rng.i64(-2..3)];
        let (score, moves) = (scores[self.rng.usize(..12).min(3)], self.rng.usize(1..=3));
        let run = Run::of(&vec![score; moves]);
        let verdict =
            self.players[player].submit(&self.app, &ticket, &run).await.expect(201).json();

        let standing = |model: &Model, board| {
            model.entries(board, issued_at, false).into_iter().find(|it| it.player == player)
        };
        let boards = self.model.boards.clone();
        let before: Vec<_> = boards.iter().map(|board| standing(&self.model, board)).collect();
        let (stats, arrived_at) = ([score, moves as i64], self.now());
        let run = naive::Run { id: ticket.id, player, stats, issued_at, arrived_at, hidden: false };
        let reasons: Vec<_> = boards.iter().map(|board| self.model.reason(board, &run)).collect();
        self.model.runs.push(run);

        for (at, board) in boards.iter().enumerate() {
            let placing = &verdict["boards"][at];
            assert_eq!(placing["reason"], json!(reasons[at]), "{board:?}");
            if reasons[at].is_none() && !self.is_filling {
                let after = standing(&self.model, board);
                let (improved, rank) = (after != before[at], after.unwrap().rank);
                let expected = json!({ "rank": rank, "improved": improved });
                assert_eq!(placing["standing"], expected, "{board:?}");
            }
        }
    }

    async fn hide_or_restore(&mut self) {
        let any = self.rng.usize(..self.model.runs.len());
        let hidden = self.model.runs.iter().position(|run| run.hidden);
        let run = &mut self.model.runs[hidden.filter(|_| self.rng.u8(..3) == 0).unwrap_or(any)];
        run.hidden ^= true;
        let player = self.app.database().value(&format!(
            "UPDATE runs SET status = '{}'
             WHERE ticket_id = (SELECT id FROM tickets WHERE public_id = '{}') RETURNING player_id",
            if run.hidden { "hidden" } else { "ranked" },
            run.id
        ));
        self.ladders.reconsider(player).await.unwrap();
    }

    async fn ban_or_unban(&mut self) {
        let banned = self.model.banned.iter().position(|&banned| banned);
        let player = banned.filter(|_| self.rng.bool()).unwrap_or(self.rng.usize(..PLAYERS));
        self.model.banned[player] ^= true;
        set_banned(&self.app, &self.ladders, &self.players[player], self.model.banned[player])
            .await;
    }

    async fn wipe(&mut self) {
        let (board, instant) = (self.any_board(), self.any_instant());
        self.ladders.wipe("echo".into(), board.name.into(), instant).await.unwrap();
        self.model.wipes.push((board.name, board.period_at(instant), self.model.runs.len()));
    }

    async fn change_a_board(mut self) -> Self {
        let (at, keep) = (self.rng.usize(..KEEPS.len()), self.rng.choice(KEEPS).unwrap());
        self.model.boards[at] = Board::any(KEEPS[at], keep, &mut self.rng);
        let app = self.app.restart(vec![game(&self.model.boards)]).await;
        Self { app, is_filling: true, ..self }
    }

    /// Now, or when some run's ticket was issued.
    fn any_instant(&mut self) -> i64 {
        let run = self.rng.choice(&self.model.runs).filter(|_| self.rng.bool());
        run.map_or(self.now(), |run| run.issued_at)
    }
}
