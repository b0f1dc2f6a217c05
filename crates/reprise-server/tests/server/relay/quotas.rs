use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use reprise_node::hop::NotHeld;

use super::{device::*, metric, relay, relay_with};

/// What a packet counts for beyond its length.
const ROW: usize = 512;

/// Deposits packets that count for `kib` each until one is refused, and says how many were not.
async fn fill(device: &mut Device, to: u8, kib: usize) -> (u8, NotHeld) {
    for count in 0.. {
        if let Err(why) = device.deposit(to, &vec![count; (kib << 10) - ROW]).await {
            return (count, why);
        }
    }
    unreachable!()
}

#[tokio::test]
async fn one_sender_cannot_fill_a_mailbox_and_taking_mail_makes_room() {
    let app = relay_with(|config| config.relay.quotas.pair = 3 << 10).await;
    let mut alice = Device::log_in(&app, ALICE).await;
    assert_eq!(fill(&mut alice, BOB, 1).await, (3, NotHeld::SenderQuota));
    alice.deposit(CAROL, b"another mailbox").await.unwrap();
    Device::log_in(&app, 4).await.deposit(BOB, b"another sender").await.unwrap();

    let mut bob = Device::log_in(&app, BOB).await;
    bob.take().await;
    for _ in 0..3 {
        bob.mail().await;
    }
    bob.expect_nothing().await;
    alice.deposit(BOB, b"room again").await.unwrap();
}

#[tokio::test]
async fn a_sender_a_mailbox_and_the_whole_relay_each_have_a_quota() {
    let app = relay_with(|config| {
        let quotas = &mut config.relay.quotas;
        (quotas.sender, quotas.mailbox, quotas.total) = (5 << 10, 3 << 10, 7 << 10);
    })
    .await;
    let (mut alice, mut bob) = (Device::log_in(&app, ALICE).await, Device::log_in(&app, BOB).await);
    assert_eq!(fill(&mut alice, 10, 1).await, (3, NotHeld::MailboxFull));
    assert_eq!(fill(&mut bob, 10, 1).await, (0, NotHeld::MailboxFull));
    assert_eq!(fill(&mut alice, 11, 1).await, (2, NotHeld::SenderQuota));
    assert_eq!(fill(&mut bob, 12, 1).await, (2, NotHeld::Unavailable));
    assert_eq!(metric(&app, "held_bytes").await, f64::from(7 << 10));
    assert_eq!(metric(&app, "deposits_total{fate=\"relay_full\"}").await, 1.0);
}

#[tokio::test]
async fn files_leave_the_last_quarter_of_a_mailbox_and_of_the_relay_to_messages() {
    for (mailbox, total, why) in [(4, 9, NotHeld::MailboxFull), (9, 4, NotHeld::Unavailable)] {
        let app = relay_with(|config| {
            (config.relay.quotas.mailbox, config.relay.quotas.total) = (mailbox << 20, total << 20);
        })
        .await;
        assert_eq!(fill(&mut Device::log_in(&app, ALICE).await, BOB, 1_024).await, (3, why));
        Device::log_in(&app, CAROL).await.deposit(BOB, b"hello").await.unwrap();
    }
}

#[tokio::test]
async fn a_file_leaves_room_for_its_own_senders_messages() {
    let app = relay_with(|config| config.relay.quotas.pair = 1 << 20).await;
    let mut alice = Device::log_in(&app, ALICE).await;
    assert_eq!(fill(&mut alice, BOB, 16).await, (63, NotHeld::SenderQuota));
    alice.deposit(BOB, b"hello").await.unwrap();
}

#[tokio::test]
async fn by_default_a_file_of_100_mib_can_wait() {
    const SEALED_CHUNK: usize = (16 << 10) + 256;
    let app = relay().await;
    let mut alice = Device::log_in(&app, ALICE).await;
    let mut chunk = vec![0; SEALED_CHUNK];
    for mib in 0..100u8 {
        for n in 0..64u8 {
            chunk[..2].copy_from_slice(&[mib, n]);
            alice.offer(n.into(), BOB, HOUR, &chunk).await;
        }
        for n in 0..64 {
            alice.answer(n).await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_device_that_is_too_fast_is_slowed_and_not_refused() {
    let app = relay_with(|config| {
        (config.rate_limits, config.relay.kib_per_second) = (true, NonZeroU32::new(100).unwrap());
    })
    .await;
    let mut alice = Device::log_in(&app, ALICE).await;
    let began = Instant::now();
    alice.deposit(BOB, &[0; 150 << 10]).await.unwrap();
    alice.deposit(BOB, b"after the debt is paid").await.unwrap();
    assert!(began.elapsed() >= Duration::from_millis(450));
}
