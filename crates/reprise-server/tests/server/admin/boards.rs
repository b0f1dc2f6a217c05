use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::Admin;

const FIRST_DAY: &str = "2001-09-09T00:00:00Z";

async fn exported(admin: &Admin, query: &str) -> Vec<Vec<String>> {
    let reply = admin.get(&format!("games/echo/boards/main/export?{query}")).await.expect(200);
    assert_eq!(reply.header("content-type"), "text/csv; charset=utf-8");
    assert_eq!(reply.header("transfer-encoding"), "chunked");
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&*reply.body);
    reader.deserialize().map(Result::unwrap).collect()
}

#[tokio::test]
async fn in_an_export_formulas_are_inert_and_numbers_stay_numbers() {
    let (admin, _) = Admin::with_boards("{ name = 'main', then = [{ stat = 'moves' }] }").await;
    let names = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "'a", "a, \"b\"", "tab", "return"];
    for (score, name) in (1..).zip(names) {
        admin.honest(&admin.app.player(name).await, -score).await;
    }
    // No call takes such names, so this guards against a database that was filled by other means.
    let odd = "UPDATE players SET name = '\t=1' WHERE name = 'tab';
               UPDATE players SET name = '\r=1' WHERE name = 'return'";
    admin.app.database().execute(odd);

    let rows = exported(&admin, "").await;
    assert_eq!(rows[0].join(" "), "rank name player run arrived_at trust_level score moves");
    let names: Vec<_> = rows[1..].iter().map(|row| &row[1]).collect();
    let inert = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'＝1", "''a", "a, \"b\"", "'\t=1", "'\r=1"];
    assert_eq!(names, inert);
    assert_eq!(rows[2][4..], ["2001-09-09T01:46:40Z", "online", "-2", "1"]);
}

#[tokio::test]
async fn an_export_of_many_pieces_has_each_entry_once_with_its_rank() {
    let (admin, _) = Admin::new().await;
    let play = async |at: i64| admin.honest(&admin.app.player("Bob").await, at / 3).await;
    for batch in 0..17 {
        futures_util::future::join_all((batch * 30..batch * 30 + 30).map(play)).await;
    }
    let rows = exported(&admin, "").await;
    let shown = rows[1..].iter().map(|row| format!("{} {}", row[0], row[6]));
    assert!(shown.eq((0..510).map(|at| format!("{} {}", at / 3 * 3 + 1, 169 - at / 3))));
}

#[tokio::test]
async fn a_wipe_empties_one_period_of_one_board() {
    let (admin, ada) =
        Admin::with_boards("{ name = 'main', period = 'daily' }, { name = 'ever' }").await;
    let wiped = admin.honest(&ada, 9).await;
    admin.app.wait(Duration::from_hours(24));
    admin.honest(&ada, 4).await;
    assert_eq!(exported(&admin, &format!("period={FIRST_DAY}")).await[1][6], "9");

    let wipe = "games/echo/boards/main/wipe";
    admin.post(wipe, json!({})).await.expect_problem(400, "invalid_input");
    admin.post(wipe, json!({ "period": "2001-09-09T12:00:00Z" })).await.expect(204);
    let action = json!({ "type": "wipe", "game": "echo", "board": "main", "period": FIRST_DAY, "entries": 1 });
    assert_eq!(admin.get("log").await.json()["entries"][0]["action"], action);
    for ruling in ["hide", "restore"] {
        admin.rule(ruling, &wiped).await.expect(200);
    }
    assert_eq!(exported(&admin, &format!("period={FIRST_DAY}")).await.len(), 1);
    assert_eq!(admin.app.board("main").await, ["1 Ada 4"]);
    assert_eq!(admin.app.board("ever").await, ["1 Ada 9"]);
}

#[tokio::test]
async fn a_live_board_is_told_of_each_change() {
    let (admin, ada) = Admin::new().await;
    let (run, player) = (admin.honest(&ada, 9).await, ada.id);
    let live = admin.app.request(Method::GET, "/v1/games/echo/boards/main/live");
    let mut stream = live.send().await.unwrap();
    let mut changed = async || while stream.chunk().await.unwrap().unwrap().starts_with(b":") {};
    changed().await;
    for path in [
        format!("runs/{run}/hide"),
        format!("runs/{run}/restore"),
        format!("players/{player}/ban"),
        format!("players/{player}/unban"),
        format!("players/{player}/rename"),
        "games/echo/boards/main/wipe".into(),
    ] {
        admin.post(&path, json!({ "name": "Zoe", "period": FIRST_DAY })).await;
        changed().await;
    }
}

#[tokio::test]
async fn no_formula_appears_in_a_spreadsheet_that_splits_lines_at_semicolons() {
    let (admin, _) = Admin::new().await;
    admin.honest(&admin.app.player("a;=1+1;b;\"=2;'c").await, 1).await;
    assert_eq!(exported(&admin, "").await[1][1], "a;'=1+1;b;'\"=2;''c");
}
