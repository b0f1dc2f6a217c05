//! Publishing takes 16 steps, which here are one run each.

use reprise_server::{Config, Ladders};

use super::{read, set_banned, with_no_upkeep};
use crate::util::{TestApp, TestPlayer, echo, until};

const WITH_A_SUM: &str = "boards = [{ name = 'main' }, { name = 'sum', keep = 'sum' }]";

async fn with_20_runs(adjust: impl FnOnce(&mut Config)) -> (TestApp, TestPlayer) {
    let (app, ada) = TestApp::with(vec![echo("")], adjust).await;
    for _ in 0..20 {
        ada.play(&app, &[1]).await.expect(201);
    }
    (app, ada)
}

async fn sum(app: &TestApp) -> (Vec<String>, bool) {
    let page = read(app, "sum").await;
    (page.entries(), page.json()["filling"] == true)
}

fn rows(app: &TestApp, table: &str) -> i64 {
    app.database().count(table)
}

#[tokio::test]
async fn a_board_says_that_it_is_filling_and_counts_each_run_once_whatever_happens_meanwhile() {
    let (app, ada) = with_20_runs(with_no_upkeep).await;
    let app = app.restart(vec![echo(WITH_A_SUM)]).await;
    assert_eq!(sum(&app).await, (vec!["1 Ada 16".into()], true));
    assert_eq!(read(&app, "main").await.json()["filling"], false);

    ada.play(&app, &[100]).await.expect(201);
    let ladders = Ladders::open(&app.config).unwrap();
    set_banned(&app, &ladders, &ada, false).await;
    assert_eq!(sum(&app).await, (vec!["1 Ada 116".into()], true));
    while ladders.step().await.unwrap() {}
    assert_eq!(sum(&app).await, (vec!["1 Ada 120".into()], false));
}

#[tokio::test]
async fn a_restarted_server_finishes_the_filling_by_itself() {
    let (app, _) = with_20_runs(with_no_upkeep).await;
    let mut app = app.restart(vec![echo(WITH_A_SUM)]).await;
    app.config.boards.step_pause = Config::default().boards.step_pause;
    let app = app.restart(vec![]).await;
    until(async || sum(&app).await == (vec!["1 Ada 20".into()], false)).await;
}

#[tokio::test]
async fn a_change_that_ranks_alike_and_a_new_game_need_no_filling() {
    let (app, _) = with_20_runs(with_no_upkeep).await;
    let (amended, mut other) =
        (echo("boards = [{ name = 'main', hold_flagged_top = 3 }]"), echo(""));
    other.manifest.name = "other".into();
    let app = app.restart(vec![amended, other]).await;
    for game in ["echo", "other"] {
        assert_eq!(
            app.get(&format!("/v1/games/{game}/boards/main")).await.json()["filling"],
            false
        );
    }
}

#[tokio::test]
async fn a_wipe_outlives_its_board_and_the_server_deletes_what_was_wiped() {
    let (app, ada) = TestApp::with(vec![echo(WITH_A_SUM)], |_| {}).await;
    ada.play(&app, &[5]).await.expect(201);
    let (entries, ladders) = (rows(&app, "entries"), rows(&app, "ladders"));
    Ladders::open(&app.config).unwrap().wipe("echo".into(), "sum".into(), 0).await.unwrap();
    ada.play(&app, &[2]).await.expect(201);
    assert_eq!(
        (app.board("main").await, sum(&app).await.0),
        (vec!["1 Ada 5".into()], vec!["1 Ada 2".into()])
    );
    until(async || (rows(&app, "entries"), rows(&app, "ladders")) == (entries, ladders)).await;

    let app = app.restart(vec![echo(""), echo(WITH_A_SUM)]).await;
    assert_eq!(app.board("sum").await, ["1 Ada 2"]);
}
