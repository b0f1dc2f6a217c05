use serde_json::{Value, json};

use super::{Admin, tapping};
use crate::util::Run;

#[tokio::test]
async fn after_a_ban_the_ranks_close_up_and_an_unban_brings_all_back() {
    let (admin, ada) = Admin::with_boards("{ name = 'main', hold_flagged_top = 1 }").await;
    let (app, eve) = (&admin.app, admin.app.player("Eve").await);
    admin.honest(&ada, 90).await;
    admin.honest(&app.player("Bob").await, 10).await;
    let first = admin.honest(&eve, 20).await;
    let (ranked, held) = (admin.flagged(&eve, 50).await, admin.flagged(&eve, 100).await);
    let adas = admin.flagged(&ada, 2).await;

    let banned = admin.sanction("ban", &eve).await;
    assert_eq!(banned["banned_at"], "2001-09-09T01:46:40Z");
    assert_eq!([&banned["runs"], &banned["flagged_runs"]], [3, 2]);
    assert_eq!(app.board("main").await, ["1 Ada 90", "2 Bob 10"]);
    assert_eq!(admin.queue("").await, [&*adas]);
    eve.ask_for_ticket(app, "echo", json!({})).await.expect_problem(403, "banned");
    let runs = admin.listed(&format!("players/{}/runs", eve.id), "runs", "/id").await;
    assert_eq!(runs, [&*held, &ranked, &first]);

    assert_eq!(admin.sanction("unban", &eve).await["banned_at"], Value::Null);
    assert_eq!(app.board("main").await, ["1 Ada 90", "2 Eve 50", "3 Bob 10"]);
    assert_eq!(admin.queue("").await, [adas, held, ranked], "nobody has reviewed them");
}

#[tokio::test]
async fn a_run_that_arrives_during_a_ban_joins_the_queue_only_at_the_unban() {
    let (admin, eve) = Admin::new().await;
    let reviewed = admin.flagged(&eve, 1).await;
    admin.rule("review", &reviewed).await.expect(200);
    let ticket = eve.ticket(&admin.app, "echo").await;
    admin.sanction("ban", &eve).await;
    eve.submit(&admin.app, &ticket, &Run::of(&tapping(50))).await.expect(201);
    let queue = admin.get("queue").await.json();
    assert_eq!([&queue["runs"], &queue["total"]], [&json!([]), &json!(0)]);

    admin.sanction("unban", &eve).await;
    assert_eq!(admin.queue("").await, [ticket.id]);
}

#[tokio::test]
async fn a_name_from_the_operator_is_checked_like_a_players_own() {
    let (admin, ada) = Admin::new().await;
    admin.app.player("Alice").await;
    admin.honest(&ada, 1).await;
    let path = format!("players/{}/rename", ada.id);
    for refused in ["", "AIice", "a\u{202e}b"] {
        admin.post(&path, json!({ "name": refused })).await.expect_problem(400, "invalid_input");
    }
    admin.post(&path, json!({ "name": " Zoe\u{308} " })).await.expect(200);
    assert_eq!(admin.app.board("main").await, ["1 Zoë 1"]);
}

#[tokio::test]
async fn players_are_found_by_id_by_look_and_by_part_of_a_name_in_any_case() {
    let (admin, ada) = Admin::new().await;
    for name in ["Alice", "Malice", "Alice", "ИВАН", "Alice", "alice 2", "100%", "Palice"] {
        admin.app.player(name).await;
    }
    let found = async |text: &str| {
        admin.listed(&format!("players?search={text}"), "players", "/name").await
    };
    assert_eq!(found("Alice").await, ["Alice", "Alice", "Alice", "Palice", "alice 2", "Malice"]);
    assert_eq!(found("AIice").await, ["Alice"; 3]);
    assert_eq!(found("ива").await, ["ИВАН"]);
    assert_eq!(found("%25").await, ["100%"]);
    assert_eq!(found(&ada.id).await, ["Ada"]);
    assert_eq!(found("").await.len(), 9);
}

#[tokio::test]
async fn a_page_of_a_search_reads_only_so_many_players_but_finds_any_whole_name() {
    let (admin, _) = Admin::new().await;
    let crowd = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
                 INSERT INTO players (public_id, name, created_at) SELECT i, 'x', 0 FROM n";
    admin.app.database().execute(crowd);
    assert_eq!(admin.get("players?search=Ada").await.json()["players"][0]["name"], "Ada");
    let first = admin.get("players?search=da").await;
    assert_eq!(first.json()["players"], json!([]));
    let second = admin.get(&format!("players?search=da&cursor={}", first.field("next"))).await;
    assert_eq!(second.json()["players"][0]["name"], "Ada");
}
