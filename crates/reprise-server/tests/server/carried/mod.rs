//! Runs that are sealed to the server, from real clients.

mod binding;
mod bounds;
mod connections;
pub mod device;
mod waiting;
mod ways;

use reprise_protocol::{Accepted, Verdict};

use crate::util::{TestApp, until};

async fn metric(app: &TestApp, name: &str) -> f64 {
    app.sample(&format!("reprise_carried_{name}")).await
}

async fn until_metric(app: &TestApp, name: &str, least: u32) {
    until(async || metric(app, name).await >= f64::from(least)).await;
}

async fn until_runs(app: &TestApp, outcome: &str, least: u32) {
    until_metric(app, &format!("runs_total{{outcome=\"{outcome}\"}}"), least).await;
}

fn rows(app: &TestApp, table: &str) -> i64 {
    app.database().count(table)
}

#[track_caller]
fn accepted(verdict: Verdict) -> Accepted {
    match verdict {
        Verdict::Accepted(run) => run,
        refusal => panic!("{refusal:?}"),
    }
}

#[track_caller]
fn refused(verdict: Verdict) -> String {
    match verdict {
        Verdict::Refused { code, .. } => code,
        run => panic!("{run:?}"),
    }
}
