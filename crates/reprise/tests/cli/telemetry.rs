use std::io::Read;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise, vector};

fn serve(folder: &TempDir) -> Serving {
    let args = ["serve", "--listen", "127.0.0.1:0", "--game", &vector("walker.toml")];
    Serving::start(reprise(folder.path(), &args).env("RUST_LOG", "reprise=debug"))
}

fn output(folder: &TempDir, command: &str) -> String {
    let output = reprise(folder.path(), &Vec::from_iter(command.split(' '))).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

async fn status(server: &Serving, method: &str, path: &str, token: &str) -> u16 {
    let golden = include_str!("../../../reprise-telemetry/tests/golden/batch.hex");
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client.request(method.parse().unwrap(), format!("{}{path}", server.url));
    let request = request.bearer_auth(token).body(hex::decode(golden.trim()).unwrap());
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn the_operators_token_is_shown_at_the_first_start_only_and_can_be_replaced() {
    let folder = TempDir::new().unwrap();
    let mut server = serve(&folder);
    server.get("/v1/games").await;
    let printed = server.stop();
    let token = printed.split_whitespace().find(|word| word.starts_with("rp_")).unwrap();

    let mut server = serve(&folder);
    assert_eq!(
        server.call("GET /v1/telemetry/apps", token, Value::Null).await,
        json!({"apps": []})
    );
    let new = output(&folder, "token");
    assert_eq!(status(&server, "GET", "/v1/telemetry/apps", token).await, 401);
    assert_eq!(status(&server, "GET", "/v1/telemetry/apps", &new).await, 200);
    assert!(!server.stop().contains("rp_"));
}

#[tokio::test]
async fn an_app_is_added_limited_rekeyed_and_removed_beside_a_running_server() {
    let folder = TempDir::new().unwrap();
    let mut server = serve(&folder);
    let upload = async |key: &str| status(&server, "POST", "/v1/telemetry", key).await;
    let key = output(&folder, "telemetry add demo --daily-batches 0");
    assert_eq!(upload(&key).await, 429);

    output(&folder, "telemetry quota demo --daily-batches 5");
    assert_eq!(output(&folder, "telemetry list"), "demo: 1000000 rows and 5 batches a day");
    let new = output(&folder, "telemetry rekey demo");
    assert_eq!([upload(&key).await, upload(&new).await], [401, 204]);

    for (command, app, words) in
        [("add", "demo", "already"), ("add", "My App", "a-z"), ("rekey", "other", "no app")]
    {
        assert_fails_saying(&mut reprise(folder.path(), &["telemetry", command, app]), words);
    }
    let (mut stderr, mut logs) = (server.process.stderr.take().unwrap(), String::new());
    server.stop();
    stderr.read_to_string(&mut logs).unwrap();
    assert!(logs.contains("/v1/telemetry"));
    for file in std::fs::read_dir(&folder).unwrap() {
        logs += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap());
    }
    assert!(!logs.contains("127.0.0.1") && !logs.contains(&new), "an address or a key is kept");

    output(&folder, "telemetry remove demo");
    assert_eq!(output(&folder, "telemetry list"), "");
}
