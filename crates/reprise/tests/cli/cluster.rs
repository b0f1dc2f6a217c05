use std::{thread, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use scratch_postgres::Postgres;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::util::{Serving, reprise, vector};

/// Signs up on one node, draws on the next and submits on the one after. Returns the verdict.
async fn play(nodes: &[Serving], serial: u8) -> Value {
    let node = |step: usize| &nodes[(usize::from(serial) + step) % nodes.len()];
    let player = node(0).call("POST /v1/players", "", json!({})).await;
    let token = player["token"].as_str().unwrap();
    let ticket = node(1).call("POST /v1/games/walker/tickets", token, json!({})).await;
    let (tape, sha256) = (BASE64_STANDARD.encode([serial]), hex::encode(Sha256::digest([serial])));
    let path = format!("PUT /v1/tickets/{}/run", ticket["id"].as_str().unwrap());
    node(2).call(&path, token, json!({ "frames": 2, "tape": tape, "sha256": sha256 })).await
}

async fn status(node: &Serving, path: &str) -> u16 {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    client.get(format!("{}{path}", node.url)).send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn three_nodes_start_together_and_agree_after_a_kill_and_a_crash_of_the_database() {
    let (folder, mut postgres) = (TempDir::new().unwrap(), Postgres::start("").unwrap());
    let (url, game) = (postgres.url("postgres"), vector("walker.toml"));
    let serve = ["serve", "--listen", "127.0.0.1:0", "--database", &url, "--game", &game];
    let start = || Serving::start(reprise(folder.path(), &serve).env("RUST_LOG", "off"));
    let mut nodes = thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(start)).map(|starting| starting.join().unwrap())
    });
    let mut verdicts = Vec::new();
    for serial in 0..6 {
        verdicts.push(play(&nodes, serial).await);
    }

    nodes[0].stop();
    verdicts.push(play(&nodes[1..], 6).await);
    nodes[0] = start();

    postgres.crash().unwrap();
    for node in &nodes {
        assert_eq!(status(node, "/livez").await, 200);
        assert_eq!(status(node, "/healthz").await, 503);
        assert_eq!(status(node, "/v1/games/walker/boards/main").await, 503);
    }
    postgres.resume().unwrap();
    for node in &nodes {
        let ready = async { while status(node, "/healthz").await != 200 {} };
        tokio::time::timeout(Duration::from_secs(60), ready).await.unwrap();
    }
    for serial in 7..10 {
        verdicts.push(play(&nodes, serial).await);
    }

    let score = |verdict: &Value| verdict["stats"]["score"].as_i64().unwrap();
    verdicts.sort_by_key(|verdict| -score(verdict));
    let rank = |of| 1 + verdicts.iter().filter(|other| score(other) > score(of)).count();
    let due: Vec<_> = verdicts.iter().map(|it| json!([rank(it), score(it), it["id"]])).collect();
    for node in &nodes {
        let board = node.get("/v1/games/walker/boards/main").await;
        let entries = board["entries"].as_array().unwrap().iter();
        let listed: Vec<_> =
            entries.map(|it| json!([it["rank"], it["value"], it["run"]])).collect();
        assert_eq!(listed, due);
    }
}
