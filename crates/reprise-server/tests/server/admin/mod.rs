mod access;
mod boards;
mod counts;
mod log;
mod players;
mod publishing;
mod runs;

use std::time::Duration;

use reprise_server::replace_operator_token;
use reqwest::Method;
use serde_json::{Value, json};

use crate::util::{Reply, TestApp, TestPlayer, echo};

/// A server, as its operator sees it.
struct Admin {
    app: TestApp,
    token: String,
}

impl Admin {
    async fn with_boards(boards: &str) -> (Self, TestPlayer) {
        let game = echo(&format!("tick_rate = 60\nboards = [{boards}]"));
        let (app, ada) =
            TestApp::with(vec![game], |config| config.boards.least_wait = Duration::ZERO).await;
        (Self { token: replace_operator_token(&app.config).await.unwrap(), app }, ada)
    }

    async fn new() -> (Self, TestPlayer) {
        Self::with_boards("{ name = 'main' }").await
    }

    async fn get(&self, path: &str) -> Reply {
        let request = self.app.request(Method::GET, &format!("/v1/admin/{path}"));
        Reply::to(request.bearer_auth(&self.token)).await
    }

    async fn post(&self, path: &str, body: Value) -> Reply {
        let request = self.app.request(Method::POST, &format!("/v1/admin/{path}"));
        Reply::to(request.bearer_auth(&self.token).json(&body)).await
    }

    async fn rule(&self, ruling: &str, run: &str) -> Reply {
        self.post(&format!("runs/{run}/{ruling}"), json!({})).await
    }

    async fn sanction(&self, sanction: &str, player: &TestPlayer) -> Value {
        self.post(&format!("players/{}/{sanction}", player.id), json!({})).await.expect(200).json()
    }

    /// One field of every item of a list, read in pages of two.
    async fn listed(&self, path: &str, list: &str, field: &str) -> Vec<String> {
        let separator = if path.contains('?') { '&' } else { '?' };
        let (mut found, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(at) = cursor {
            let page = self.get(&format!("{path}{separator}limit=2&cursor={at}")).await;
            let page = page.expect(200).json();
            let items = page[list].as_array().unwrap();
            assert!(items.len() <= 2);
            found
                .extend(items.iter().map(|it| it.pointer(field).unwrap().as_str().unwrap().into()));
            cursor = page["next"].as_str().map(Into::into);
        }
        found
    }

    async fn queue(&self, filter: &str) -> Vec<String> {
        self.listed(&format!("queue?{filter}"), "runs", "/id").await
    }

    /// The id of a new run that no signal minds.
    async fn honest(&self, player: &TestPlayer, score: i64) -> String {
        player.play(&self.app, &[score]).await.expect(201).field("id")
    }

    /// The id of a new run that a signal flags.
    async fn flagged(&self, player: &TestPlayer, score: i64) -> String {
        player.play(&self.app, &tapping(score)).await.expect(201).field("id")
    }
}

/// Inputs in which bit 0 is tapped twenty times a second.
pub fn tapping(score: i64) -> Vec<i64> {
    (0..90).map(|at| i64::from(at % 3 == 0)).chain([score]).collect()
}
