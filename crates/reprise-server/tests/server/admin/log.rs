use reprise_server::{AppQuota, Registry, TelemetryApps};
use reqwest::Method;
use serde_json::{Value, json};

use super::Admin;
use crate::util::{Fault, Reply, echo};

/// Oldest first.
async fn actions(admin: &Admin, filter: &str) -> String {
    let mut actions = admin.listed(&format!("log?{filter}"), "entries", "/action/type").await;
    actions.reverse();
    actions.join(" ")
}

#[tokio::test]
async fn each_change_is_logged_once_however_often_it_is_asked_for() {
    let (admin, ada) = Admin::with_boards("{ name = 'main', hold_flagged_top = 1 }").await;
    let bob = admin.app.player("Bob").await;
    admin.honest(&bob, 50).await;
    let (low, held) = (admin.flagged(&ada, 40).await, admin.flagged(&ada, 60).await);
    let of_runs = [("review", &low), ("approve", &held), ("hide", &low), ("restore", &low)];
    let of_runs = of_runs.map(|(ruling, run)| format!("runs/{run}/{ruling}"));
    let of_bob = ["ban", "unban", "rename"].map(|it| format!("players/{}/{it}", bob.id));
    for path in of_runs.iter().chain(&of_bob).flat_map(|path| [path, path]) {
        admin.post(path, json!({ "name": "Rob", "reason": " <b>rude</b> " })).await.expect(200);
    }

    let all = "publish new_token review approve hide restore ban unban rename";
    assert_eq!(actions(&admin, "").await, all);
    assert_eq!(actions(&admin, &format!("player={}", bob.id)).await, "ban unban rename");
    let log = admin.get("log").await.json();
    let renamed = json!({
        "at": "2001-09-09T01:46:40Z", "source": "api", "action": { "type": "rename" },
        "reason": "<b>rude</b>", "player": { "id": bob.id, "name": "Rob" }, "run": null,
        "renaming": { "from": "Bob", "to": "Rob" },
    });
    assert_eq!([&log["entries"][0], &log["entries"][3]["run"]], [&renamed, &json!(low)]);
}

#[tokio::test]
async fn what_cannot_be_logged_does_not_happen() {
    let (admin, ada) = Admin::new().await;
    let (run, player) = (admin.flagged(&ada, 8).await, &ada.id);
    for reason in ["x".repeat(501), "two\nlines".into()] {
        let reply = admin.post(&format!("players/{player}/ban"), json!({ "reason": reason })).await;
        reply.expect_problem(400, "invalid_input");
    }
    admin.app.database().fail_inserts("operator_log", Fault::Statement);
    let before = admin.app.dump();
    for path in [
        format!("runs/{run}/hide"),
        format!("runs/{run}/review"),
        format!("players/{player}/ban"),
        format!("players/{player}/rename"),
        "games/echo/boards/main/wipe".into(),
    ] {
        let body = json!({ "name": "Zoe", "period": "2001-01-01T00:00:00Z" });
        admin.post(&path, body).await.expect_problem(503, "unavailable");
    }
    assert_eq!(admin.app.dump(), before);
}

#[tokio::test]
async fn versions_are_retired_by_call_or_by_command_and_commands_are_logged_too() {
    let (Admin { mut app, token }, ada) = Admin::new().await;
    let first = app.get("/v1/games/echo").await.field("version");
    let [second, newest] = ["tick_rate = 2", "tick_rate = 3"].map(|it| echo(it).version());
    for manifest in ["tick_rate = 2", "tick_rate = 3", "tick_rate = 3"] {
        app = app.restart(vec![echo(manifest)]).await;
    }
    let admin = Admin { app, token };
    let retire = async |version: &str| {
        admin.post(&format!("games/echo/versions/{version}/retire"), json!({})).await
    };
    retire(&newest).await.expect_problem(409, "version_is_newest");
    retire("none").await.expect_problem(404, "version_not_found");
    retire(&first).await.expect(204);
    retire(&first).await.expect(204);
    ada.ask_for_ticket(&admin.app, "echo", json!({ "version": first })).await.expect(410);
    let versions = admin.get("games").await.json()["games"][0]["versions"].take();
    let state =
        |at: usize| (versions[at]["newest"] == true, versions[at]["retired_at"].is_string());
    assert_eq!([0, 1, 2].map(state), [(true, false), (false, false), (false, true)]);

    let registry = Registry::open(&admin.app.config).unwrap();
    registry.retire("echo".into(), second, "too easy".parse().unwrap()).await.unwrap();
    let entry = admin.get("log").await.json()["entries"][0].take();
    assert_eq!([&entry["source"], &entry["reason"]], ["command_line", "too easy"]);
    let apps = TelemetryApps::open(&admin.app.config).unwrap();
    apps.add("demo", AppQuota::default()).await.unwrap();
    apps.add("demo", AppQuota::default()).await.unwrap_err();
    apps.replace_key("demo".into()).await.unwrap();
    apps.set_quota("demo".into(), Some(1), None).await.unwrap();
    apps.remove("demo".into()).await.unwrap();
    let all = "publish new_token publish publish retire retire \
               add_app new_app_key set_app_quota remove_app";
    assert_eq!(actions(&admin, "").await, all);
}

#[tokio::test]
async fn a_player_can_export_what_was_done_to_them_and_the_log_forgets_one_who_leaves() {
    let (admin, ada) = Admin::new().await;
    let (app, run) = (&admin.app, admin.honest(&ada, 1).await);
    admin.post(&format!("runs/{run}/hide"), json!({ "reason": "a tip" })).await.expect(200);
    admin.post(&format!("players/{}/rename", ada.id), json!({ "name": "Zoe" })).await.expect(200);

    let export = Reply::to(ada.request(app, Method::GET, "/v1/players/me/export")).await;
    let done = export.json()["operator_actions"].take();
    assert_eq!([&done[0]["run"], &done[1]["renaming"]["from"]], [&*run, "Ada"]);
    assert!(!export.text().contains("a tip"));

    Reply::to(ada.request(app, Method::DELETE, "/v1/players/me")).await.expect(204);
    assert_eq!(actions(&admin, "").await, "publish new_token hide rename");
    assert_eq!(admin.get("log").await.json()["entries"][0]["player"], Value::Null);
    let left = app.dump().concat();
    assert!([&*ada.id, &run, "Ada", "Zoe"].iter().all(|trace| !left.contains(trace)));
}
