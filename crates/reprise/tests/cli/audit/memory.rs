use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::SeqCst},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::Package;
use reqwest::Method;
use serde_json::json;

use super::world::World;
use crate::util::reprise;

#[tokio::test]
async fn sixteen_versions_are_compiled_once_and_of_seventeen_one_is_let_go() {
    let world = World::new().await;
    let token = reprise(world.folder.path(), &["token", "--database", "test.db"]).output();
    let operator = String::from_utf8(token.unwrap().stdout).unwrap();
    let Package { mut manifest, module, .. } =
        Package::load(world.folder.path().join("game.toml")).unwrap();
    let module = BASE64_STANDARD.encode(module);
    // By rank the board goes through every version, and then through them all again.
    let mut add_version = async |number: u8| {
        manifest.limits.fuel_per_frame += 1;
        let upload = json!({ "manifest": manifest, "module": module, "boards": "keep" });
        world.api.call(Method::POST, "/v1/admin/games", operator.trim(), upload).await;
        for score in [100 + number, number] {
            world.api.play(&world.api.player("Eve").await, &[score]).await;
        }
    };
    let modules_fetched = async || {
        let fetched = Arc::new(AtomicU32::new(0));
        let count = fetched.clone();
        let url = world.api.behind(move |api, path| {
            count.fetch_add(path.ends_with("/module").into(), SeqCst);
            async move { api.forward(&path).await }
        });
        world.audit_at(&url.await, "main", &["--json", "--jobs=1"]).await.passed();
        fetched.load(SeqCst)
    };

    world.api.play(&world.api.player("Eve").await, &[200]).await;
    for number in 2..=16 {
        add_version(number).await;
    }
    assert_eq!(modules_fetched().await, 16);
    add_version(17).await;
    assert!(modules_fetched().await > 17);
}
