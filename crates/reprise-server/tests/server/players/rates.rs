use reprise_server::{Config, Rate};
use reqwest::Method;
use serde_json::json;

use super::{PASSWORD, login, me, set_password};
use crate::util::{Reply, TestApp, echo};

fn few(burst: u16) -> Rate {
    Rate { burst: burst.try_into().unwrap(), per_minute: 1.try_into().unwrap() }
}

fn behind_proxies(config: &mut Config) {
    config.rate_limits = true;
    config.trusted_proxies = ["127.0.0.1/32", "10.0.0.0/8"].map(|net| net.parse().unwrap()).into();
}

async fn sign_up_from(app: &TestApp, lines: &[&str]) -> u16 {
    let add = |request: reqwest::RequestBuilder, &line: &&str| {
        request.header("x-forwarded-for", line.as_bytes())
    };
    Reply::to(lines.iter().fold(app.request(Method::POST, "/v1/players"), add)).await.status
}

async fn guess_from(app: &TestApp, address: &str, name: &str, password: &str) -> Reply {
    let request = login(app, "password", json!({ "login": name, "password": password }));
    Reply::to(request.header("x-forwarded-for", address)).await
}

#[tokio::test]
async fn a_flood_is_told_when_to_come_back_and_others_are_not_held_up() {
    let (app, flooder) = TestApp::with(vec![echo("")], |config| config.rate_limits = true).await;
    let other = app.player("Bo").await;
    let me = || flooder.request(&app, Method::GET, "/v1/players/me");
    let sign_up = || app.request(Method::POST, "/v1/players");
    for request in [&me as &dyn Fn() -> _, &sign_up] {
        let mut replies = Vec::new();
        while replies.last().is_none_or(|reply: &Reply| reply.status < 300) && replies.len() < 900 {
            replies.push(Reply::to(request()).await);
        }
        assert!(replies.len() > 90, "a burst is allowed");
        let refused = replies.pop().unwrap().expect_problem(429, "rate_limited");
        assert_eq!(refused.header("retry-after"), "1");
    }
    other.play(&app, &[1]).await.expect(201);
}

#[tokio::test]
async fn a_forwarded_address_counts_only_from_a_proxy() {
    let (app, _) = TestApp::with(vec![], |config| {
        config.rate_limits = true;
        config.trusted_proxies = vec!["10.0.0.0/8".parse().unwrap()];
        config.rates.new_players = few(1);
    })
    .await;
    assert_eq!(sign_up_from(&app, &["192.0.2.1"]).await, 429);
}

#[tokio::test]
async fn the_client_is_the_rightmost_hop_that_is_no_proxy() {
    let (app, _) = TestApp::with(vec![], |config| {
        behind_proxies(config);
        config.rates.new_players = few(1);
    })
    .await;
    for (lines, status) in [
        (&["192.0.2.1"][..], 201),
        (&["192.0.2.1"], 429),
        (&["198.51.100.1, 192.0.2.1"], 429),
        (&["198.51.100.2", "192.0.2.1:4711 , 10.1.1.1", "10.2.2.2"], 429),
        (&["n\u{e9}, ::ffff:192.0.2.1"], 429),
        (&["192.0.2.1, 192.0.2.2"], 201),
        (&["2001:db8:0:1::1"], 201),
        (&["[2001:db8:0:1::2]:443"], 429),
        (&["[2001:db8:0:2::1]"], 201),
        // What cannot be read is charged to the proxy that passed it on, which has made a player.
        (&["198.51.100.3, unknown"], 429),
    ] {
        assert_eq!(sign_up_from(&app, lines).await, status, "{lines:?}");
    }
}

#[tokio::test]
async fn a_stranger_runs_out_of_guesses_and_the_owner_does_not() {
    let (app, ada) = TestApp::with(vec![], |config| {
        behind_proxies(config);
        (config.rates.guesses, config.rates.logins) = (few(2), few(6));
    })
    .await;
    set_password(&app, &ada, "ada").await.expect(200);
    for name in ["ada", "nobody"] {
        for spelling in [name, &name.to_uppercase()] {
            guess_from(&app, "192.0.2.1", spelling, "a wrong guess").await.expect(403);
        }
        let refused = guess_from(&app, "192.0.2.1", name, PASSWORD).await;
        assert!(refused.expect_problem(429, "rate_limited").field("detail").contains("account"));
    }
    let spraying = guess_from(&app, "192.0.2.1", "bob", PASSWORD).await.expect(429);
    assert!(spraying.field("detail").contains("address"));
    guess_from(&app, "192.0.2.2", "ada", PASSWORD).await.expect(201);
}

#[tokio::test]
async fn a_stolen_token_runs_out_of_guesses_even_with_the_limits_off() {
    let (app, ada) = TestApp::with(vec![], |config| config.rates.guesses = few(1)).await;
    set_password(&app, &ada, "ada").await.expect(200);
    let stolen = guess_from(&app, "", "ada", PASSWORD).await.expect(201).parse();
    me(&app, &stolen, "DELETE", json!({ "password": "a wrong guess" })).await.expect(403);
    me(&app, &stolen, "DELETE", json!({ "password": PASSWORD })).await.expect(429);
    me(&app, &ada, "DELETE", json!({ "password": PASSWORD })).await.expect(204);
}
