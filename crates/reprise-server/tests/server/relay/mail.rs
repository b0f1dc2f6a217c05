use std::time::Duration;

use reprise_node::hop::{Hop, MAX_PACKET_BYTES, NotHeld};

use super::{device::*, metric, relay, relay_with, rows};
use crate::util::{Fault, until};

#[tokio::test]
async fn mail_outlives_a_restart_and_comes_at_each_login_until_it_is_taken() {
    let app = relay().await;
    Device::log_in(&app, ALICE).await.deposit(BOB, b"hello").await.unwrap();
    let app = app.restart(vec![]).await;

    let (tag, from, packet) = Device::log_in(&app, BOB).await.mail().await;
    assert_eq!((from, &packet[..]), (address(ALICE), &b"hello"[..]));
    let mut carol = Device::log_in(&app, CAROL).await;
    carol.send(Hop::Took { tag }).await;
    carol.expect_nothing().await;

    let mut bob = Device::log_in(&app, BOB).await;
    assert_eq!(bob.take().await, b"hello");
    bob.expect_nothing().await;
    Device::log_in(&app, BOB).await.expect_nothing().await;
    assert_eq!((rows(&app), metric(&app, "held_bytes").await), (0, 0.0));
    assert_eq!(metric(&app, "taken_total").await, 1.0);
}

#[tokio::test]
async fn a_waiting_device_is_woken_and_a_late_answer_takes_nothing_else() {
    let app = relay_with(|config| config.relay.ping_interval = Duration::from_hours(1)).await;
    let (mut alice, mut bob) = (Device::log_in(&app, ALICE).await, Device::log_in(&app, BOB).await);
    alice.deposit(BOB, b"first").await.unwrap();
    let (tag, ..) = bob.mail().await;
    bob.send(Hop::Took { tag }).await;
    bob.expect_nothing().await;

    alice.deposit(BOB, b"second").await.unwrap();
    assert_eq!(bob.mail().await.2, b"second");
    bob.send(Hop::Took { tag }).await;
    bob.expect_nothing().await;
    assert_eq!(Device::log_in(&app, BOB).await.take().await, b"second");
}

#[tokio::test]
async fn mail_left_on_another_server_is_found_at_the_next_ping() {
    let app = relay_with(|config| config.relay.ping_interval = Duration::from_millis(500)).await;
    let twin = app.twin().await;
    let mut bob = Device::log_in(&app, BOB).await;
    let deposit = async { Device::log_in(&twin, ALICE).await.deposit(BOB, b"hello").await };
    assert_eq!(tokio::join!(deposit, bob.take()), (Ok(()), b"hello".to_vec()));
}

#[tokio::test]
async fn mail_comes_in_order_a_window_at_a_time() {
    let app = relay().await;
    let mut alice = Device::log_in(&app, ALICE).await;
    for n in 0..200 {
        alice.offer(n.into(), BOB, HOUR, &[n]).await;
    }
    for n in 0..200 {
        alice.answer(n).await.unwrap();
    }

    let (mut bob, mut tags) = (Device::log_in(&app, BOB).await, Vec::new());
    for n in 0..64 {
        let (tag, _, packet) = bob.mail().await;
        assert_eq!(packet, [n]);
        tags.push(tag);
    }
    bob.expect_nothing().await;
    bob.send(Hop::Refused { tag: tags[0], why: NotHeld::Unavailable }).await;
    for n in 64..200 {
        assert_eq!(bob.take().await, [n]);
    }
    bob.expect_nothing().await;
    assert_eq!(Device::log_in(&app, BOB).await.mail().await.2, [0]);
}

#[tokio::test]
async fn the_largest_packet_passes_alone_and_a_larger_is_refused() {
    let app = relay().await;
    let mut alice = Device::log_in(&app, ALICE).await;
    assert_eq!(alice.deposit(BOB, &vec![0; MAX_PACKET_BYTES + 1]).await, Err(NotHeld::TooLarge));
    let largest = vec![1; MAX_PACKET_BYTES];
    alice.deposit(BOB, &largest).await.unwrap();
    alice.deposit(BOB, b"behind it").await.unwrap();

    let mut bob = Device::log_in(&app, BOB).await;
    let (tag, _, packet) = bob.mail().await;
    assert!(packet == largest);
    bob.expect_nothing().await;
    bob.send(Hop::Took { tag }).await;
    assert_eq!(bob.take().await, b"behind it");
}

#[tokio::test]
async fn a_packet_is_held_once_for_each_sender_and_as_long_as_was_last_asked() {
    let app = relay().await;
    let mut alice = Device::log_in(&app, ALICE).await;
    for lifetime in [1, HOUR, 1] {
        alice.offer(1, BOB, lifetime, b"hello").await;
        alice.answer(1).await.unwrap();
    }
    Device::log_in(&app, CAROL).await.deposit(BOB, b"hello").await.unwrap();
    app.wait(Duration::from_secs(2));

    let mut bob = Device::log_in(&app, BOB).await;
    assert_eq!([bob.mail().await.1, bob.mail().await.1], [address(ALICE), address(CAROL)]);
    bob.expect_nothing().await;
    assert_eq!(metric(&app, "deposits_total{fate=\"already_held\"}").await, 2.0);
}

#[tokio::test]
async fn expired_mail_is_not_pushed_and_can_be_deposited_anew() {
    let app = relay_with(|config| config.relay.lifetime = Duration::from_secs(60)).await;
    let mut alice = Device::log_in(&app, ALICE).await;
    alice.deposit(BOB, b"cut short by the relay").await.unwrap();
    app.wait(Duration::from_secs(59));
    alice.offer(1, BOB, 1, b"short-lived").await;
    alice.answer(1).await.unwrap();
    alice.deposit(BOB, b"fresh").await.unwrap();
    app.wait(Duration::from_secs(1));

    let mut bob = Device::log_in(&app, BOB).await;
    assert_eq!(bob.take().await, b"fresh");
    bob.expect_nothing().await;
    alice.deposit(BOB, b"short-lived").await.unwrap();
    assert_eq!(bob.take().await, b"short-lived");
}

#[tokio::test]
async fn two_servers_sweeps_free_all_that_has_expired_once_and_nothing_else() {
    let app = relay_with(|config| config.relay.sweep_interval = Duration::from_millis(10)).await;
    let twin = app.twin().await;
    let expired =
        async || metric(&app, "expired_total").await + metric(&twin, "expired_total").await;
    let mut alice = Device::log_in(&app, ALICE).await;
    for n in 0..300u64 {
        alice.offer(n, BOB, 1, &n.to_le_bytes()).await;
    }
    for n in 0..300 {
        alice.answer(n).await.unwrap();
    }
    alice.deposit(BOB, b"lasting").await.unwrap();
    app.wait(Duration::from_secs(1));
    until(async || expired().await >= 300.0).await;

    let mut bob = Device::log_in(&app, BOB).await;
    assert_eq!(bob.take().await, b"lasting");
    bob.expect_nothing().await;
    assert_eq!((rows(&app), metric(&app, "held_bytes").await, expired().await), (0, 0.0, 300.0));
}

#[tokio::test]
async fn a_deposit_whose_write_or_commit_fails_is_refused() {
    for fault in [Fault::Statement, Fault::Transaction, Fault::Commit] {
        let app = relay().await;
        app.database().fail_inserts("relay_mail", fault);
        let mut alice = Device::log_in(&app, ALICE).await;
        assert_eq!(alice.deposit(BOB, b"hello").await, Err(NotHeld::Unavailable));
        assert_eq!(alice.closed().await, "unavailable");
        assert_eq!((rows(&app), metric(&app, "held_bytes").await), (0, 0.0));

        app.database().heal();
        Device::log_in(&app, ALICE).await.deposit(BOB, b"hello").await.unwrap();
    }
}
