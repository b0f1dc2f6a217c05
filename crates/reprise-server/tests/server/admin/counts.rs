use serde_json::json;

use super::Admin;
use crate::util::{Run, TestApp, echo};

#[tokio::test]
async fn each_version_counts_its_own_verdicts_and_a_run_sent_again_counts_once() {
    let versions = vec![echo("[limits]\nmemory_mib = 1"), echo("")];
    let [old, new] = [0, 1].map(|at| versions[at].version());
    let (app, ada) = TestApp::with(versions, |_| {}).await;
    let token = reprise_server::replace_operator_token(&app.config).await.unwrap();
    let admin = Admin { app, token };

    for (version, run, status) in [
        (&old, Run::of(&[5]).claiming(6), 422),
        (&old, Run::of(&[Run::FINISH, 1]), 422),
        (&old, Run::of(&[Run::TRAP]), 422),
        (&old, Run::of(&[5]).with("frames", 9), 400),
        (&new, Run::of(&[5]).claiming(5), 201),
    ] {
        let ticket = ada.ask_for_ticket(&admin.app, "echo", json!({ "version": version })).await;
        let ticket = ticket.expect(201).parse();
        ada.submit(&admin.app, &ticket, &run).await.expect(status);
        ada.submit(&admin.app, &ticket, &run).await;
    }

    let versions = &admin.get("games").await.json()["games"][0]["versions"];
    assert_eq!(versions[0]["runs"], json!({ "accepted": 1, "mismatched": 0, "failed": 0 }));
    assert_eq!(versions[1]["runs"], json!({ "accepted": 0, "mismatched": 2, "failed": 1 }));
}
