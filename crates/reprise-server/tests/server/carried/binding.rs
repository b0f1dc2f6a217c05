use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::{device::*, *};
use crate::util::{Reply, TestPlayer};

async fn devices_of(app: &TestApp, player: &TestPlayer) -> Vec<String> {
    let list = Reply::to(player.request(app, Method::GET, "/v1/players/me/devices")).await;
    let devices = list.expect(200).json()["devices"].as_array().unwrap().clone();
    devices.iter().map(|device| device["address"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_device_is_one_players_at_a_time_and_its_runs_follow_it() {
    let (app, ada) = TestApp::with_player().await;
    let (bo, device) = (app.player("Bo").await, Device::of(&app, &ada).await);
    device.bind(&app, &ada).await.expect(200);
    device.unbind(&app, &bo).await.expect_problem(404, "not_found");
    assert_eq!(devices_of(&app, &ada).await, [device.address().to_string()]);

    device.bind(&app, &bo).await.expect(201);
    assert_eq!((devices_of(&app, &ada).await.len(), devices_of(&app, &bo).await.len()), (0, 1));
    device.visit(&app).await;
    device.play(&app, &ada, &[1]).await;
    assert_eq!(refused(device.verdict().await), "not_your_ticket");
    device.play(&app, &bo, &[2]).await;
    accepted(device.verdict().await);
    assert_eq!(app.board("main").await, ["1 Bo 2"]);
}

#[tokio::test]
async fn only_the_devices_signature_for_this_server_and_player_binds_it() {
    let (app, ada) = TestApp::with_player().await;
    let (eve, device, other) =
        (app.player("Eve").await, Device::new(&app).await, Device::new(&app).await);
    let good = device.binding(&app, device.server, &eve);
    for body in [
        device.binding(&app, device.server, &ada),
        device.binding(&app, other.address(), &eve),
        other.binding(&app, device.server, &eve),
        json!({ "signature": good["signature"], "signed_at": good["signed_at"].as_i64().unwrap() + 1 }),
        json!({ "signature": "not hex", "signed_at": good["signed_at"] }),
    ] {
        device.bind_with(&app, &eve, &body).await.expect_problem(400, "invalid_input");
    }
    let nowhere = eve.request(&app, Method::PUT, "/v1/players/me/devices/rp1nope").json(&good);
    Reply::to(nowhere).await.expect_problem(400, "invalid_input");
    Reply::to(app.request(Method::PUT, &device.binding_path())).await.expect(401);
    assert_eq!(rows(&app, "devices"), 0);
}

#[tokio::test]
async fn a_former_player_cannot_bind_a_device_back_with_its_old_signature() {
    let (app, eve) = TestApp::with_player().await;
    let (ada, device) = (app.player("Ada").await, Device::new(&app).await);
    let old = device.binding(&app, device.server, &eve);
    device.bind_with(&app, &eve, &old).await.expect(201);
    app.wait(Duration::from_secs(1));
    device.bind(&app, &ada).await.expect(201);

    device.bind_with(&app, &eve, &old).await.expect_problem(400, "invalid_input");
    assert_eq!(devices_of(&app, &ada).await, [device.address().to_string()]);

    device.unbind(&app, &ada).await.expect(204);
    app.wait(Duration::from_secs(300));
    device.bind_with(&app, &eve, &old).await.expect_problem(400, "invalid_input");
    device.bind(&app, &eve).await.expect(201);
}

#[tokio::test]
async fn unbinding_deletes_all_that_was_kept_and_binding_again_mends_the_conversation() {
    let (app, ada) = TestApp::with_player().await;
    let device = Device::of(&app, &ada).await;
    device.visit(&app).await;
    device.play(&app, &ada, &[1]).await;
    accepted(device.verdict().await);

    device.unbind(&app, &ada).await.expect(204);
    let tables = ["devices", "courier_records", "courier_ways", "courier_replies"];
    assert_eq!(tables.map(|table| rows(&app, table)), [0; 4]);
    device.bind(&app, &ada).await.expect(201);
    device.play(&app, &ada, &[2]).await;
    assert_eq!(accepted(device.verdict().await).stats["score"], 2);
}

#[tokio::test]
async fn a_seventeenth_device_takes_the_place_of_the_one_that_was_used_longest_ago() {
    let (app, ada) = TestApp::with_player().await;
    let mut devices = Vec::new();
    for _ in 0..16 {
        devices.push(Device::of(&app, &ada).await);
        app.wait(Duration::from_secs(1));
    }
    devices[0].bind(&app, &ada).await.expect(200);
    devices.push(Device::of(&app, &ada).await);

    devices.remove(1);
    let expected: Vec<_> = devices.iter().map(|device| device.address().to_string()).collect();
    assert_eq!(devices_of(&app, &ada).await, expected);
}
