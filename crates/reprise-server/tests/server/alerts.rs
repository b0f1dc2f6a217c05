//! The alerts in `deploy`, against Prometheus's own tool and the server's own metrics.

use std::process::Command;

use crate::util::TestApp;

const RULES: &str = include_str!("../../../../deploy/alerts.yml");
const CASES: &str = include_str!("../../../../deploy/alerts.test.yml");

#[test]
fn promtool_accepts_them_and_each_fires_when_it_should() {
    for arguments in [["check", "rules", "alerts.yml"], ["test", "rules", "alerts.test.yml"]] {
        let output = Command::new(std::env::var_os("PROMTOOL").unwrap_or("promtool".into()))
            .args(arguments)
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy"))
            .output()
            .expect("put promtool on the PATH or in PROMTOOL, or run `cargo xtask test`");
        let printed = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
    }
    let manual = include_str!("../../../../docs/operating.md");
    for alert in RULES.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert!(CASES.contains(&format!("alertname=\"{alert}\"")), "no case fires {alert}");
        assert!(manual.contains(&format!("`{alert}`")), "the manual lacks {alert}");
    }
}

#[tokio::test]
async fn a_server_that_has_just_started_has_every_series_that_they_name() {
    let (app, _) = TestApp::with_player().await;
    let metrics = app.metrics().await;
    let named: Vec<_> = RULES.match_indices("reprise_").map(|(at, _)| &RULES[at..]).collect();
    assert!(named.len() > 10);
    for text in named {
        let end = text.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap();
        let (name, rest) = text.split_at(end);
        let labels = rest.strip_prefix('{').map_or("", |rest| rest.split('}').next().unwrap());
        let is_it =
            |line: &str| line.split(['{', ' ']).next() == Some(name) && line.contains(labels);
        assert!(metrics.lines().any(is_it), "there is no {name}{{{labels}}}");
    }
}

#[tokio::test]
async fn answers_are_counted_by_outcome_and_the_databases_failures_apart() {
    let (app, ada) = TestApp::with_player().await;
    let store = async || {
        [app.sample("reprise_store_up").await, app.sample("reprise_store_failures_total").await]
    };
    app.get("/v1/games/nothing").await.expect(404);
    assert_eq!(store().await, [1.0, 0.0]);

    app.database().execute("ALTER TABLE games RENAME TO gone");
    ada.ask_for_ticket(&app, "echo", serde_json::json!({})).await.expect(503);
    assert_eq!(store().await, [0.0, 1.0]);
    for (outcome, count) in [("served", 1.0), ("refused", 1.0), ("limited", 0.0), ("failed", 1.0)] {
        let name = format!("reprise_http_responses_total{{outcome=\"{outcome}\"}}");
        assert_eq!(app.sample(&name).await, count, "{outcome}");
    }
}
