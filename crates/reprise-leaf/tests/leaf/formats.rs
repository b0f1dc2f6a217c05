//! The label and the proof. The two that are pinned were also worked out in Python.

use reprise_courier::{Mtu, codec::encode};
use reprise_leaf::{
    Label, LabelError, Secrets,
    wire::{Greeting, Intent},
};
use reprise_seal::Identity;

const MANUAL: &str = include_str!("../../../../docs/leaf.md");
const LABEL: &str =
    "rpl132yw8ht5p8cetl2jmvknewjawt9xwzdlrk2pyxlnwjyqrdq0dawqxqcrqvpsxqcrqvpsxqcrqvpsx0pz7mc";
const PROOF: &str = "5c750f90680d52415f069ec724230594f8eba748fa1251a72db75b790274d4fb";

fn secrets() -> Secrets {
    Secrets::from_bytes(&encode(&([1_u8; 32], [3_u8; 16]))).expect("they are secrets")
}

#[test]
fn the_label_and_the_proof_are_as_the_manual_has_them() {
    let (label, phone) = (secrets().label(), Identity::from_secret([2; 32]).address());
    let Intent::Pair(proof) = Intent::pair(&label, &[4; 16], phone) else { panic!() };
    let proof: String = proof.map(|byte| format!("{byte:02x}")).concat();
    assert_eq!((&*label.to_string(), &*proof), (LABEL, PROOF));
    assert!(MANUAL.contains(LABEL) && MANUAL.contains(PROOF));
}

#[test]
fn a_label_is_read_in_either_case_and_with_no_character_wrong() {
    assert_eq!(format!(" {}\n", LABEL.to_uppercase()).parse(), Ok(secrets().label()));
    for at in 4..LABEL.len() {
        let (before, after) = (&LABEL[..at], &LABEL[at + 1..]);
        let other = if LABEL[at..].starts_with('q') { 'p' } else { 'q' };
        for text in [format!("{before}{other}{after}"), format!("{before}{after}")] {
            assert_eq!(text.parse::<Label>(), Err(LabelError::Checksum));
        }
    }
    for text in ["", "é", &secrets().label().address().to_string()] {
        assert_eq!(text.parse::<Label>(), Err(LabelError::Prefix));
    }
}

#[test]
fn secrets_are_kept_with_a_checksum_and_are_not_logged() {
    let mut bytes = secrets().to_bytes();
    assert_eq!(bytes.len(), Secrets::BYTES);
    bytes[40] ^= 1;
    for bytes in [&bytes[..], &[0xff; Secrets::BYTES], &[]] {
        assert_eq!(Secrets::from_bytes(bytes).err(), Some(LabelError::NotSecrets));
    }
    let (logged, address) =
        (format!("{:?}", (secrets(), secrets().label())), secrets().label().address());
    assert_eq!(logged, format!("(Secrets(Identity({address}), ..), Label({address}, ..))"));
}

#[test]
fn a_challenge_fits_the_smallest_packet() {
    let challenge = Greeting::Challenge { challenge: [0xff; _], connection: [0xff; _] };
    assert_eq!(challenge.encode().len(), Mtu::MIN.get());
}
