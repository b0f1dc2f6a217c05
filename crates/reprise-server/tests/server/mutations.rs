//! The server's parsers, on seeded mutations of what they should take.

use reqwest::{Method, RequestBuilder, header::HeaderValue};
use serde_json::json;

use crate::util::{Reply, Run, TestApp, echo};

/// Whatever it is sent, the fault is never the server's.
async fn status_of(request: RequestBuilder) -> u16 {
    let reply = Reply::to(request).await;
    assert!(reply.status < 500, "{}", reply.text());
    reply.status
}

fn escaped(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("%{byte:02x}")).collect()
}

#[tokio::test]
async fn cursors_periods_and_ids() {
    let (app, ada) = TestApp::with(
        vec![echo("boards = [{ name = 'main', stat = 'score', keep = 'sum' }]")],
        |_| {},
    )
    .await;
    for player in [&ada, &ada, &app.player("Bo").await] {
        player.play(&app, &[1]).await.expect(201);
    }
    let board = "/v1/games/echo/boards/main";
    let mut valid = vec![
        (format!("{board}?period="), "2026-03-08T05:00:00Z".to_owned()),
        (format!("{board}/players?ids="), format!("{0},{0}", ada.id)),
        (format!("{board}/players/"), ada.id.clone()),
    ];
    for list in [board.to_owned(), format!("{board}/players/{}/runs", ada.id)] {
        let next = app.get(&format!("{list}?limit=1")).await.field("next");
        valid.push((format!("{list}?limit=1&cursor="), next.clone()));
        valid.push((format!("{board}/periods?cursor="), next));
    }
    for (start, value) in valid {
        for mutant in mutants::of(&value, 60) {
            status_of(app.request(Method::GET, &format!("{start}{}", escaped(&mutant)))).await;
        }
    }
}

#[tokio::test]
async fn a_name_that_is_taken_is_taken_again_as_it_was_stored() {
    let ((app, ada), mut taken) = (TestApp::with_player().await, 0);
    let rename = |name: &str| {
        Reply::to(ada.request(&app, Method::PATCH, "/v1/players/me").json(&json!({ "name": name })))
    };
    for typed in mutants::of_text("Zoë 分 👩‍🚀 7", 150) {
        let reply = rename(&typed).await;
        if reply.status == 200 {
            let stored = reply.field("name");
            assert_eq!(rename(&stored).await.expect(200).field("name"), stored);
            taken += 1;
        } else {
            reply.expect_problem(400, "invalid_input");
        }
    }
    assert!(taken > 0);
}

#[tokio::test]
async fn a_runs_body() {
    let (app, ada) = TestApp::with_player().await;
    let timeline = json!({ "stamps": ["AQ"], "pauses": [{ "after": 1, "millis": 2 }] });
    let valid = Run::of(&[5]).claiming(5).with("timeline", timeline);
    let (mut ticket, mut accepted) = (ada.ticket(&app, "echo").await, 0);
    for body in mutants::of(valid.0.to_string(), 300) {
        let status = status_of(ada.put(&app, &ticket).body(body)).await;
        accepted += u32::from(status == 201);
        if status != 400 {
            ticket = ada.ticket(&app, "echo").await;
        }
    }
    assert!(accepted > 0);
}

#[tokio::test]
async fn forwarded_addresses_origins_and_tokens() {
    let (app, ada) = TestApp::with(vec![echo("")], |config| {
        config.trusted_proxies = vec!["127.0.0.0/8".parse().unwrap()];
        config.origins.insert("echo".into(), vec!["https://*.example.com".parse().unwrap()]);
    })
    .await;
    for (header, valid) in [
        ("x-forwarded-for", "192.0.2.1:80, [2001:db8::1], 127.0.0.2"),
        ("origin", "https://play.example.com"),
        ("authorization", &format!("Bearer {}", ada.token)),
    ] {
        for value in mutants::of(valid, 150).flat_map(|bytes| HeaderValue::from_bytes(&bytes)) {
            let draw = app.request(Method::POST, "/v1/games/echo/tickets").header(header, &value);
            if status_of(draw).await == 201 {
                assert!(value.to_str().unwrap().contains(&ada.token), "{value:?}");
            }
        }
    }
}
