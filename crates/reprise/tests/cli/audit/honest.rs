use std::{
    future::ready,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU8, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use axum::{http::StatusCode, response::IntoResponse};
use reqwest::Method;
use serde_json::{Value, json};

use super::world::{DAY_MS, World};

#[tokio::test]
async fn every_kind_of_board_passes() {
    let world = World::new().await;
    let url = world.api.in_small_pages().await;
    for (board, runs) in [("main", 4), ("last", 4), ("total", 5), ("today", 4), ("short", 4)] {
        let summary = world.audit_at(&url, board, &["--json", "--level=online"]).await.passed();
        let counts = ["entries", "runs_proved", "steady"].map(|key| summary[key].clone());
        assert_eq!(counts, [json!(4), json!(runs), json!(true)], "{board}");
    }

    world.wait(DAY_MS);
    assert_eq!(world.audit("today").await.passed()["entries"], 0);
    let keys = world.api.call(Method::GET, "/v1/server", "", Value::Null).await.to_string();
    let past = ["--period=2024-10-04T12:00:00Z", "--server-key", &keys];
    let text = world.audit_at(&url, "today", &past).await;
    let expected = "Auditing echo, board \"today\", 2024-10-04T00:00:00Z to 2024-10-05T00:00:00Z, \
                    from offline up\nPassed: 4 entries, 0 wrong, 4 runs proved\n";
    assert_eq!((text.exit, &*text.stdout, &*text.stderr), (0, expected, ""));
}

#[tokio::test]
async fn a_challenge_is_audited_once_it_is_final() {
    let world = World::new().await;
    let eve = world.api.player("Eve").await;
    world.api.play_on(json!({ "challenge": "contest" }), &eve, &[7]).await;
    world.audit("contest").await.could_not("hidden until 2024-10-05T01:00:00Z");
    world.wait(2 * DAY_MS);
    let audit = world.audit_at(&world.api.url, "contest", &[]).await;
    assert!(audit.stdout.ends_with("Passed: 1 entry, 0 wrong, 1 run proved\n"), "{}", audit.stdout);
}

#[tokio::test]
async fn a_board_that_changes_before_every_request_raises_no_alarm() {
    let world = World::new().await;
    let (eve, turn) = (world.api.player("Eve").await, Arc::new(AtomicU8::new(0)));
    let restless = world.api.behind(move |api, path| {
        let (eve, turn) = (eve.clone(), turn.fetch_add(1, SeqCst));
        async move {
            if path.contains("cursor=A") {
                api.play(&api.player("Fay").await, &[200]).await;
            }
            if !path.contains("/replay") {
                api.play(&eve, &[[99, 50, 1][usize::from(turn) % 3]]).await;
            }
            api.forward(&path).await
        }
    });
    let restless = restless.await;
    for board in ["main", "last", "total"] {
        assert_eq!(world.audit_at(&restless, board, &["--json"]).await.passed()["steady"], false);
    }
}

#[tokio::test]
async fn a_player_who_leaves_after_the_listing_is_not_a_fault() {
    let world = World::new().await;
    let eve = world.api.player("Eve").await;
    world.api.play(&eve, &[99]).await;
    let left = Arc::new(tokio::sync::OnceCell::new());
    let url = world.api.behind(move |api, path| {
        let (eve, left) = (eve.clone(), left.clone());
        async move {
            if path.contains("/replay") {
                left.get_or_init(|| api.call(Method::DELETE, "/v1/players/me", &eve, json!({})))
                    .await;
            }
            api.forward(&path).await
        }
    });
    let summary = world.audit_at(&url.await, "main", &["--json"]).await.passed();
    assert_eq!((&summary["overtaken"], &summary["runs_proved"]), (&json!(1), &json!(4)));
}

#[tokio::test]
async fn it_asks_nothing_until_retry_after_has_passed() {
    let (world, refused_at) = (World::new().await, Arc::new(OnceLock::new()));
    let url = world.api.behind(move |api, path| {
        let is_refused = path.contains("/replay") && refused_at.set(Instant::now()).is_ok();
        let is_early = refused_at.get().is_some_and(|at| at.elapsed() < Duration::from_secs(2));
        async move {
            match (is_refused, is_early) {
                (true, _) => {
                    (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "2")]).into_response()
                }
                (_, true) => StatusCode::IM_A_TEAPOT.into_response(),
                _ => api.forward(&path).await,
            }
        }
    });
    let audit = world.audit_at(&url.await, "main", &["--json", "--jobs=1"]).await;
    assert_eq!(audit.passed()["runs_proved"], 4);
}

#[tokio::test]
async fn it_gives_up_on_too_long_a_wait_too_many_failures_and_too_large_an_answer() {
    let (world, failures) = (World::new().await, Arc::new(AtomicU8::new(0)));
    for wait in ["901", "99999999999999999999"] {
        let slow = world.api.behind(move |_, _| {
            ready((StatusCode::TOO_MANY_REQUESTS, [("retry-after", wait)]).into_response())
        });
        world.audit_at(&slow.await, "main", &[]).await.could_not("wait for over 900s");
    }
    let counted = failures.clone();
    let large = world.api.behind(move |_, _| {
        counted.fetch_add(1, SeqCst);
        ready(vec![b' '; (17 << 20) + 1].into_response())
    });
    world.audit_at(&large.await, "main", &[]).await.could_not("larger than");
    assert_eq!(failures.load(SeqCst), 4);
}

#[tokio::test]
async fn what_keeps_it_from_auditing_is_not_held_against_the_board() {
    let world = World::new().await;
    world.audit("nothing").await.could_not("no board named \"nothing\"");
    world.audit_at("ftp://x", "main", &[]).await.could_not("http or https");
    let broken = world.api.behind(async |api, path| match path.contains("/replay") {
        true => (StatusCode::FORBIDDEN, "<html>").into_response(),
        false => api.forward(&path).await,
    });
    world.audit_at(&broken.await, "main", &[]).await.could_not("403 Forbidden");

    let loud = json!({ "code": "x", "detail": "\x1b[2J" }).to_string();
    let loud =
        world.api.behind(move |_, _| ready((StatusCode::NOT_FOUND, loud.clone()).into_response()));
    world.audit_at(&loud.await, "main", &[]).await.could_not(r"\u{1b}[2J (x)");
}

#[tokio::test]
async fn a_key_that_is_made_during_the_audit_is_fetched_unless_the_keys_are_pinned() {
    let world = World::new().await;
    let old = world.api.call(Method::GET, "/v1/server", "", Value::Null).await.to_string();
    assert!(world.rotation().output().unwrap().status.success());
    world.wait(1_000);
    world.api.play(&world.api.player("Eve").await, &[99]).await;

    let (stale, asked) = (old.clone(), Arc::new(AtomicU8::new(0)));
    let url = world.api.behind(move |api, path| {
        let stale =
            (path == "/v1/server" && asked.fetch_add(1, SeqCst) == 0).then(|| stale.clone());
        async move {
            match stale {
                Some(keys) => keys.into_response(),
                None => api.forward(&path).await,
            }
        }
    });
    assert_eq!(world.audit_at(&url.await, "main", &["--json"]).await.passed()["runs_proved"], 5);
    let pinned = world.audit_at(&world.api.url, "main", &["--json", "--server-key", &old]).await;
    assert_eq!(pinned.faults(), ["Eve receipt_invalid"]);
    assert!(pinned.stdout.contains("it may be newer"));
}

#[tokio::test]
async fn every_board_passes_once_the_spare_runs_are_deleted() {
    let world = World::new().await;
    let eve = world.api.player("Eve").await;
    for score in [5, 9, 1, 7, 3, 8, 2] {
        world.api.play(&eve, &[score]).await;
    }
    // Or it would need them all. Nothing is left of it, as if it was dropped long ago.
    world.tamper("DELETE FROM boards WHERE name = 'total'");
    world.wait(100 * DAY_MS);
    let runs = || world.database().query_one("SELECT count(*) FROM runs", [], |row| row.get(0));
    let swept = async {
        while runs() != Ok(5 + 5) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), swept).await.unwrap();
    for board in ["main", "last", "today", "short"] {
        let flags = ["--json", "--period=2024-10-04T12:00:00Z"];
        let summary = world.audit_at(&world.api.url, board, &flags).await.passed();
        assert_eq!(summary["runs_proved"], 5, "{board}");
    }
}
