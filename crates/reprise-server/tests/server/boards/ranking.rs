use std::time::Duration;

use crate::util::{Run, TestApp, echo};

#[tokio::test]
async fn equal_values_share_a_rank_in_order_of_arrival_on_every_size_of_page() {
    let (app, _) = TestApp::with_player().await;
    let scores =
        [("A", 5), ("B", i64::MIN), ("C", 5), ("D", i64::MAX), ("E", -1), ("F", 5), ("G", -1)];
    for (name, score) in scores {
        app.player(name).await.play(&app, &[score]).await.expect(201);
    }
    let (top, bottom) = (format!("1 D {}", i64::MAX), format!("7 B {}", i64::MIN));
    let expected = [&top, "2 A 5", "2 C 5", "2 F 5", "5 E -1", "5 G -1", &bottom];

    for limit in 1..=8 {
        let (mut pages, mut next) = (Vec::new(), Some(String::new()));
        while let Some(cursor) = next {
            let path = format!("/v1/games/echo/boards/main?limit={limit}&cursor={cursor}");
            let page = app.get(&path).await.expect(200);
            next = page.json()["next"].as_str().map(String::from);
            pages.push(page.entries());
        }
        assert_eq!(pages, expected.chunks(limit).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn a_board_holds_each_players_first_best_run() {
    let (app, ada) = TestApp::with_player().await;
    let bo = app.player("Bo").await;
    let standing = format!("/v1/games/echo/boards/main/players/{}", ada.id);
    app.get(&standing).await.expect_problem(404, "entry_not_found");

    ada.play(&app, &[3]).await.expect(201);
    let best = ada.play(&app, &[9]).await.field("id");
    bo.play(&app, &[9]).await.expect(201);
    for equal_or_worse in [9, 4] {
        ada.play(&app, &[equal_or_worse]).await.expect(201);
    }
    assert_eq!(app.board("main").await, ["1 Ada 9", "1 Bo 9"]);

    bo.play(&app, &[10]).await.expect(201);
    let entry = app.get(&standing).await.expect(200);
    assert_eq!((&entry.json()["rank"], entry.field("run")), (&2.into(), best));
}

#[tokio::test]
async fn a_tie_goes_to_the_run_that_arrived_first_whichever_was_stored_first() {
    let (app, ada) = TestApp::with_player().await;
    let (first, bo) = (ada.ticket(&app, "echo").await, app.player("Bo").await);
    let slow = ada.submit_slowly(&app, &first, &Run::of(&[5])).await;
    app.wait(Duration::from_secs(1));
    bo.play(&app, &[5]).await.expect(201);
    ada.play(&app, &[5]).await.expect(201);
    assert_eq!(slow.await, 201);

    let refilled = echo("boards = [{ name = 'main' }, { name = 'new' }]");
    let app = app.restart(vec![refilled]).await;
    for board in ["main", "new"] {
        let path = format!("/v1/games/echo/boards/{board}?limit=1");
        let top = app.get(&path).await;
        assert_eq!(top.json()["entries"][0]["run"], first.id);
        let rest = app.get(&format!("{path}&cursor={}", top.field("next"))).await;
        assert_eq!(rest.entries(), ["1 Bo 5"]);
    }
}

const MANY_BOARDS: &str = "boards = [
    { name = 'main' },
    { name = 'lowest', order = 'asc' },
    { name = '两步', where = { moves = 2 } },
]";

async fn play_three(app: &TestApp) {
    for (name, inputs) in
        [("Quit", &[1][..]), ("Done", &[3, Run::FINISH]), ("Two", &[0, 2, Run::FINISH])]
    {
        app.player(name).await.play(app, inputs).await.expect(201);
    }
}

async fn assert_each_board_took_its_runs(app: &TestApp) {
    assert_eq!(app.board("main").await, ["1 Done 3", "2 Two 2", "3 Quit 1"]);
    assert_eq!(app.board("lowest").await, ["1 Two 2", "2 Done 3"]);
    assert_eq!(app.board("两步").await, ["1 Two 2"]);
}

#[tokio::test]
async fn a_board_takes_only_the_runs_that_it_asks_for() {
    let (app, _) = TestApp::with(vec![echo(MANY_BOARDS)], |_| {}).await;
    play_three(&app).await;
    assert_each_board_took_its_runs(&app).await;
}

#[tokio::test]
async fn a_new_or_changed_board_is_filled_from_the_stored_runs() {
    let before = echo("boards = [{ name = 'main', order = 'asc' }, { name = 'gone' }]");
    let (app, _) = TestApp::with(vec![before], |_| {}).await;
    play_three(&app).await;
    let app = app.restart(vec![echo(MANY_BOARDS)]).await;
    assert_each_board_took_its_runs(&app).await;
    app.get("/v1/games/echo/boards/gone").await.expect_problem(404, "board_not_found");
}

#[tokio::test]
async fn a_bad_limit_or_cursor_is_named() {
    let (app, _) = TestApp::with_player().await;
    for (query, cause) in [
        ("limit=0", "limit"),
        ("limit=-1", "limit"),
        ("cursor=x", "cursor"),
        ("limit=1&limit=2", "limit"),
    ] {
        let reply = app.get(&format!("/v1/games/echo/boards/main?{query}")).await;
        assert!(reply.expect_problem(400, "invalid_input").field("detail").contains(cause));
    }
    for query in ["limit=&cursor=", "limit=99999999999"] {
        app.get(&format!("/v1/games/echo/boards/main?{query}")).await.expect(200);
    }
}
