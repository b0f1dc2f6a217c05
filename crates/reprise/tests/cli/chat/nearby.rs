use std::path::Path;

use tempfile::tempdir;

use super::{
    SECRET, assert_holds_no_secret,
    network::{Cable, Machine, machines},
    person::Person,
    write_map,
};

fn start(on: &Machine, folder: &Path, name: &str, options: &[&str]) -> Person {
    Person::start_with(on.command(env!("CARGO_BIN_EXE_reprise")), folder, name, options)
}

#[test]
fn text_and_a_file_cross_a_lan_with_no_server_and_wait_out_a_partition() {
    let (folder, [one, other]) = (tempdir().unwrap(), machines());
    let (lan, map) = (one.cable_to(&other, 1), write_map(folder.path()));
    let mut alice = start(&one, folder.path(), "alice", &["--nearby"]);
    let mut bob = start(&other, folder.path(), "bob", &["--nearby"]);
    alice.turns_to(&bob);
    bob.turns_to(&alice);

    lan.plug_in();
    alice.types("hello");
    bob.sees("alice: hello");
    alice.sees("* delivered to bob: hello");

    lan.unplug();
    alice.types("/file map.txt");
    bob.types("are you there?");
    alice.sees("* bob is out of reach");
    bob.sees("* alice is out of reach");
    assert!(!alice.has_seen("are you there?") && !bob.has_seen("map.txt"));

    lan.plug_in();
    assert!(bob.receives_a_file() == map);
    alice.sees("bob: are you there?");
    alice.sees("* delivered to bob: map.txt");
}

#[test]
fn a_third_device_carries_text_and_a_file_there_and_the_receipts_back() {
    let (folder, [west, walker, east]) = (tempdir().unwrap(), machines());
    let (folder, map) = (folder.path(), write_map(folder.path()));
    let (at_alices, at_bobs) = (walker.cable_to(&west, 1), walker.cable_to(&east, 2));
    let mut alice = start(&west, folder, "alice", &["--nearby"]);
    let mut bob = start(&east, folder, "bob", &["--nearby"]);
    let mut carol = start(&walker, folder, "carol", &["--nearby", "--carry"]);
    carol.turns_to(&alice);
    carol.turns_to(&bob);
    alice.turns_to(&bob);
    bob.turns_to(&alice);
    let leave = |place: &Cable, carol: &mut Person, whom| {
        place.unplug();
        carol.sees(&format!("* {whom} is out of reach"));
    };

    // Having met Bob, Carol has a key package of his to give to Alice.
    at_bobs.plug_in();
    carol.types("hello");
    carol.sees("* delivered to bob: hello");
    leave(&at_bobs, &mut carol, "bob");

    alice.types(SECRET);
    alice.types("/file map.txt");
    at_alices.plug_in();
    alice.sees(&format!("* held for bob: {SECRET}"));
    alice.sees("* held for bob: map.txt");
    leave(&at_alices, &mut carol, "alice");
    assert_holds_no_secret(&folder.join("carol"));

    at_bobs.plug_in();
    bob.sees(&format!("alice: {SECRET}"));
    assert!(bob.receives_a_file() == map);
    bob.types("thank you");
    bob.sees("* held for alice: thank you");
    leave(&at_bobs, &mut carol, "bob");
    assert!(!alice.has_seen("delivered"));

    at_alices.plug_in();
    alice.sees(&format!("* delivered to bob: {SECRET}"));
    alice.sees("* delivered to bob: map.txt");
    alice.sees("bob: thank you");
    assert!(!carol.has_seen(SECRET) && !carol.has_seen("map.txt"));
}
