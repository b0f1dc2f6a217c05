use std::time::Duration;

use chacha20::ChaCha20Rng;
use reprise_node::hop::Hop;
use reprise_seal::{KeyPackage, Keyring, Time, rand_core::SeedableRng};

use super::{device::*, metric, relay, relay_with, rows};
use crate::util::{TestApp, until};

type Package = Vec<u8>;

fn packages(app: &TestApp, who: u8, count: usize) -> Vec<Package> {
    let device = reprise_seal::Device::new(identity(who), ChaCha20Rng::from_seed([who; 32]));
    let (mut keyring, now) = (Keyring::default(), Time(app.now().as_secs()));
    (0..count).map(|_| keyring.one_time(&device, now).unwrap().as_bytes().into()).collect()
}

impl Device {
    async fn publish(&mut self, one_time: &[Package], last: Option<&Package>, replace: bool) {
        let one_time = one_time.iter().map(Vec::as_slice).collect();
        self.send(Hop::Publish { one_time, last_resort: last.map(Vec::as_slice), replace }).await;
    }

    async fn claim(&mut self, owner: u8) -> Option<Package> {
        self.send(Hop::Claim { of: address(owner) }).await;
        match self.next().await {
            Hop::Claimed { of, package } if of == address(owner) => package.map(Into::into),
            other => panic!("{other:?}"),
        }
    }
}

#[tokio::test]
async fn one_time_packages_go_once_newest_first_and_then_the_last_resort() {
    let app = relay_with(|config| config.relay.ping_interval = Duration::from_hours(1)).await;
    let (mut alice, mut bob) = (Device::log_in(&app, ALICE).await, Device::log_in(&app, BOB).await);
    assert_eq!(alice.claim(BOB).await, None);

    let all = packages(&app, BOB, 3);
    let last = Some(all[2].clone());
    for _ in 0..2 {
        bob.publish(&all[..2], last.as_ref(), false).await;
        assert_eq!(bob.stock().await, (2, last.clone()));
    }
    for left in [1, 0] {
        assert_eq!(alice.claim(BOB).await.unwrap(), all[left]);
        assert_eq!(bob.stock().await, (left as u32, last.clone()));
    }
    assert_eq!([alice.claim(BOB).await, alice.claim(BOB).await], [last.clone(), last]);
}

#[tokio::test]
async fn one_claimer_cannot_drain_a_stock() {
    let app = relay().await;
    let (all, mut bob) = (packages(&app, BOB, 6), Device::log_in(&app, BOB).await);
    bob.publish(&all[1..], Some(&all[0]), false).await;
    bob.stock().await;

    for expected in [5, 4, 3, 0, 0] {
        assert_eq!(Device::log_in(&app, ALICE).await.claim(BOB).await.unwrap(), all[expected]);
    }
    assert_eq!(Device::log_in(&app, CAROL).await.claim(BOB).await.unwrap(), all[2]);
}

#[tokio::test]
async fn only_a_devices_own_valid_packages_are_kept() {
    let app = relay().await;
    let expired = packages(&app, BOB, 1).remove(0);
    app.wait(KeyPackage::LIFETIME + Duration::from_secs(1));
    let (alices, mut altered) =
        (packages(&app, ALICE, 1).remove(0), packages(&app, BOB, 1).remove(0));
    altered[20] ^= 1;

    let mut bob = Device::log_in(&app, BOB).await;
    bob.publish(&[expired, alices.clone(), altered, b"junk".into()], Some(&alices), false).await;
    assert_eq!((bob.stock().await, rows(&app)), ((0, None), 0));
    assert_eq!(metric(&app, "refused_key_packages_total").await, 5.0);
}

#[tokio::test]
async fn a_stock_is_bounded_and_can_be_replaced() {
    let app = relay().await;
    let (all, mut bob) = (packages(&app, BOB, 103), Device::log_in(&app, BOB).await);
    bob.publish(&all[..100], Some(&all[101]), false).await;
    bob.stock().await;
    bob.publish(&all[100..101], Some(&all[102]), false).await;
    assert_eq!(
        (bob.stock().await, app.database().count("relay_key_packages")),
        ((100, Some(all[102].clone())), 101)
    );

    bob.publish(&all[..1], None, true).await;
    assert_eq!(bob.stock().await, (1, None));
    assert_eq!(metric(&app, "held_bytes").await, (all[0].len() + 512) as f64);
    bob.publish(&all[..101], None, false).await;
    assert_eq!(bob.closed().await, "too_large");
}

#[tokio::test]
async fn packages_count_towards_the_relays_total() {
    let app = relay_with(|config| config.relay.quotas.total = 2_000).await;
    let (all, mut bob) = (packages(&app, BOB, 5), Device::log_in(&app, BOB).await);
    bob.publish(&all[1..], Some(&all[0]), false).await;
    assert_eq!(bob.stock().await, (1, Some(all[0].clone())));
}

#[tokio::test]
async fn packages_age_out_of_the_stock_then_expire_and_are_swept() {
    let mut app = relay().await;
    let (all, mut bob) = (packages(&app, BOB, 3), Device::log_in(&app, BOB).await);
    bob.publish(&all[1..], Some(&all[0]), false).await;
    bob.stock().await;
    drop(bob);

    app.wait(KeyPackage::LIFETIME - Duration::from_hours(24));
    let mut bob = Device::log_in(&app, BOB).await;
    bob.publish(&[], None, false).await;
    assert_eq!(bob.stock().await, (0, Some(all[0].clone())));
    let mut alice = Device::log_in(&app, ALICE).await;
    assert_eq!(alice.claim(BOB).await.unwrap(), all[2]);
    app.wait(Duration::from_hours(25));
    assert_eq!(alice.claim(BOB).await, None);

    drop((alice, bob));
    (app.config.relay.enabled, app.config.relay.sweep_interval) =
        (false, Duration::from_millis(10));
    let app = app.restart(vec![]).await;
    until(async || rows(&app) == 0).await;
    assert_eq!(metric(&app, "held_bytes").await, 0.0);
}
