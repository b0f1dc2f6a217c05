use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Stdio,
};

use tempfile::tempdir;

use super::person::Person;
use crate::util::{assert_fails_saying, reprise};

/// With the place where they listen.
fn listening(folder: &Path, name: &str) -> (Person, String) {
    let mut person = Person::start(folder, name, &["--listen", "127.0.0.1:0"]);
    let place = person.sees("* listening on ");
    (person, place)
}

#[test]
fn what_arrives_is_harmless_and_both_ends_show_the_same_safety_number() {
    let folder = tempdir().unwrap();
    let (mut bob, place) = listening(folder.path(), "bob");
    let mut alice = Person::start(folder.path(), "alice", &["--connect", &place]);
    alice.turns_to(&bob);

    alice.types("//help \x1b[2J\r* delivered");
    assert_eq!(bob.sees(": /help "), r"\u{1b}[2J\r* delivered");
    for (text, saved_as) in [("first", "bob/files/profile"), ("second", "bob/files/2-profile")] {
        fs::write(folder.path().join(".profile"), text).unwrap();
        alice.types("/file .profile");
        assert_eq!(bob.sees(" bytes, saved as "), saved_as);
        assert_eq!(fs::read_to_string(folder.path().join(saved_as)).unwrap(), text);
    }

    let numbers = [&mut alice, &mut bob].map(|person| {
        person.types("/safety");
        person.sees("* safety number with ").split_once(": ").unwrap().1.to_owned()
    });
    assert_eq!((&numbers[0], numbers[0].len()), (&numbers[1], 71));
}

#[test]
fn a_group_is_made_written_to_and_changed() {
    let folder = tempdir().unwrap();
    let (mut alice, place) = listening(folder.path(), "alice");
    let [mut bob, mut carol] =
        ["bob", "carol"].map(|name| Person::start(folder.path(), name, &["--connect", &place]));
    alice.turns_to(&bob);
    alice.turns_to(&carol);
    bob.turns_to(&alice);

    alice.types("/group team bob");
    alice.types("/add carol");
    carol.sees(" now has ");
    alice.types("hello, both");
    assert!(bob.sees("alice in rpg1").ends_with(": hello, both"));
    carol.sees(": hello, both");
    let members = alice.sees("* delivered to team (");
    assert!(members.contains("bob") && members.contains("carol"), "{members}");

    alice.types("/remove carol");
    carol.sees("* you are no longer in ");
    alice.types("only bob");
    alice.sees("* delivered to team (bob): only bob");
}

#[test]
fn a_message_outlasts_a_restart_until_it_is_cancelled() {
    let folder = tempdir().unwrap();
    let [mut alice, bob] = ["alice", "bob"].map(|name| Person::start(folder.path(), name, &[]));
    alice.turns_to(&bob);
    alice.types("hello");
    let address = alice.address.clone();
    alice.quits();

    let mut alice = Person::start(folder.path(), "alice", &["--to", "bob"]);
    assert_eq!(alice.address, address);
    alice.types("/outbox");
    alice.sees("* to bob, 5 bytes: waiting for their key package");
    alice.types("/cancel");
    alice.sees("* failed to reach bob (cancelled): hello");
}

#[test]
fn piped_input_is_delivered_before_the_end() {
    let folder = tempdir().unwrap();
    let (mut bob, place) = listening(folder.path(), "bob");
    let options = ["chat", "--home", "alice", "--connect", &place, "--to", &bob.address];
    let mut alice = reprise(folder.path(), &options);
    let mut alice = alice.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    alice.stdin.take().unwrap().write_all(b"hello\n").unwrap();

    bob.sees(": hello");
    let output = alice.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stdout).unwrap().contains("* delivered to "));
}

#[test]
fn closed_output_ends_the_chat_and_loses_no_message() {
    let folder = tempdir().unwrap();
    let (mut alice, place) = listening(folder.path(), "alice");
    let mut bob = reprise(folder.path(), &["chat", "--home", "bob", "--connect", &place]);
    bob.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut bob = bob.spawn().unwrap();
    let _keyboard = bob.stdin.take();
    let mut lines = BufReader::new(bob.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.next().unwrap().replace("* you are ", "");
    // After this he has nothing to show but the message.
    lines.find(|line| line.ends_with(" is in reach")).unwrap();
    drop(lines);

    alice.types(&format!("/to {address}"));
    alice.types("hello");
    let output = bob.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains("cannot write the output"), "{said}");
    Person::start(folder.path(), "bob", &[]).sees(": hello");
}

#[cfg(unix)]
#[test]
fn all_that_is_made_in_a_home_that_others_can_read_is_private() {
    use std::os::unix::fs::MetadataExt;

    let folder = tempdir().unwrap();
    let home = folder.path().join("bob");
    fs::create_dir(&home).unwrap();
    let (mut bob, place) = listening(folder.path(), "bob");
    let mut alice = Person::start(folder.path(), "alice", &["--connect", &place]);
    bob.turns_to(&alice);
    alice.turns_to(&bob);
    fs::write(folder.path().join("note"), "text").unwrap();
    alice.types("/file note");
    bob.receives_a_file();

    for made in ["store", "key", "names", "files", "files/note"] {
        assert_eq!(fs::metadata(home.join(made)).unwrap().mode() & 0o077, 0, "{made}");
    }
}

#[test]
fn a_mistake_is_named_and_the_chat_goes_on() {
    let folder = tempdir().unwrap();
    let [mut alice, bob] = ["alice", "bob"].map(|name| Person::start(folder.path(), name, &[]));
    for (line, answer) in [
        ("hello", "choose whom to write to"),
        ("/dance", "there is no command /dance"),
        ("/to carol", "nobody is called carol"),
        (&format!("/to {}", &bob.address[..60]), "its checksum is wrong"),
        (&format!("/to {} bob", bob.address), "writing to bob"),
        ("/add bob", "not writing to a group"),
        ("/file missing", "cannot read missing"),
    ] {
        alice.types(line);
        alice.sees(answer);
    }
}

#[test]
fn a_home_opens_only_with_its_own_key() {
    let folder = tempdir().unwrap();
    Person::start(folder.path(), "alice", &["--key-file", "stick"]).quits();
    #[cfg(unix)]
    for private in ["alice", "stick"] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(fs::metadata(folder.path().join(private)).unwrap().mode() & 0o077, 0);
    }

    let mut chat = reprise(folder.path(), &["chat", "--home", "alice"]);
    assert_fails_saying(&mut chat, "cannot use the key file");
    fs::write(folder.path().join("alice/key"), "07".repeat(32)).unwrap();
    assert_fails_saying(&mut chat, "not the one that the store was made with");
}
