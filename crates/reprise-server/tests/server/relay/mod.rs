mod connections;
pub mod device;
mod key_packages;
mod login;
mod mail;
mod quotas;

use reprise_server::Config;

use crate::util::TestApp;

async fn relay_with(adjust: impl FnOnce(&mut Config)) -> TestApp {
    TestApp::with(vec![], adjust).await.0
}

async fn relay() -> TestApp {
    relay_with(|_| {}).await
}

async fn metric(app: &TestApp, name: &str) -> f64 {
    app.sample(&format!("reprise_relay_{name}")).await
}

/// The rows of all the relay's tables.
fn rows(app: &TestApp) -> i64 {
    let query =
        "SELECT (SELECT count(*) FROM relay_mail) + (SELECT count(*) FROM relay_key_packages)
                      + (SELECT count(*) FROM relay_usage)";
    app.database().value(query)
}
