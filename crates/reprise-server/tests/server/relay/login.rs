use std::time::Duration;

use reprise_node::hop::Hop;

use super::{device::*, metric, relay, relay_with};

#[tokio::test]
async fn a_login_is_good_for_one_address_one_challenge_and_one_relay() {
    let app = relay().await;
    let name = app.address.to_string();
    let other = Device::dial(&app).await.unwrap();

    let mut replayed = Device::dial(&app).await.unwrap();
    replayed.send(Hop::login(&identity(ALICE), &name, &other.challenge)).await;
    assert_eq!(replayed.closed().await, "bad_login");

    let mut passed_on = Device::dial(&app).await.unwrap();
    passed_on.sign_for(ALICE, "elsewhere.example:443").await;
    assert_eq!(passed_on.closed().await, "bad_login");

    let mut impostor = Device::dial(&app).await.unwrap();
    let Hop::Login { signature, .. } = Hop::login(&identity(BOB), &name, &impostor.challenge)
    else {
        unreachable!()
    };
    impostor.send(Hop::Login { address: address(ALICE), signature }).await;
    assert_eq!(impostor.closed().await, "bad_login");

    let mut hasty = Device::dial(&app).await.unwrap();
    hasty.offer(1, BOB, HOUR, b"hello").await;
    assert_eq!(hasty.closed().await, "bad_login");

    Device::log_in(&app, ALICE).await;
    assert_eq!(metric(&app, "closed_total{reason=\"bad_login\"}").await, 4.0);
    assert_eq!(metric(&app, "logins_total").await, 1.0);
}

#[tokio::test]
async fn a_relay_that_knows_its_names_does_not_believe_the_host_header() {
    let names = vec!["relay.example:443".into(), "Other.Example:8080".into()];
    let app = relay_with(|config| config.relay.names = names).await;
    for name in ["relay.example:443", "other.example:8080"] {
        let mut device = Device::dial(&app).await.unwrap();
        device.sign_for(ALICE, name).await;
        device.stock().await;
    }
    let mut passed_on = Device::dial_as(&app, "elsewhere.example:443").await.unwrap();
    passed_on.sign_for(ALICE, "elsewhere.example:443").await;
    assert_eq!(passed_on.closed().await, "bad_login");
}

#[tokio::test]
async fn a_host_header_without_a_port_means_that_of_either_scheme() {
    let app = relay().await;
    for name in ["relay.example:443", "relay.example:80"] {
        let mut device = Device::dial_as(&app, "relay.example").await.unwrap();
        device.sign_for(ALICE, name).await;
        device.stock().await;
    }
}

#[tokio::test]
async fn a_device_that_does_not_log_in_is_closed() {
    let app = relay_with(|config| config.relay.login_timeout = Duration::from_millis(200)).await;
    assert_eq!(Device::dial(&app).await.unwrap().closed().await, "login_timeout");
}

#[tokio::test]
async fn a_plain_request_and_a_relay_that_is_off_say_so() {
    relay().await.get("/v1/relay").await.expect_problem(400, "invalid_input");
    let off = relay_with(|config| config.relay.enabled = false).await;
    assert_eq!(Device::dial(&off).await.err(), Some(404));
}
