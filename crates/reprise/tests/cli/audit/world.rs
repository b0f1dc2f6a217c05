use std::{
    fs,
    process::{Command, Output},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    time::Duration,
};

use axum::{
    Json, Router,
    http::Uri,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::Package;
use reprise_server::{Clock, Config, Server};
use reqwest::Method;
use rusqlite::Connection;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::util::reprise;

/// Its score is its last input.
pub const GAME: &str = r#"(module
  (global $score (mut i64) (i64.const 0))
  (global $moves (mut i64) (i64.const 0))
  (func (export "reprise_init") (param i64))
  (func (export "reprise_step") (param i64) (result i32)
    (global.set $score (local.get 0))
    (global.set $moves (i64.add (global.get $moves) (i64.const 1)))
    (i32.const 0))
  (func (export "reprise_stat") (param i32) (result i64)
    (select (global.get $moves) (global.get $score) (local.get 0))))"#;

pub const MANIFEST: &str = r#"
    name = "echo"
    module = "echo.wasm"
    input_bits = 8
    stats = ["score", "moves"]
    boards = [
        { name = "main", then = [{ stat = "moves", order = "asc" }] },
        { name = "last", keep = "latest" },
        { name = "total", keep = "sum", then = [{ stat = "moves" }] },
        { name = "today", period = "daily" },
        { name = "short", where = { moves = 1 } },
        { name = "contest", period = "daily", challenge = { attempts = 3 } },
    ]"#;

pub const DAY_MS: i64 = 86_400_000;

pub struct World {
    pub api: Api,
    now: Arc<AtomicI64>,
    pub folder: TempDir,
}

#[derive(Clone)]
pub struct Api {
    pub url: String,
    client: reqwest::Client,
}

pub struct Audit {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    /// Ann has the scores 90 and 10, Bob and Cat 50 each, and Dan 20. These are runs 1 to 5.
    pub async fn new() -> Self {
        let (folder, now) = (TempDir::new().unwrap(), Arc::new(AtomicI64::new(20_000 * DAY_MS)));
        let clock = now.clone();
        let mut config = Config {
            listen: "127.0.0.1:0".parse().unwrap(),
            database: folder.path().join("test.db").display().to_string(),
            rate_limits: false,
            clock: Clock::new(move || {
                jiff::Timestamp::from_millisecond(clock.fetch_add(1, SeqCst)).unwrap()
            }),
            ..Config::default()
        };
        config.retention.sweep_interval = Duration::from_millis(50);
        fs::write(folder.path().join("echo.wasm"), wat::parse_str(GAME).unwrap()).unwrap();
        fs::write(folder.path().join("game.toml"), MANIFEST).unwrap();
        let server = Server::bind(config).await.unwrap();
        server.publish(Package::load(folder.path().join("game.toml")).unwrap()).await.unwrap();
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let api = Api { url: format!("http://{}", server.address()), client };
        tokio::spawn(server.run(std::future::pending()));

        let world = Self { api, now, folder };
        world.tamper("UPDATE boards SET fan_out = 4");
        let ann = world.api.player("Ann").await;
        world.api.play(&ann, &[90]).await;
        world.api.play(&ann, &[1, 10]).await;
        for (name, score) in [("Bob", 50), ("Cat", 50), ("Dan", 20)] {
            world.api.play(&world.api.player(name).await, &[score]).await;
        }
        world
    }

    pub fn wait(&self, millis: i64) {
        self.now.fetch_add(millis, SeqCst);
    }

    pub fn database(&self) -> Connection {
        Connection::open(self.folder.path().join("test.db")).unwrap()
    }

    pub fn tamper(&self, statements: &str) {
        self.database().execute_batch(statements).unwrap();
    }

    pub fn rotation(&self) -> Command {
        reprise(self.folder.path(), &["keys", "rotate", "--database", "test.db"])
    }

    pub async fn audit(&self, board: &str) -> Audit {
        self.audit_at(&self.api.url, board, &["--json"]).await
    }

    pub async fn audit_at(&self, url: &str, board: &str, more: &[&str]) -> Audit {
        let mut command =
            reprise(self.folder.path(), &["audit", url, "--game", "echo", "--board", board]);
        command.args(more);
        let output = tokio::task::spawn_blocking(move || command.output()).await;
        let Output { status, stdout, stderr } = output.unwrap().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8(text).unwrap());
        Audit { exit: status.code().unwrap(), stdout, stderr }
    }
}

impl Api {
    pub async fn call(&self, method: Method, path: &str, token: &str, body: Value) -> Value {
        let request = self.client.request(method, format!("{}{path}", self.url));
        let reply = request.bearer_auth(token).json(&body).send().await.unwrap();
        reply.error_for_status().unwrap().json().await.unwrap_or_default()
    }

    /// A new player's token.
    pub async fn player(&self, name: &str) -> String {
        let player = self.call(Method::POST, "/v1/players", "", json!({ "name": name })).await;
        player["token"].as_str().unwrap().into()
    }

    pub async fn play(&self, token: &str, tape: &[u8]) {
        self.play_on(json!({}), token, tape).await;
    }

    pub async fn play_on(&self, draw: Value, token: &str, tape: &[u8]) {
        let ticket = self.call(Method::POST, "/v1/games/echo/tickets", token, draw).await;
        self.submit(&ticket, token, tape).await;
    }

    pub async fn submit(&self, ticket: &Value, token: &str, tape: &[u8]) {
        let (text, sha256) = (BASE64_STANDARD.encode(tape), hex::encode(Sha256::digest(tape)));
        let path = format!("/v1/tickets/{}/run", ticket["id"].as_str().unwrap());
        let run = json!({ "frames": tape.len(), "tape": text, "sha256": sha256 });
        self.call(Method::PUT, &path, token, run).await;
    }

    /// The server's answer, with pages of two, so that a small board takes several.
    pub async fn forward(&self, path: &str) -> Response {
        let url = format!("{}{}", self.url, path.replace("limit=1000", "limit=2"));
        let reply = self.client.get(url).send().await.unwrap();
        (reply.status(), reply.bytes().await.unwrap()).into_response()
    }

    /// The address of a proxy that gives each request's path and query to `answer`.
    pub async fn behind<F: Future<Output = Response> + Send>(
        &self,
        answer: impl Fn(Self, String) -> F + Clone + Send + Sync + 'static,
    ) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, api) = (format!("http://{}", listener.local_addr().unwrap()), self.clone());
        let handler = async move |uri: Uri| answer(api, uri.to_string()).await;
        tokio::spawn(axum::serve(listener, Router::new().fallback(handler)).into_future());
        url
    }

    /// The address of a proxy that always has a next page of the list whose path has `part`.
    /// `change` makes each out of the first.
    pub async fn without_end(&self, part: &'static str, change: fn(&mut Value)) -> String {
        self.behind(move |api, path| async move {
            let paged = path.split_once("&cursor=").filter(|_| path.contains(part));
            let Some((first, cursor)) = paged else { return api.forward(&path).await };
            let reply = api.client.get(format!("{}{first}", api.url)).send().await.unwrap();
            let mut page: Value = reply.json().await.unwrap();
            change(&mut page);
            page["next"] = json!(if cursor == "a" { "b" } else { "a" });
            Json(page).into_response()
        })
        .await
    }

    pub async fn in_small_pages(&self) -> String {
        self.behind(async |api, path| api.forward(&path).await).await
    }
}

impl Audit {
    fn lines(&self) -> impl Iterator<Item = Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap())
    }

    #[track_caller]
    pub fn passed(&self) -> Value {
        assert_eq!((self.exit, &*self.stderr), (0, ""), "{}", self.stdout);
        let [summary] = self.lines().collect::<Vec<_>>().try_into().unwrap();
        summary
    }

    /// Each fault, after the name of its entry's player or after `board`.
    #[track_caller]
    pub fn faults(&self) -> Vec<String> {
        assert_eq!(self.exit, 1, "{}{}", self.stdout, self.stderr);
        let named = |line: Value| -> Vec<_> {
            let name = line["entry"]["player"]["name"].as_str().unwrap_or("board");
            let faults = line["faults"].as_array().unwrap().iter();
            faults.map(|fault| format!("{name} {}", fault["code"].as_str().unwrap())).collect()
        };
        self.lines().flat_map(named).collect()
    }

    #[track_caller]
    pub fn could_not(&self, words: &str) {
        assert!(self.exit == 2 && self.stderr.contains(words), "{}: {}", self.exit, self.stderr);
    }
}
