//! A little of everything that a server keeps, and the proof that it still has it.

use std::{collections::BTreeMap, sync::Arc};

use reprise_server::{AppQuota, TelemetryApps, replace_operator_token};
use reprise_telemetry::wire::Batch;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    admin::tapping,
    carried,
    ingest::failures,
    relay::device::{ALICE, BOB, Device},
    util::{Reply, Run, Scratch, TestApp, TestPlayer, Ticket, echo},
};

const BOARDS: &str = "tick_rate = 60\nboards = [{ name = 'main' }, { name = 'sum', keep = 'sum' },
    { name = 'daily', period = 'daily', challenge = { attempts = 2 } }]";

/// What the server's users were told.
#[derive(Serialize, Deserialize)]
pub struct Story {
    player: TestPlayer,
    operator: String,
    app_key: String,
    spent: String,
    unspent: String,
    verdict: Value,
    /// By path.
    answers: BTreeMap<String, Value>,
}

impl Story {
    pub async fn on(scratch: Arc<Scratch>) -> (TestApp, Self) {
        let (app, ada) = TestApp::on(scratch, vec![echo(BOARDS)], |_| {}).await;
        app.database().execute("UPDATE boards SET fan_out = 4");
        let operator = replace_operator_token(&app.config).await.unwrap();
        let apps = TelemetryApps::open(&app.config).unwrap();
        let app_key = apps.add("demo", AppQuota::default()).await.unwrap();

        let spent = ada.ticket(&app, "echo").await;
        let verdict = ada.submit(&app, &spent, &Run::of(&[70])).await.expect(201).json();
        let unspent = ada.book(&app, "book", 0).await.remove(0).id;
        ada.play(&app, &[Run::TRAP]).await.expect(422);
        let attempt = ada.ask_for_ticket(&app, "echo", json!({ "challenge": "daily" })).await;
        ada.submit(&app, &attempt.parse(), &Run::of(&tapping(9))).await.expect(201);
        let password = json!({ "login": "ada", "new_password": "correct horse" });
        let set = ada.request(&app, Method::PUT, "/v1/players/me/password").json(&password);
        assert!(Reply::to(set).await.status < 300);
        for score in 0..20 {
            app.player(&format!("玩家 {score}")).await.play(&app, &[score / 2]).await.expect(201);
        }
        let cheat = app.player("Mallory").await;
        cheat.play(&app, &[99]).await.expect(201);
        let ban = app.request(Method::POST, &format!("/v1/admin/players/{}/ban", cheat.id));
        Reply::to(ban.bearer_auth(&operator).json(&json!({ "reason": "a bot" }))).await.expect(200);
        Device::log_in(&app, ALICE).await.deposit(BOB, b"hello").await.unwrap();
        let device = carried::device::Device::of(&app, &ada).await;
        device.visit(&app).await;
        device.play(&app, &ada, &[60]).await;
        device.verdict().await;
        drop(device);

        let answers = BTreeMap::new();
        let mut story =
            Self { player: ada, operator, app_key, spent: spent.id, unspent, verdict, answers };
        story.upload(&app).await;
        for path in story.paths() {
            let answer = story.read(&app, &path).await;
            story.answers.insert(path, answer);
        }
        (app, story)
    }

    pub async fn goes_on(&self, scratch: Arc<Scratch>) {
        let app = TestApp::reopen(scratch).await;
        self.upload(&app).await;
        for (path, answer) in &self.answers {
            assert_holds(&self.read(&app, path).await, answer, path);
        }
        let again = self.player.submit(&app, &Ticket::named(&self.spent), &Run::of(&[70])).await;
        assert_holds(&again.expect(200).json(), &self.verdict, "the verdict");
        assert_eq!(Device::log_in(&app, BOB).await.take().await, b"hello");
        let login = json!({ "login": "ada", "password": "correct horse" });
        let login = app.request(Method::POST, "/v1/logins/password").json(&login);
        assert!(Reply::to(login).await.text().contains(&self.player.id));

        self.player.submit(&app, &Ticket::named(&self.unspent), &Run::of(&[80])).await.expect(201);
        app.player("Newcomer").await.play(&app, &[75]).await.expect(201);
        assert_eq!(app.board("main").await[..3], ["1 Ada 80", "2 Newcomer 75", "3 玩家 18 9"]);
    }

    fn paths(&self) -> Vec<String> {
        let fixed = "server games/echo games/echo/boards/main games/echo/boards/sum \
                     games/echo/boards/daily admin/log admin/queue telemetry/apps/demo";
        let fixed = fixed.split(' ').map(String::from);
        fixed.chain([format!("runs/{}/replay", self.spent), "players/me".into()]).collect()
    }

    async fn read(&self, app: &TestApp, path: &str) -> Value {
        let is_operators = path.starts_with("admin") || path.starts_with("telemetry");
        let token = if is_operators { &self.operator } else { &self.player.token };
        let request = app.request(Method::GET, &format!("/v1/{path}")).bearer_auth(token);
        Reply::to(request).await.expect(200).json()
    }

    /// Always the same batch, which counts once.
    async fn upload(&self, app: &TestApp) {
        let batch = Batch { id: [1; 16], series: failures(9, 3) }.encode();
        let request = app.request(Method::POST, "/v1/telemetry").bearer_auth(&self.app_key);
        Reply::to(request.body(batch)).await.expect(204);
    }
}

/// A later release may add fields.
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (_, Value::Object(then)) => {
            then.iter().for_each(|(key, it)| assert_holds(&now[key], it, &format!("{path}.{key}")));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, path));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}
