//! Runs that wait for the database together are stored by one set of statements.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::{
    boards::tally::{check_tallies, shrink_the_fan_out},
    util::{Fault, Reply, Run, TestApp, TestPlayer, echo, until},
};

async fn with_players(count: usize) -> (TestApp, Vec<TestPlayer>) {
    let boards = "boards = [{ name = 'main' }, { name = 'sum', keep = 'sum' }]";
    let (app, _) = TestApp::with(vec![echo(boards)], |_| {}).await;
    let mut players = Vec::new();
    for number in 0..count {
        players.push(app.player(&format!("P{number}")).await);
    }
    (app, players)
}

async fn together(app: &TestApp, plays: &[(&TestPlayer, i64)]) -> Vec<Reply> {
    let mut submissions = Vec::new();
    for (player, input) in plays {
        let ticket = player.ticket(app, "echo").await;
        submissions.push(player.submit(app, &ticket, &Run::of(&[*input; 10])));
    }
    in_one_batch(app, submissions).await
}

/// All are replayed before any is stored.
async fn in_one_batch(
    app: &TestApp,
    submissions: Vec<impl Future<Output = Reply> + Send + 'static>,
) -> Vec<Reply> {
    let replayed = async || app.metric("verification_seconds_count").await as usize;
    let all = replayed().await + submissions.len();
    let lock = app.database().lock();
    let replies = tokio::spawn(join_all(submissions));
    until(async || replayed().await == all).await;
    drop(lock);
    replies.await.unwrap()
}

#[tokio::test]
async fn each_gets_its_own_verdict_while_the_tallies_split_and_merge() {
    let (app, players) = with_players(40).await;
    shrink_the_fan_out(&app);
    let mut best = [0; 40];
    for round in 0..3 {
        let input = |number: i64| match (number * 17 + round * 11) % 40 {
            0 | 20 if round > 0 => Run::TRAP,
            score => score + round * 15,
        };
        let plays: Vec<_> = players.iter().zip((0..).map(input)).collect();
        for (number, reply) in together(&app, &plays).await.into_iter().enumerate() {
            let input = plays[number].1;
            if input == Run::TRAP {
                reply.expect_problem(422, "trapped");
                continue;
            }
            let verdict = reply.expect(201).json();
            assert_eq!(verdict["stats"]["score"], input);
            assert_eq!(
                verdict["boards"][0]["standing"]["improved"],
                round == 0 || input > best[number]
            );
            best[number] = best[number].max(input);
        }
        assert!(check_tallies(&app) >= 1);
        for (player, own) in players.iter().zip(best) {
            let path = format!("/v1/games/echo/boards/main/players/{}", player.id);
            let (entry, ahead) = (app.get(&path).await.json(), best.iter().filter(|it| **it > own));
            assert_eq!([&entry["value"], &entry["rank"]], [own, ahead.count() as i64 + 1]);
        }
    }
    let counts = ["accepted", "failed"]
        .map(|column| app.database().value::<i64>(&format!("SELECT {column} FROM verdict_counts")));
    assert_eq!(counts, [116, 4]);
}

#[tokio::test]
async fn each_is_told_its_own_rank_on_each_board() {
    let (app, players) = with_players(12).await;
    shrink_the_fan_out(&app);
    for (player, score) in players.iter().zip((100..).step_by(100)) {
        player.play(&app, &[score]).await.expect(201);
    }
    // These move nobody on `main`, so a rank does not depend on who else is in the batch.
    let plays: Vec<_> = players.iter().map(|player| (player, 1)).collect();
    for (reply, rank) in together(&app, &plays).await.into_iter().zip((1..=12).rev()) {
        let boards = &reply.expect(201).json()["boards"];
        assert_eq!([&boards[0]["standing"]["rank"], &boards[1]["standing"]["rank"]], [rank; 2]);
        let improved = [0, 1].map(|board| &boards[board]["standing"]["improved"]);
        assert_eq!(improved, [false, true]);
    }
}

#[tokio::test]
async fn all_of_one_players_runs_count() {
    let (app, players) = with_players(2).await;
    let plays = [(0, 1), (0, 20), (1, 5), (0, 300), (1, 60)].map(|(who, it)| (&players[who], it));
    together(&app, &plays).await.into_iter().for_each(|reply| drop(reply.expect(201)));

    assert_eq!(app.board("sum").await, ["1 P0 321", "2 P1 65"]);
    let played = "SELECT played FROM ticket_days ORDER BY player_id";
    assert_eq!(app.database().values::<i64>(played), [3, 2]);
}

#[tokio::test]
async fn one_that_cannot_be_stored_takes_no_other_with_it() {
    let (app, players) = with_players(4).await;
    let second = format!("SELECT id FROM players WHERE public_id = '{}'", players[1].id);
    let is_second = format!("NEW.player_id = {}", app.database().value::<i64>(&second));
    app.database().fail_inserts_where("entries", &is_second, Fault::Statement);

    let replies = together(&app, &players.iter().zip(1..).collect::<Vec<_>>()).await;
    let statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    assert_eq!(statuses, [201, 503, 201, 201]);
    assert_eq!(app.board("sum").await, ["1 P3 4", "2 P2 3", "3 P0 1"]);
    assert_eq!(app.database().count("tickets WHERE spent"), 3);
}

#[tokio::test]
async fn of_several_who_send_one_tape_all_but_the_first_are_flagged_and_held() {
    let game = "tick_rate = 60\n[[boards]]\nname = 'main'\nperiod = 'daily'\n\
                challenge = { attempts = 1 }\nhold_flagged_top = 10";
    let (app, _) = TestApp::with(vec![echo(game)], |_| {}).await;
    let hold = |hold: usize| vec![hold as i64 % 2; 3 + (hold * hold * 3 + hold) % 211 % 9];
    let tape = Run::of(&(0..200).flat_map(hold).chain([7]).collect::<Vec<_>>());
    let mut submissions = Vec::new();
    for name in ["Ada", "Bo", "Cy", "Di"] {
        let player = app.player(name).await;
        let ticket = player.ask_for_ticket(&app, "echo", json!({ "challenge": "main" })).await;
        submissions.push(player.submit(&app, &ticket.parse(), &tape));
    }
    app.wait(Duration::from_mins(1));

    in_one_batch(&app, submissions).await.into_iter().for_each(|reply| drop(reply.expect(201)));
    assert_eq!((app.database().count("flags"), app.board("main").await.len()), (3, 1));
}
