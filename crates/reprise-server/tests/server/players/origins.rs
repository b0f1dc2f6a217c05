use reqwest::{Method, RequestBuilder};

use crate::util::{Reply, Run, TestApp, TestPlayer, echo, walker};

async fn app() -> (TestApp, TestPlayer) {
    let allowed = ["HTTPS://Example.com:443/", "https://*.example.org", "http://localhost:5173"];
    TestApp::with(vec![echo(""), walker("walker")], |config| {
        config.origins.insert("echo".into(), allowed.map(|it| it.parse().unwrap()).into());
    })
    .await
}

async fn from(origin: &str, request: RequestBuilder) -> Reply {
    Reply::to(request.header("origin", origin)).await
}

#[tokio::test]
async fn a_page_that_is_not_listed_can_neither_read_nor_change_a_game() {
    let (app, ada) = app().await;
    let run = ada.play(&app, &[1]).await.expect(201).field("id");
    let (ticket, before) = (ada.ticket(&app, "echo").await, app.dump());
    let escaped = format!("%{:02x}{}", run.as_bytes()[0], &run[1..]);
    let reads = [
        "/v1/games/echo".into(),
        "/v1/games/%65cho/boards/main".into(),
        format!("/v1/games/echo/versions/{}/module", ticket.version),
        format!("/v1/runs/{escaped}/replay"),
    ];
    let writes = [
        ada.request(&app, Method::POST, "/v1/games/echo/tickets"),
        ada.request(&app, Method::PUT, "/v1/games/echo/ticket-books/0123456789abcdef"),
        ada.put(&app, &ticket).json(&Run::of(&[2]).0),
    ];
    for request in
        reads.map(|path: String| app.request(Method::GET, &path)).into_iter().chain(writes)
    {
        let refused = from("https://example.net", request).await;
        let refused = refused.expect_problem(403, "origin_not_allowed");
        assert_eq!(refused.header("access-control-allow-origin"), "*");
    }
    assert_eq!(app.dump(), before);

    from("https://example.com", ada.put(&app, &ticket).json(&Run::of(&[2]).0)).await.expect(201);
    for path in ["/v1/games/walker", "/v1/players/me"] {
        from("https://example.net", ada.request(&app, Method::GET, path)).await.expect(200);
    }
}

#[tokio::test]
async fn an_origin_is_its_scheme_host_and_port() {
    let (app, _) = app().await;
    for (origin, status) in [
        ("https://example.com", 200),
        ("https://a.b.example.org", 200),
        ("http://localhost:5173", 200),
        ("http://example.com", 403),
        ("https://example.com:8443", 403),
        ("https://example.com.example.net", 403),
        ("https://notexample.org", 403),
        ("http://a.example.org", 403),
        ("null", 403),
    ] {
        let reply = from(origin, app.request(Method::GET, "/v1/games/echo")).await;
        assert_eq!((reply.status, reply.header("vary")), (status, "origin"), "{origin}");
    }
}

#[tokio::test]
async fn the_servers_own_site_needs_no_listing() {
    let (app, _) = app().await;
    let game = || app.request(Method::GET, "/v1/games/echo");
    from(&format!("http://{}", app.address), game()).await.expect(200);
    from("https://scores.example.net", game().header("sec-fetch-site", "same-origin"))
        .await
        .expect(200);
}
