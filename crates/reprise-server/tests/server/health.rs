use std::time::Duration;

use reprise_replay::Package;
use reprise_server::{AppQuota, Config, TelemetryApps, replace_operator_token};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::util::{Reply, Run, TestApp, echo, until};

const BOARDS: &str = "boards = [
    { name = 'main', period = 'daily', challenge = { attempts = 2 } },
    { name = 'sum', keep = 'sum' },
]";
/// It answers by the server's settings, and this one names no studio.
const NEEDS_A_STUDIO: &str = "/v1/logins/studio";

/// A route of the OpenAPI document, with names that exist and the token that it takes.
struct Call {
    method: Method,
    path: String,
    token: String,
}

impl Call {
    fn request(&self, app: &TestApp) -> RequestBuilder {
        let request = app.request(self.method.clone(), &self.path).bearer_auth(&self.token);
        match self.path.rsplit('/').next().unwrap() {
            _ if self.method == Method::GET => request,
            "password" => request.json(&json!({ "login": "ada", "password": "long enough" })),
            "recovery-code" => request.json(&json!({ "recovery_code": "0".repeat(25) })),
            "stamps" => request.json(&json!({ "frames": 1, "sha256": "0".repeat(64) })),
            _ => request.json(&json!({})),
        }
    }
}

/// A server with a run on a challenge and one on a sum, and every call that it takes.
async fn every_call() -> (TestApp, Vec<Call>) {
    let game = Package { view: Some(b"export {};".into()), ..echo(BOARDS) };
    let (app, ada) = TestApp::with(vec![game], |_| {}).await;
    let ticket = ada.ask_for_ticket(&app, "echo", json!({ "challenge": "main" })).await.parse();
    ada.submit(&app, &ticket, &Run::of(&[5])).await.expect(201);
    ada.play(&app, &[7]).await.expect(201);
    let operator = replace_operator_token(&app.config).await.unwrap();
    let apps = TelemetryApps::open(&app.config).unwrap();
    let key = apps.add("main", AppQuota::default()).await.unwrap();

    let (document, mut calls) = (app.get("/openapi.json").await.json(), Vec::new());
    for (path, operations) in document["paths"].as_object().unwrap() {
        let name = |part| match part {
            "{game}" => "echo",
            "{board}" if path.ends_with("/runs") => "sum",
            "{version}" => &ticket.version,
            "{id}" if !path.contains("/players/") => &ticket.id,
            "{id}" | "{player}" => &ada.id,
            _ if part.starts_with('{') => "main",
            _ => part,
        };
        let mut path = path.split('/').map(name).collect::<Vec<_>>().join("/");
        if path.ends_with("/main/players") {
            path += &format!("?ids={}", ada.id);
        }
        for (method, operation) in operations.as_object().unwrap() {
            let schemes = operation["security"].as_array().into_iter().flatten();
            let takes = |holder| schemes.clone().any(|it: &Value| it.get(holder).is_some());
            let holders = [("operator", &operator), ("app", &key)];
            let token = holders.into_iter().find(|it| takes(it.0)).map_or(&ada.token, |it| it.1);
            let method = method.to_uppercase().parse().unwrap();
            calls.push(Call { method, path: path.clone(), token: token.clone() });
        }
    }
    assert!(calls.len() > 60);
    (app, calls)
}

fn tables(app: &TestApp) -> Vec<String> {
    app.database().tables().into_iter().filter(|name| !name.starts_with("sqlite_")).collect()
}

/// Every query of the table fails until it is [`mend`]ed.
fn spoil(app: &TestApp, table: &str) {
    app.database().execute(&format!("ALTER TABLE {table} RENAME TO {table}_away"));
}

fn mend(app: &TestApp, table: &str) {
    app.database().execute(&format!("ALTER TABLE {table}_away RENAME TO {table}"));
}

fn is_unavailable(reply: &Reply) -> bool {
    reply.status == 503
        && reply.header("retry-after") == "1"
        && reply.field("code") == "unavailable"
}

#[tokio::test]
async fn without_its_database_a_server_is_alive_and_answers_503_until_it_is_back() {
    let (app, calls) = every_call().await;
    let tables = tables(&app);
    tables.iter().for_each(|table| spoil(&app, table));
    for call in calls.iter().filter(|call| call.path != NEEDS_A_STUDIO) {
        let reply = Reply::to(call.request(&app)).await;
        let needs_none = call.path == "/livez";
        let is_right = if needs_none { reply.status == 200 } else { is_unavailable(&reply) };
        assert!(is_right, "{} {}: {} {}", call.method, call.path, reply.status, reply.text());
    }

    tables.iter().for_each(|table| mend(&app, table));
    until(async || app.get("/healthz").await.status == 200).await;
    app.player("Bob").await.play(&app, &[1]).await.expect(201);
}

#[tokio::test]
async fn whichever_table_fails_a_read_gives_its_true_answer_or_503() {
    let (app, mut calls) = every_call().await;
    calls.retain(|call| call.method == Method::GET && !call.path.ends_with("/live"));
    let mut truths = Vec::new();
    for call in &calls {
        truths.push(Reply::to(call.request(&app)).await.expect(200).text());
    }

    let mut refusals = 0;
    for table in tables(&app) {
        spoil(&app, &table);
        for (call, truth) in calls.iter().zip(&truths) {
            let reply = Reply::to(call.request(&app)).await;
            let is_refused = is_unavailable(&reply);
            let answer = reply.text();
            assert!(is_refused || answer == *truth, "{} without {table}: {answer}", call.path);
            refusals += usize::from(is_refused);
        }
        mend(&app, &table);
    }
    assert!(refusals > 2 * calls.len());
}

#[tokio::test]
async fn during_its_notice_a_stopping_server_is_not_ready_and_still_serves() {
    let notice = |config: &mut Config| config.stop_notice = Duration::from_hours(1);
    let (mut app, ada) = TestApp::with(vec![echo("")], notice).await;
    app.get("/healthz").await.expect(200);
    app.begin_shutdown();
    until(async || is_unavailable(&app.get("/healthz").await)).await;
    app.get("/livez").await.expect(200);
    ada.play(&app, &[5]).await.expect(201);
}
