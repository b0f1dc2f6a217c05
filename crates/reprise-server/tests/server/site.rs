use reqwest::Method;
use serde_json::Value;

use crate::util::{Reply, TestApp};

#[tokio::test]
async fn the_site_runs_under_a_strict_policy_and_the_stage_in_a_sandbox() {
    let (app, _) = TestApp::with_player().await;
    for (path, sandboxed) in [("/", false), ("/stage.html", true), ("/stage.html/", true)] {
        let page = app.get(path).await;
        let policy = page.header("content-security-policy");
        assert!(
            policy.contains("default-src 'none'") && !policy.contains("'unsafe-eval"),
            "{policy}"
        );
        assert_eq!(policy.contains("'unsafe-inline'"), sandboxed, "{path}");
        assert_eq!(policy.contains("sandbox allow-scripts;"), sandboxed, "{path}");
        assert_eq!(page.header("content-type"), "text/html");
    }
}

#[tokio::test]
async fn every_error_is_a_problem() {
    let (app, _) = TestApp::with_player().await;
    app.get("/healthz").await.expect(200);
    app.get("/v1/nothing").await.expect_problem(404, "not_found");
    Reply::to(app.request(Method::DELETE, "/v1/games"))
        .await
        .expect_problem(405, "method_not_allowed");
}

#[tokio::test]
async fn a_page_of_any_origin_can_use_the_api() {
    let (app, _) = TestApp::with_player().await;
    let path = "/v1/tickets/any/run";
    let preflight = Reply::to(app.request(Method::OPTIONS, path)).await.expect(204);
    assert!(preflight.header("access-control-allow-methods").contains("PUT"));
    assert_eq!(preflight.header("access-control-allow-headers"), "authorization, content-type");

    let refused = Reply::to(app.request(Method::PUT, path)).await.expect(401);
    assert_eq!(refused.header("access-control-expose-headers"), "retry-after, date");
    for reply in [preflight, refused, app.get("/site.js").await] {
        assert_eq!(reply.header("access-control-allow-origin"), "*");
    }
}

/// The SDK's types are generated from the snapshot.
#[tokio::test]
async fn the_openapi_snapshot_is_what_the_handlers_say() {
    let (app, _) = TestApp::with_player().await;
    let served = app.get("/openapi.json").await.json();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, format!("{served:#}\n")).unwrap();
    }
    let snapshot: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(
        served == snapshot,
        "run this test with UPDATE_SNAPSHOTS=1, then `cargo xtask generate`"
    );
}
