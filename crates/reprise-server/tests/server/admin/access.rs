use reqwest::Method;
use serde_json::json;

use super::Admin;
use crate::util::Reply;

#[tokio::test]
async fn every_admin_route_refuses_all_but_the_operator() {
    let (admin, ada) = Admin::new().await;
    let (app, run) = (&admin.app, admin.flagged(&ada, 8).await);
    let (version, before) = (app.get("/v1/games/echo").await.field("version"), app.dump());
    let document = app.get("/openapi.json").await.json();
    let paths = document["paths"].as_object().unwrap().iter();
    let mut calls = Vec::new();
    for (path, operations) in paths.filter(|(path, _)| path.starts_with("/v1/admin")) {
        let id = if path.contains("/runs/") { &run } else { &ada.id };
        let path = path.replace("{id}", id).replace("{version}", &version);
        let path = path.replace("{game}", "echo").replace("{board}", "main");
        for (method, operation) in operations.as_object().unwrap() {
            assert_eq!(operation["security"], json!([{ "operator": [] }]), "{method} {path}");
            calls.push((method.to_uppercase().parse::<Method>().unwrap(), path.clone()));
        }
    }
    assert!(calls.len() >= 18, "{calls:?}");

    let body = json!({ "name": "Eve", "period": "2001-01-01T00:00:00Z" });
    let request = |(method, path): &(Method, String)| app.request(method.clone(), path).json(&body);
    for call in &calls {
        for stranger in [request(call), request(call).bearer_auth(&ada.token)] {
            assert_eq!(Reply::to(stranger).await.status, 401, "{call:?}");
        }
    }
    assert_eq!(app.dump(), before);
    for call in &calls {
        let status = Reply::to(request(call).bearer_auth(&admin.token)).await.status;
        let wants_a_game = status == 400 && call.1 == "/v1/admin/games";
        assert!(matches!(status, 200 | 204 | 409) || wants_a_game, "{call:?}: {status}");
    }
}

#[tokio::test]
async fn an_unknown_id_and_a_bad_query_are_refused_by_name() {
    let (admin, _) = Admin::new().await;
    for (path, status, code) in [
        ("runs/none", 404, "run_not_found"),
        ("runs/%ff/replay", 404, "run_not_found"),
        ("players/none", 404, "player_not_found"),
        ("players/none/runs", 404, "player_not_found"),
        ("log?player=none", 404, "player_not_found"),
        ("games/echo/boards/none/export", 404, "board_not_found"),
        ("games/echo/boards/main/export?period=soon", 400, "invalid_input"),
        ("queue?status=odd", 400, "invalid_input"),
        ("players?cursor=1.5", 400, "invalid_input"),
        ("log?limit=0", 400, "invalid_input"),
    ] {
        admin.get(path).await.expect_problem(status, code);
    }
    admin.rule("hide", "none").await.expect_problem(404, "run_not_found");
    admin.post("players/none/ban", json!({})).await.expect_problem(404, "player_not_found");
}
