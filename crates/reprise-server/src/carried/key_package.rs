use std::sync::Arc;

use reprise_seal::KeyPackage;

use super::{engine::Engine, off_the_runtime, queries::records, seconds};
use crate::{app::App, store::StoreResult};

/// The server's last-resort key package, whose secrets are on disk. Two servers that each find the
/// last one stale each make a new one, and both are good.
pub(crate) async fn key_package(app: &Arc<App>) -> StoreResult<KeyPackage> {
    let mut known = app.courier.key_package.lock().await;
    let now = app.config.clock.now();
    if let Some(package) = known.as_ref().filter(|package| package.is_fresh(seconds(now))) {
        return Ok(package.clone());
    }
    let shared = app.clone();
    let (package, changes) = off_the_runtime(move || {
        let stored = shared.store.read_blocking(records::key_packages)?;
        let mut engine = Engine::new(&shared.courier.identity, stored, now)?;
        Ok((engine.key_package()?, engine.finish().key_packages))
    })
    .await?;
    if !changes.is_empty() {
        app.store.write(move |sql| records::change_key_packages(sql, &changes)).await?;
    }
    Ok(known.insert(package).clone())
}
