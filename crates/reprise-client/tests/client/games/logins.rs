use std::time::Duration;

use reprise_client::games::{Error, Login, Proof};

use super::world::*;

const ALICE: Login = Login::Password { login: "alice", password: "correct horse" };

#[test]
fn another_device_becomes_the_player_once_its_own_runs_have_settled() {
    let world = World::new();
    let phone = world.device();
    let alice = phone.games.rename("Alice").unwrap();
    let code = phone.games.new_recovery_code(Proof::None).unwrap();

    let laptop = world.offline_device();
    let first_run = laptop.play(20);
    laptop.proxy.spoil("/run", Network::Down);
    let refused = laptop.games.sign_in(Login::RecoveryCode(&code));
    assert!(matches!(refused, Err(Error::RunsWaiting(1))));
    laptop.await_setback();
    laptop.reconnect();
    assert_eq!(laptop.accepted().id, first_run);

    let laptop = laptop.restart();
    let signed_in = laptop.games.sign_in(Login::RecoveryCode(&code)).unwrap();
    assert_eq!(signed_in.player, alice);
    assert!(signed_in.recovery_code.is_some_and(|next| next != code));
    assert!(laptop.games.sign_in(Login::RecoveryCode(&code)).is_err());

    let laptop = laptop.restart().gone_offline();
    let second_run = laptop.play(20);
    laptop.await_setback();
    laptop.reconnect();
    assert_eq!((laptop.accepted().id, laptop.games.player().unwrap()), (second_run, alice));
    assert_eq!(laptop.board().len(), 2, "one run for each player");
}

#[test]
fn a_run_that_waits_on_a_revoked_token_settles_after_signing_in_again() {
    let world = World::new();
    let (phone, laptop) = (world.device(), world.device());
    phone.games.set_password("alice", "to be changed", Proof::None).unwrap();
    laptop.games.sign_in(Login::Password { login: "alice", password: "to be changed" }).unwrap();
    let laptop = laptop.gone_offline();
    let run = laptop.play(20);
    phone.games.set_password("alice", "correct horse", Proof::Password("to be changed")).unwrap();

    laptop.await_setback();
    laptop.reconnect();
    assert_eq!(laptop.games.rename("Eve").unwrap_err().code(), Some("unauthenticated"));
    laptop.games.sign_in(ALICE).unwrap();
    laptop.await_rest();
    world.time.pass(Duration::from_secs(600), &laptop.client);
    assert_eq!(laptop.accepted().id, run);
    assert_eq!(laptop.games.tickets_left(&laptop.game).unwrap(), 9);
}
