use reprise_server::Ladders;
use reqwest::Method;
use serde_json::{Value, json};

use super::{HOUR, each, read, set_banned, with_boards};
use crate::util::{Reply, TestApp, TestPlayer, echo, walker};

/// The players, by rank.
async fn with_entries(count: i64) -> (TestApp, Vec<TestPlayer>) {
    let ((app, _), mut players) = (TestApp::with_player().await, Vec::new());
    for rank in 1..=count {
        let player = app.player("Bo").await;
        player.play(&app, &[1_000 - rank]).await.expect(201);
        players.push(player);
    }
    (app, players)
}

fn ranks(page: &Reply) -> Vec<u64> {
    serde_json::from_value(each(&page.json()["entries"], "rank")).unwrap()
}

async fn turn(app: &TestApp, page: &Reply, way: &str) -> Reply {
    read(app, &format!("main?limit=10&cursor={}", page.field(way))).await.expect(200)
}

#[tokio::test]
async fn pages_go_both_ways_and_one_whose_entries_are_gone_leads_back() {
    let (app, players) = with_entries(25).await;
    let first = read(&app, "main?limit=10").await;
    let second = turn(&app, &first, "next").await;
    let third = turn(&app, &second, "next").await;
    assert_eq!((&first.json()["prev"], &third.json()["next"]), (&Value::Null, &Value::Null));
    assert_eq!((ranks(&third), &third.json()["total"]), ((21..=25).collect(), &25.into()));
    assert_eq!(ranks(&turn(&app, &third, "prev").await), Vec::from_iter(11..=20));
    assert_eq!(turn(&app, &second, "prev").await.json(), first.json());

    let ladders = Ladders::open(&app.config).unwrap();
    for player in players[..10].iter().chain(&players[20..]) {
        set_banned(&app, &ladders, player, true).await;
    }
    for (away, back) in [("next", "prev"), ("prev", "next")] {
        let empty = turn(&app, &second, away).await;
        assert_eq!((ranks(&empty), &empty.json()[away]), (vec![], &Value::Null));
        assert_eq!(ranks(&turn(&app, &empty, back).await), Vec::from_iter(1..=10));
    }
}

#[tokio::test]
async fn a_page_around_a_player_keeps_its_size_at_the_ends() {
    let (app, players) = with_entries(9).await;
    for (rank, limit, expected) in
        [(2, 3, 1..=3), (1, 3, 1..=3), (9, 3, 7..=9), (5, 4, 4..=7), (5, 1, 5..=5), (8, 25, 1..=9)]
    {
        let path = format!("main/players/{}/around?limit={limit}", players[rank - 1].id);
        assert_eq!(ranks(&read(&app, &path).await.expect(200)), Vec::from_iter(expected));
    }
    read(&app, "main/players/nobody/around").await.expect_problem(404, "entry_not_found");
}

#[tokio::test]
async fn a_set_of_players_comes_in_order_once_each_with_the_boards_ranks() {
    let (app, players) = with_entries(4).await;
    let (second, fourth) = (&players[1].id, &players[3].id);
    let page = read(&app, &format!("main/players?ids={fourth},nobody,{second},{fourth}")).await;
    assert_eq!(ranks(&page), [2, 4]);

    let ids = |count| format!("main/players?ids={}", vec!["x"; count].join(","));
    read(&app, &ids(200)).await.expect(200);
    read(&app, &ids(201)).await.expect_problem(400, "invalid_input");
}

async fn history(app: &TestApp, player: &TestPlayer, query: &str) -> Value {
    let path = format!("/v1/games/echo/boards/main/history?{query}");
    Reply::to(player.request(app, Method::GET, &path)).await.expect(200).json()
}

#[tokio::test]
async fn a_history_has_a_players_own_runs_of_the_boards_kind_and_says_which_count() {
    let board = "boards = [{ name = 'main', cron = '0 * * * *', where = { moves = 1 } }]";
    let (app, ada) = TestApp::with(vec![echo(board), walker("walker")], |_| {}).await;
    ada.play(&app, &[1]).await.expect(201);
    let (ladders, now) = (Ladders::open(&app.config).unwrap(), app.now().as_millis() as i64);
    ladders.wipe("echo".into(), "main".into(), now).await.unwrap();
    ada.play(&app, &[2]).await.expect(201);
    app.wait(HOUR);
    ada.play(&app, &[7, 7]).await.expect(201);
    app.player("Bo").await.play(&app, &[8]).await.expect(201);
    ada.play(&app, &[3]).await.expect(201);

    let first = history(&app, &ada, "limit=2").await;
    assert_eq!(each(&first["runs"], "values"), json!([[3], [2]]));
    assert_eq!(each(&first["runs"], "reason"), json!([null, null]));
    let rest = history(&app, &ada, &format!("cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!(
        (each(&rest["runs"], "reason"), &rest["next"]),
        (json!(["period_wiped"]), &Value::Null)
    );

    let earlier = history(&app, &ada, "period=2001-09-09T01:00:00Z").await;
    assert_eq!(each(&earlier["runs"], "values"), json!([[2], [1]]));
    let other_game = ada.request(&app, Method::GET, "/v1/games/walker/boards/main/history");
    assert_eq!(Reply::to(other_game).await.json()["runs"], json!([]));
    read(&app, "main/history").await.expect_problem(401, "unauthenticated");
}

#[tokio::test]
async fn of_thousands_of_runs_a_rebuilt_entry_has_all_and_a_page_of_history_looks_at_some() {
    let boards = "{ name = 'main', where = { moves = 1 } }, { name = 'sum', keep = 'sum' }";
    let (app, ada) = with_boards(boards).await;
    ada.play(&app, &[1]).await.expect(201);
    ada.play(&app, &[1, 1]).await.expect(201);
    let copy_the_second = "
        WITH RECURSIVE ids (n) AS (SELECT 3 UNION ALL SELECT n + 1 FROM ids WHERE n < 5002)
        INSERT INTO tickets (public_id, player_id, version_id, seed, issued_at, expires_at)
        SELECT n, player_id, version_id, 0, 0, 0 FROM ids, tickets WHERE id = 2;
        INSERT INTO runs (ticket_id, player_id, arrived_at, received_at, frames, sha256, verdict, tape)
        SELECT t.id, r.player_id, 0, 0, frames, sha256, verdict, tape
        FROM tickets t, runs r WHERE t.id > 2 AND r.id = 2";
    app.database().execute(copy_the_second);
    set_banned(&app, &Ladders::open(&app.config).unwrap(), &ada, false).await;
    assert_eq!(app.board("sum").await, ["1 Ada 5002"]);

    let first = history(&app, &ada, "").await;
    assert_eq!(first["runs"], json!([]));
    let rest = history(&app, &ada, &format!("cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!(each(&rest["runs"], "values"), json!([[1]]));
}

#[tokio::test]
async fn every_read_names_an_unknown_game_or_board_and_has_an_answer_for_an_empty_one() {
    let (app, _) = with_boards("{ name = 'main' }").await;
    for rest in ["", "/players", "/players/x", "/players/x/around", "/periods", "/live"] {
        read(&app, &format!("other{rest}?level=x")).await.expect_problem(404, "board_not_found");
        read(&app, &format!("main{rest}?level=x")).await.expect_problem(400, "invalid_input");
        let of_no_game = app.get(&format!("/v1/games/other/boards/main{rest}")).await;
        of_no_game.expect_problem(404, "game_not_found");
    }
    let empty = json!({
        "entries": [], "next": null, "prev": null, "total": 0, "final": false, "filling": false,
        "period": { "start": "1970-01-01T00:00:00Z", "end": null, "final_at": null },
        "revision": "0.0",
    });
    assert_eq!(read(&app, "main").await.json(), empty);
}
