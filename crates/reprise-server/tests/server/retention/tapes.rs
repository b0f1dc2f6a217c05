use reprise_server::replace_operator_token;
use reqwest::Method;
use serde_json::json;

use super::*;
use crate::util::{Reply, Run, Scratch};

/// Long enough for a tape to go, and not for its verdict.
const MONTH: Duration = Duration::from_hours(31 * 24);

fn no_runners_up(config: &mut Config) {
    config.retention.runners_up = 0;
}

async fn play_each(app: &TestApp, player: &TestPlayer, scores: &[i64]) -> Vec<String> {
    let mut runs = Vec::new();
    for &score in scores {
        runs.push(player.play(app, &[score]).await.expect(201).field("id"));
    }
    runs
}

/// The scores of those that still have a replay.
async fn watchable(app: &TestApp, runs: &[String]) -> Vec<i64> {
    let mut scores = Vec::new();
    for run in runs {
        let replay = app.get(&format!("/v1/runs/{run}/replay")).await;
        match replay.status {
            200 => scores.push(replay.json()["stats"]["score"].as_i64().unwrap()),
            _ => drop(replay.expect_problem(404, "run_not_found")),
        }
    }
    scores
}

async fn operate(app: &TestApp, path: &str) -> Reply {
    let token = replace_operator_token(&app.config).await.unwrap();
    let request = app.request(Method::POST, &format!("/v1/admin/{path}"));
    Reply::to(request.bearer_auth(token).json(&json!({}))).await
}

#[tokio::test]
async fn hiding_a_best_run_brings_back_each_runner_up_in_turn() {
    let (app, ada) = with("", |_| {}).await;
    let runs = play_each(&app, &ada, &[50, 10, 40, 20, 30]).await;
    pass(&app, 30 * DAY).await;
    assert_eq!(watchable(&app, &runs).await.len(), 5);
    pass(&app, TICK).await;
    assert_eq!(watchable(&app, &runs).await, [50, 40, 30]);

    for (run, board) in [(0, &["1 Ada 40"][..]), (2, &["1 Ada 30"]), (4, &[])] {
        operate(&app, &format!("runs/{}/hide", runs[run])).await.expect(200);
        assert_eq!(app.board("main").await, board);
    }
    operate(&app, &format!("runs/{}/hide", runs[1])).await.expect_problem(409, "wrong_status");
}

#[tokio::test]
async fn each_board_keeps_its_entries_of_every_period_and_level() {
    let boards = "boards = [{ name = 'main' }, { name = 'last', keep = 'latest' }, \
                  { name = 'today', period = 'daily' }]";
    let (app, ada) = with(boards, no_runners_up).await;
    let stocked = ada.book(&app, "a", 0).await.remove(0);
    ada.submit(&app, &stocked, &Run::of(&[90])).await.expect(201);
    let mut runs = [vec![stocked.id], play_each(&app, &ada, &[70, 80]).await].concat();
    app.wait(DAY);
    runs.extend(play_each(&app, &ada, &[5, 7, 6, 1]).await);
    pass(&app, MONTH).await;
    assert_eq!(watchable(&app, &runs).await, [90, 80, 7, 1]);
}

#[tokio::test]
async fn a_sum_keeps_all_its_runs_until_it_is_wiped() {
    let boards = "boards = [{ name = 'total', keep = 'sum', where = { moves = 1 } }]";
    let (app, ada) = with(boards, no_runners_up).await;
    let mut runs = play_each(&app, &ada, &[1, 2, 3]).await;
    runs.push(ada.play(&app, &[0, 4]).await.field("id"));
    pass(&app, MONTH).await;
    assert_eq!(watchable(&app, &runs).await, [1, 2, 3]);

    let ladders = reprise_server::Ladders::open(&app.config).unwrap();
    ladders.wipe("echo".into(), "total".into(), 0).await.unwrap();
    runs.extend(play_each(&app, &ada, &[5]).await);
    pass(&app, MONTH).await;
    assert_eq!(watchable(&app, &runs).await, [5]);
}

#[tokio::test]
async fn an_old_entry_goes_once_the_run_that_beat_it_is_old_too() {
    let (app, ada) = with("", no_runners_up).await;
    let mut runs = play_each(&app, &ada, &[10]).await;
    pass(&app, 400 * DAY).await;
    runs.extend(play_each(&app, &ada, &[20]).await);
    pass(&app, 29 * DAY).await;
    // The look that the second run calls for leaves this one alone, since it is young.
    runs.extend(play_each(&app, &ada, &[15]).await);
    assert_eq!(watchable(&app, &runs).await, [10, 20, 15]);
    pass(&app, 2 * DAY).await;
    assert_eq!(watchable(&app, &runs).await, [20, 15]);
}

#[tokio::test]
async fn runs_that_are_hidden_while_they_are_young_cost_their_player_no_older_one() {
    let (app, ada) = with("", |_| {}).await;
    play_each(&app, &ada, &[10]).await;
    app.wait(29 * DAY);
    let cheated = play_each(&app, &ada, &[97, 98, 99]).await;
    pass(&app, 29 * DAY).await;
    for run in cheated {
        operate(&app, &format!("runs/{run}/hide")).await.expect(200);
    }
    assert_eq!(app.board("main").await, ["1 Ada 10"]);
}

#[tokio::test]
async fn a_ban_can_be_lifted_and_a_hidden_run_restored_however_late() {
    let (app, ada) = with("", no_runners_up).await;
    let runs = play_each(&app, &ada, &[30, 20, 10]).await;
    operate(&app, &format!("runs/{}/hide", runs[0])).await.expect(200);
    operate(&app, &format!("players/{}/ban", ada.id)).await.expect(200);
    pass(&app, 400 * DAY).await;
    assert_eq!(watchable(&app, &runs).await, [30, 20]);

    operate(&app, &format!("players/{}/unban", ada.id)).await.expect(200);
    assert_eq!(app.board("main").await, ["1 Ada 20"]);
    operate(&app, &format!("runs/{}/restore", runs[0])).await.expect(200);
    assert_eq!(app.board("main").await, ["1 Ada 30"]);

    // The log still says which run it was about.
    play_each(&app, &ada, &[40]).await;
    pass(&app, 400 * DAY).await;
    assert_eq!(watchable(&app, &runs).await, [30]);
}

#[tokio::test]
async fn a_flagged_run_and_the_one_that_it_copied_stay_as_evidence() {
    let game = "tick_rate = 60\n\
                boards = [{ name = 'main', period = 'daily', challenge = { attempts = 3 } }]";
    let (app, ada) = with(game, no_runners_up).await;
    let eve = app.player("Eve").await;
    let mut runs = Vec::new();
    for (player, style, score) in
        [(&ada, 3, 2), (&ada, 5, 3), (&ada, 7, 9), (&eve, 3, 4), (&eve, 11, 8)]
    {
        let hold = |hold: usize| vec![hold as i64 % 2; 3 + (hold * hold * style + hold) % 211 % 9];
        let inputs: Vec<_> = (0..200).flat_map(hold).chain([score]).collect();
        let ticket = player.ask_for_ticket(&app, "echo", json!({ "challenge": "main" })).await;
        app.wait(Duration::from_mins(1));
        let verdict = player.submit(&app, &ticket.parse(), &Run::of(&inputs)).await;
        runs.push(verdict.expect(201).field("id"));
    }
    assert_eq!(rows(&app, "flags"), 1);
    pass(&app, MONTH).await;
    assert_eq!(watchable(&app, &runs).await, [2, 9, 4, 8]);
    assert_eq!(rows(&app, "sketches"), 4);
}

#[tokio::test]
async fn a_board_that_was_dropped_by_mistake_comes_back_whole_and_a_new_one_has_what_is_kept() {
    let total = "boards = [{ name = 'main' }, { name = 'total', keep = 'sum' }]";
    let (app, ada) = with(total, no_runners_up).await;
    let runs = play_each(&app, &ada, &[1, 2, 4]).await;
    pass(&app, 20 * DAY).await;
    let app = app.restart(vec![echo("")]).await;
    pass(&app, 20 * DAY).await;
    let app = app.restart(vec![echo(total)]).await;
    assert_eq!(app.board("total").await, ["1 Ada 7"]);

    let app = app.restart(vec![echo("")]).await;
    play_each(&app, &ada, &[3]).await;
    pass(&app, MONTH).await;
    play_each(&app, &ada, &[2]).await;
    assert_eq!((watchable(&app, &runs).await, rows(&app, "former_boards")), (vec![4], 0));
    let app = app.restart(vec![echo(total)]).await;
    assert_eq!(app.board("total").await, ["1 Ada 6"]);
}

#[tokio::test]
async fn a_run_from_a_clock_that_was_years_ahead_holds_up_no_other() {
    let (app, ada) = with("", no_runners_up).await;
    play_each(&app, &app.player("Bob").await, &[1]).await;
    app.database().execute("UPDATE runs SET received_at = 2 * received_at");
    let runs = play_each(&app, &ada, &[1, 2]).await;
    pass(&app, MONTH).await;
    assert_eq!(watchable(&app, &runs).await, [2]);
}

#[tokio::test]
async fn a_run_that_the_operator_makes_an_entry_in_mid_sweep_keeps_its_tape() {
    let (app, ada) = with("", no_runners_up).await;
    let runs = play_each(&app, &ada, &Vec::from_iter(1..=140)).await;
    // The best run is hidden with the sweep's first batch, which does not reach the second best.
    let hide = "UPDATE runs SET status = 'hidden' WHERE id = 140;
                INSERT INTO operator_log (acted_at, source, action) VALUES (0, 'api', '{}');";
    let trigger = "CREATE TRIGGER hide AFTER UPDATE OF tape ON runs FOR EACH ROW WHEN (new.id = 1)";
    app.database().execute(app.database().pick(
        &format!("{trigger} BEGIN {hide} END"),
        &format!(
            "CREATE FUNCTION hide() RETURNS trigger LANGUAGE plpgsql
             AS $$ BEGIN {hide} RETURN NULL; END $$; {trigger} EXECUTE FUNCTION hide()"
        ),
    ));
    pass(&app, MONTH).await;
    assert_eq!(watchable(&app, &runs).await, [139, 140]);
}

#[tokio::test]
async fn sqlite_gets_back_the_room_of_small_tapes() {
    let file = Scratch::on(None);
    let (app, ada) = with("", |config| config.database = file.url.clone()).await;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let inputs: Vec<_> = (0..200).map(|_| random.i64(0..)).collect();
        ada.play(&app, &inputs).await.expect(201);
    }
    pass(&app, MONTH).await;
    let free = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size";
    assert!(file.database.value::<i64>(free) > 60 * 1_600 / 2);
}
