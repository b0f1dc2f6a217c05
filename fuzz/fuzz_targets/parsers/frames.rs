//! What crosses a link.

use std::sync::LazyLock;

use reprise_courier::MessageId;
use reprise_leaf::{
    serial::{self, Decoder, MAX_PACKET_BYTES},
    wire::{Greeting, Word},
};
use reprise_node::{
    hop::Hop,
    wire::{Control, Letter, Sealed, decode, encode},
};
use reprise_seal::{Envelope, FileCipher, Identity, KeyPackage, RecordCipher};

use crate::{Edit, records::CONVERSATION};

/// Postcard takes padded numbers, so it is the second writing that must equal the first.
macro_rules! reads_back {
    ($bytes:expr, $read:expr, $write:expr) => {
        if let Some(written) = $read($bytes).into_iter().map(|value| $write(&value)).next() {
            let again = $read(&written).into_iter().map(|value| $write(&value)).next();
            assert_eq!(again, Some(written));
        }
    };
}

pub fn sealed(bytes: &[u8]) {
    reads_back!(bytes, Hop::decode, Hop::encode);
    reads_back!(bytes, decode::<Letter>, encode);
    reads_back!(bytes, decode::<Control>, encode);
    reads_back!(bytes, decode::<Sealed>, encode);
    reads_back!(bytes, MessageId::from_bytes, |id: &MessageId| id.to_bytes());
}

pub fn leaf(bytes: &[u8]) {
    reads_back!(bytes, Greeting::decode, Greeting::encode);
    reads_back!(bytes, Word::decode, encode);
}

/// Each opens what it was given, and nothing that was changed.
pub fn ciphers((edits, plain): (Vec<Edit>, &[u8])) {
    static ENVELOPES: LazyLock<[Envelope; 2]> = LazyLock::new(|| {
        let [alice, bob] = [1, 2].map(|n| Identity::from_secret([n; 32]));
        [Envelope::between(&alice, bob.address()), Envelope::between(&bob, alice.address())]
    });
    let check = |sealed: Vec<u8>, open: &mut dyn FnMut(Vec<u8>) -> Option<Vec<u8>>| {
        let mut edited = sealed.clone();
        edits.iter().for_each(|edit| edit.apply(&mut edited));
        let expected = (edited == sealed).then_some(plain);
        assert_eq!(open(edited).as_deref(), expected);
    };

    check(ENVELOPES[0].wrap(plain), &mut |packet| ENVELOPES[1].open(&packet).ok());
    let mut records = RecordCipher::new(&[3; 64]);
    check(records.encrypt(b"place", plain), &mut |stored| records.decrypt(b"place", &stored));
    let mut file = plain.to_vec();
    FileCipher::encrypting(&[4; 32]).apply(&mut file).expect("it is one segment");
    check(file, &mut |mut file| {
        FileCipher::decrypting(&[4; 32]).apply(&mut file).ok().map(|()| file)
    });
}

pub fn key_package(edits: Vec<Edit>) {
    let genuine = &CONVERSATION.key_package;
    let mut bytes = genuine.clone();
    edits.iter().for_each(|edit| edit.apply(&mut bytes));
    let read = KeyPackage::read_valid(&bytes, CONVERSATION.me.address(), CONVERSATION.time);
    assert_eq!(read.is_ok(), bytes == *genuine);
}

/// No noise before a frame costs that frame.
pub fn serial((packet, noise): (&[u8], &[u8])) {
    let mut decoder = Decoder::new();
    let line = [noise, &serial::encode(packet)].concat();
    let heard: Vec<_> = line.into_iter().filter_map(|byte| decoder.push(byte)).collect();
    assert!(heard.iter().all(|packet| packet.len() <= MAX_PACKET_BYTES));
    assert!(packet.len() > MAX_PACKET_BYTES || heard.last().is_some_and(|last| last == packet));
}
