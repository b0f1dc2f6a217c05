mod app;
mod database;
mod faults;
mod games;
mod player;
mod reply;

use std::time::Duration;

pub use app::TestApp;
pub use database::{Database, Scratch};
pub use faults::Fault;
pub use games::{Run, echo, walker};
pub use player::{TestPlayer, Ticket};
pub use reply::{Reply, status};

/// Far longer than anything here takes; it turns a hang into a failure.
pub const BOUND: Duration = Duration::from_secs(60);

/// Waits for something that is certain to happen.
pub async fn until(mut happened: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !happened().await {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::time::timeout(BOUND, wait).await.expect("it never happened");
}
