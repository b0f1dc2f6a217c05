//! The manual's own examples of proxies, rates, origins and studios.

use std::fs;

use jsonwebtoken::{EncodingKey, Header};
use serde_json::json;
use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise};

const SERVE: [&str; 5] = ["serve", "--listen", "127.0.0.1:0", "--config", "etc/reprise.toml"];
const SECRET: &str = "thirty-two bytes of shared secret";

fn example(manual: &'static str, with: &str) -> &'static str {
    manual
        .split("```")
        .filter_map(|it| it.strip_prefix("toml"))
        .find(|it| it.contains(with))
        .unwrap()
}

fn folder_with(config: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("etc")).unwrap();
    fs::write(folder.path().join("etc/reprise.toml"), config).unwrap();
    fs::write(folder.path().join("etc/studio.key"), format!("{SECRET}\r\n")).unwrap();
    folder
}

#[tokio::test]
async fn the_examples_take_effect() {
    let players = include_str!("../../../../docs/players.md");
    let proxies = example(include_str!("../../../../docs/server.md"), "trusted_proxies");
    let config = [proxies, example(players, "[origins]"), example(players, "[[studios]]")];
    let folder = folder_with(&config.concat());
    let server = Serving::start(&mut reprise(folder.path(), &SERVE));
    let client = reqwest::Client::builder().no_proxy().build().unwrap();

    for (address, status) in [(1, 201), (1, 201), (1, 429), (2, 201)] {
        let request = client.post(format!("{}/v1/players", server.url));
        let request = request.header("x-forwarded-for", format!("192.0.2.{address}"));
        assert_eq!(request.send().await.unwrap().status(), status);
    }
    for (origin, status) in [("https://example.com", 200), ("https://example.net", 403)] {
        let request = client.get(format!("{}/v1/games/asteroids", server.url));
        assert_eq!(request.header("origin", origin).send().await.unwrap().status(), status);
    }
    let claims = json!({
        "iss": "https://id.example.com", "aud": "reprise", "sub": "1", "name": "Alice", "exp": i64::MAX,
    });
    let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
    let jwt = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
    let signed_in = server.call("POST /v1/logins/studio", "", json!({ "jwt": jwt })).await;
    assert_eq!(signed_in["name"], "Alice");
}

#[test]
fn a_mistake_in_them_stops_the_server_by_name() {
    let studio = example(include_str!("../../../../docs/players.md"), "[[studios]]");
    for (config, words) in [
        ("trusted_proxies = ['10.0.0.0/33']", "not an IP address or a CIDR network"),
        ("origins.asteroids = ['example.com']", "is not an origin"),
        ("origins.asteroids = ['https://example.com/game']", "is not an origin"),
        ("rates.request = { burst = 1, per_minute = 1 }", "unknown field `request`"),
        ("rates.logins = { burst = 0, per_minute = 1 }", "nonzero"),
        (&studio.replace("studio.key", "missing.key"), "missing.key"),
        (&studio.replace("HS256", "RS256"), "found no public key for RS256"),
    ] {
        assert_fails_saying(&mut reprise(folder_with(config).path(), &SERVE), words);
    }
}
