//! The format, against a receipt that Node.js signed with the example key of RFC 8037.

#![allow(clippy::unwrap_used)]

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reprise_protocol::Level;
use reprise_receipt::{PublicKeys, Receipt, ReceiptError, SecretKey};
use reprise_replay::Seed;
use serde_json::json;

const SECRET: &str = "nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A";
const PUBLIC: &str = "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo";
const SIGNED: &str = "\
    eyJhbGciOiJFZERTQSIsImtpZCI6IjExcVlBWUt4Q3JmViIsInR5cCI6InJlcHJpc2UtcmVjZWlwdC0xIn0.eyJydW4i\
    OiJyIiwicGxheWVyIjoicCIsImdhbWUiOiJnIiwidmVyc2lvbiI6InYiLCJzZWVkIjoiMTg0NDY3NDQwNzM3MDk1NTE2\
    MTUiLCJmcmFtZXMiOjMsInNoYTI1NiI6IjAwIiwiZmluaXNoZWQiOnRydWUsInN0YXRzIjp7ImxvdyI6LTkyMjMzNzIw\
    MzY4NTQ3NzU4MDgsIuWIhiI6OTIyMzM3MjAzNjg1NDc3NTgwN30sImxldmVsIjoib25saW5lIiwiaXNzdWVkX2F0X21z\
    Ijo1MDAsImFycml2ZWRfYXRfbXMiOjEwMDB9.wa6gKCn2R4rN_7OB_wVQEL0yoJ_WKsRZ2k-14PKEQ4McKutiziiqW7M\
    70RRlIlrxJoEcVta9eZXTe3q_Aln3CQ";

fn receipt() -> Receipt {
    Receipt {
        run: "r".into(),
        player: "p".into(),
        game: "g".into(),
        version: "v".into(),
        seed: Seed(u64::MAX),
        frames: 3,
        sha256: "00".into(),
        finished: true,
        stats: [("low".into(), i64::MIN), ("分".into(), i64::MAX)].into(),
        level: Level::Online,
        stocked: false,
        challenge: None,
        issued_at_ms: 500,
        arrived_at_ms: 1_000,
    }
}

fn keys(x: &str) -> PublicKeys {
    PublicKeys::from_json(&json!({ "kty": "OKP", "crv": "Ed25519", "x": x }).to_string()).unwrap()
}

#[test]
fn the_format_is_pinned_since_stored_signatures_depend_on_it() {
    let used_before_on_this_thread = SecretKey::from_secret(&[1; 32]).unwrap();
    used_before_on_this_thread.sign(&receipt()).unwrap();
    let secret = BASE64_URL_SAFE_NO_PAD.decode(SECRET).unwrap().try_into().unwrap();
    let key = SecretKey::from_secret(&secret).unwrap();
    assert_eq!(receipt().with_signature(key.public(), &key.sign(&receipt()).unwrap()), SIGNED);
    assert_eq!(keys(PUBLIC).open(SIGNED).unwrap(), receipt());
}

#[test]
fn no_character_of_a_receipt_can_be_changed_or_cut() {
    for (at, character) in SIGNED.char_indices() {
        let mut changed = SIGNED.to_owned();
        changed.replace_range(at..=at, if character == 'A' { "B" } else { "A" });
        assert!(keys(PUBLIC).open(&changed).is_err(), "changed at {at}");
        assert!(keys(PUBLIC).open(&SIGNED[..at]).is_err(), "cut at {at}");
    }
}

#[test]
fn only_the_key_that_signed_it_opens_it() {
    let (unrelated, same_id) = (PUBLIC.replace("11q", "22q"), PUBLIC.replace("HURo", "HURA"));
    assert!(matches!(keys(&unrelated).open(SIGNED), Err(ReceiptError::UnknownKey)));
    assert!(matches!(keys(&same_id).open(SIGNED), Err(ReceiptError::Forged)));
}

#[test]
fn what_is_no_key_is_named() {
    for (json, words) in [
        (json!({ "kty": "OKP", "crv": "Ed25519", "x": "AAAA" }), "not 32 bytes"),
        (json!({ "kty": "OKP", "crv": "X25519", "x": PUBLIC }), "not an Ed25519 key"),
        (json!({ "address": "rp1" }), "missing field `kty`"),
        (json!({ "receipt_keys": [] }), "not a list of keys"),
    ] {
        let error = PublicKeys::from_json(&json.to_string()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn mutations_of_a_receipt_or_of_its_keys_open_nothing_else() {
    let key = keys(PUBLIC);
    for text in mutants::of_text(SIGNED, 300) {
        assert_eq!(key.open(&text).is_ok(), text == SIGNED, "{text}");
    }
    let listed = json!({ "receipt_keys": [{ "kty": "OKP", "crv": "Ed25519", "x": PUBLIC }] });
    for json in mutants::of_text(&listed.to_string(), 300) {
        let opens = PublicKeys::from_json(&json).is_ok_and(|keys| keys.open(SIGNED).is_ok());
        assert!(!opens || json.contains(PUBLIC), "{json}");
    }
}
