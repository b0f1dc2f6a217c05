use std::fs;

use tempfile::tempdir;

use super::{SECRET, assert_holds_no_secret, person::Person, write_map};
use crate::util::{Serving, reprise};

#[test]
fn text_and_a_file_pass_through_a_relay_between_two_who_are_never_online_together() {
    let folder = tempdir().unwrap();
    let (folder, server) = (folder.path(), &folder.path().join("server"));
    fs::create_dir(server).unwrap();
    let relay = Serving::start(&mut reprise(server, &["serve", "--listen", "127.0.0.1:0"]));
    let start = |name| Person::start(folder, name, &["--relay", &relay.url]);
    let map = write_map(folder);

    let mut bob = start("bob");
    bob.sees("* connected to the relay");
    let to_bob = format!("/to {} bob", bob.address);
    bob.quits();

    let mut alice = start("alice");
    for line in [&to_bob, SECRET, "/file map.txt"] {
        alice.types(line);
    }
    alice.sees(&format!("* held for bob: {SECRET}"));
    alice.sees("* held for bob: map.txt");
    assert!(!alice.has_seen("delivered"));
    assert_holds_no_secret(server);
    drop(alice);

    let mut bob = start("bob");
    bob.sees(&format!(": {SECRET}"));
    assert!(bob.receives_a_file() == map);
    bob.types("thank you");
    bob.sees("* held for ");
    drop(bob);

    let mut alice = start("alice");
    alice.sees(&format!("* delivered to bob: {SECRET}"));
    alice.sees("* delivered to bob: map.txt");
    alice.sees("bob: thank you");
}
