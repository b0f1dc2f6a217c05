//! What people type and paste.

use std::{fmt::Debug, str::FromStr};

use bech32::{Bech32m, Hrp};
use reprise_leaf::{Label, Secrets};
use reprise_node::Recipient;
use reprise_seal::{Address, GroupId};
use reprise_telemetry::Name;

/// As typed, and with a good checksum.
pub fn addresses((typed, prefix, bytes): (&str, &str, &[u8])) {
    let checked = Hrp::parse(prefix).ok().and_then(|it| bech32::encode::<Bech32m>(it, bytes).ok());
    for text in [Some(typed), checked.as_deref()].into_iter().flatten() {
        reads_back::<Address>(text);
        reads_back::<GroupId>(text);
        reads_back::<Recipient>(text);
        reads_back::<Label>(text);
    }
    if let Ok(name) = Name::new(typed) {
        assert_eq!(name.as_str(), typed);
    }
    let record = [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
    if let Ok(secrets) = Secrets::from_bytes(&record) {
        assert_eq!(secrets.to_bytes(), record);
    }
}

fn reads_back<T: FromStr + ToString + PartialEq + Debug>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
}
