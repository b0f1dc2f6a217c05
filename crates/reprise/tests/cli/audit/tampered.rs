use axum::{Json, body::to_bytes, response::IntoResponse};
use reqwest::Method;
use serde_json::{Value, json};

use super::world::{DAY_MS, World};

const ANN: &str = "player_id = 1";
const DAN: &str = "player_id = 4";

fn ladders_of(board: &str) -> String {
    format!(
        "(SELECT l.id FROM ladders l JOIN boards b ON b.id = board_id WHERE b.name = '{board}')"
    )
}

/// Sets the value of one key, which sorts highest first, of a player's entries.
fn set_value(whose: &str, key: usize, value: i64) -> String {
    let (from, word) = (8 * key, value ^ i64::MAX);
    let position = format!(
        "hex(substr(position, 1, {from})) || '{word:016X}' || hex(substr(position, {}))",
        from + 9
    );
    format!("UPDATE entries SET position = unhex({position}) WHERE {whose}")
}

async fn faults_after(statements: &str, board: &str) -> Vec<String> {
    let world = World::new().await;
    world.tamper(statements);
    world.audit(board).await.faults()
}

#[tokio::test]
async fn a_value() {
    assert_eq!(faults_after(&set_value(ANN, 0, 91), "main").await, ["Ann wrong_value"]);
    let on_total = format!("{DAN} AND ladder_id IN {}", ladders_of("total"));
    assert_eq!(faults_after(&set_value(&on_total, 1, 7), "total").await, ["Dan wrong_sum"]);
}

#[tokio::test]
async fn a_tape() {
    let swap = "UPDATE runs SET tape = (SELECT tape FROM runs WHERE id = 5) WHERE id = 1";
    assert_eq!(faults_after(swap, "main").await, ["Ann result_mismatch"]);
    assert_eq!(faults_after(swap, "total").await, ["Ann result_mismatch"]);
    let spoil = "UPDATE runs SET tape = x'00' WHERE id = 3";
    assert_eq!(faults_after(spoil, "main").await, ["Bob replay_unavailable"]);
}

#[tokio::test]
async fn a_seed_or_a_forged_receipt() {
    let forgeries = "UPDATE tickets SET seed = 1 WHERE id = 1;
                     UPDATE runs SET signature = zeroblob(64) WHERE id = 3;
                     UPDATE runs SET tape = (SELECT tape FROM runs WHERE id = 4),
                                     sha256 = (SELECT sha256 FROM runs WHERE id = 4),
                                     verdict = (SELECT verdict FROM runs WHERE id = 4) WHERE id = 5";
    let named = ["Ann receipt_invalid", "Bob receipt_invalid", "Dan receipt_invalid"];
    assert_eq!(faults_after(forgeries, "main").await, named);
}

#[tokio::test]
async fn another_servers_key() {
    let (world, other) = (World::new().await, World::new().await);
    let keys = other.api.call(Method::GET, "/v1/server", "", Value::Null).await.to_string();
    let audit = world.audit_at(&world.api.url, "main", &["--json", "--server-key", &keys]).await;
    assert_eq!(audit.faults().iter().filter(|it| it.ends_with("receipt_invalid")).count(), 4);
}

#[tokio::test]
async fn a_player() {
    let world = World::new().await;
    world.api.player("Eve").await;
    world.tamper(&format!("UPDATE entries SET player_id = 5 WHERE {ANN}"));
    assert_eq!(world.audit("main").await.faults(), ["Eve wrong_player"]);

    let twice = format!("DROP INDEX entries_by_player; UPDATE entries SET {ANN} WHERE {DAN}");
    assert_eq!(faults_after(&twice, "main").await, ["Ann player_twice", "Ann wrong_player"]);
}

#[tokio::test]
async fn a_rank_count() {
    let world = World::new().await;
    world.api.play(&world.api.player("Eve").await, &[10]).await;
    world.api.play(&world.api.player("Fay").await, &[5]).await;
    world.tamper(&format!("DELETE FROM entries WHERE {ANN}"));
    let audit = world.audit_at(&world.api.in_small_pages().await, "main", &["--json"]).await;
    let faults = audit.faults();
    assert!(faults.ends_with(&["Fay wrong_rank".into(), "board wrong_total".into()]), "{faults:?}");
}

#[tokio::test]
async fn a_module() {
    let longer = "UPDATE versions SET module = unhex(hex(module) || '000100')";
    let faults = faults_after(longer, "main").await;
    assert_eq!(faults, ["Ann", "Bob", "Cat", "Dan"].map(|name| format!("{name} wrong_module")));
}

#[tokio::test]
async fn a_run_that_the_board_does_not_take() {
    let plant = format!(
        "UPDATE entries SET run = (SELECT public_id FROM tickets WHERE id = 2)
         WHERE {ANN} AND ladder_id IN {}",
        ladders_of("short")
    );
    assert_eq!(faults_after(&plant, "short").await, ["Ann not_eligible"]);

    let world = World::new().await;
    world.wait(DAY_MS);
    let today = ladders_of("today");
    world.tamper(&format!("UPDATE ladders SET period = period + {DAY_MS} WHERE id IN {today}"));
    assert_eq!(world.audit("today").await.faults()[0], "Ann wrong_period");
}

#[tokio::test]
async fn a_level() {
    let world = World::new().await;
    let (eve, fay) = (world.api.player("Eve").await, world.api.player("Fay").await);
    let path = "/v1/games/echo/ticket-books/0123456789abcdef";
    let book = world.api.call(Method::PUT, path, &eve, json!({})).await;
    world.api.submit(&book["tickets"][0], &eve, &[2]).await;
    let ticket = world.api.call(Method::POST, "/v1/games/echo/tickets", &fay, json!({})).await;
    world.wait(DAY_MS / 2);
    world.api.submit(&ticket, &fay, &[1]).await;
    world.audit("main").await.passed();

    world.tamper("UPDATE entries SET level = 1");
    assert_eq!(world.audit("main").await.faults(), ["Eve wrong_level", "Fay wrong_level"]);
}

#[tokio::test]
async fn a_challenges_seed() {
    let (world, contest) = (World::new().await, json!({ "challenge": "contest" }));
    world.api.play_on(contest.clone(), &world.api.player("Eve").await, &[7]).await;
    world.tamper("UPDATE rounds SET seed = 1");
    world.api.play_on(contest, &world.api.player("Fay").await, &[6]).await;
    world.wait(2 * DAY_MS);
    assert_eq!(world.audit("contest").await.faults(), ["Eve wrong_seed"]);
}

#[tokio::test]
async fn the_order_of_a_tie() {
    let world = World::new().await;
    let swapping = world.api.behind(async |api, path| {
        if !path.contains("limit=1000") {
            return api.forward(&path).await;
        }
        let page = api.forward(&path.replace("=1000", "=9")).await.into_body();
        let mut page: Value =
            serde_json::from_slice(&to_bytes(page, 1 << 20).await.unwrap()).unwrap();
        page["entries"].as_array_mut().unwrap().swap(1, 2);
        Json(page).into_response()
    });
    let audit = world.audit_at(&swapping.await, "main", &["--json"]).await;
    assert_eq!(audit.faults(), ["Bob out_of_order"]);
}

#[tokio::test]
async fn a_name_is_only_text_to_a_terminal() {
    let (world, name) = (World::new().await, "\x1b[2J\u{9b}\u{202e}\nPassed");
    world.tamper(&set_value(ANN, 0, 91));
    world
        .database()
        .execute("UPDATE players SET name = ?1, public_id = ?1 WHERE id = 1", [name])
        .unwrap();
    let (json, text) =
        (world.audit("main").await, world.audit_at(&world.api.url, "main", &[]).await);
    assert_eq!(json.faults(), [format!("{name} receipt_invalid")]);
    assert_eq!(text.exit, 1);
    for printed in [json.stdout, text.stdout] {
        assert!(printed.is_ascii() && !printed.contains('\x1b') && !printed.contains("\nPassed"));
    }
}

#[tokio::test]
async fn pages_that_never_end() {
    let world = World::new().await;
    let entries = world.api.without_end("/main?", |_| ()).await;
    world.audit_at(&entries, "main", &[]).await.could_not("the board's entries do not end");
    let runs = world.api.without_end("/runs?", |page| page["runs"] = json!([])).await;
    world.audit_at(&runs, "total", &["--jobs", "1"]).await.could_not("a player's runs do not end");
}
