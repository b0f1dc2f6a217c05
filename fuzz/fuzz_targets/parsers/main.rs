//! Whatever a parser is given, it does not panic, and what it accepts is written back as it was read.
//!
//! `PARSER` names the one to fuzz. They share a binary, since each would take longer to link than to
//! get its first million inputs.

#![no_main]

mod flash;
mod frames;
mod records;
mod runs;
mod telemetry;
mod text;

use std::{env, sync::LazyLock};

use arbitrary::{Arbitrary, Unstructured};
use libfuzzer_sys::fuzz_target;

type Parser = fn(&[u8]);

/// `cargo xtask fuzz` reads the names from here.
const PARSERS: &[(&str, Parser)] = &[
    ("tape", |bytes| given(bytes, runs::tape)),
    ("letter", runs::letter),
    ("timeline", |bytes| given(bytes, runs::timeline)),
    ("batch", telemetry::batch),
    ("telemetry_records", |bytes| given(bytes, telemetry::records)),
    ("sealed_frames", frames::sealed),
    ("leaf_frames", frames::leaf),
    ("ciphers", |bytes| given(bytes, frames::ciphers)),
    ("key_package", |bytes| given(bytes, frames::key_package)),
    ("serial", |bytes| given(bytes, frames::serial)),
    ("addresses", |bytes| given(bytes, text::addresses)),
    ("flash", |bytes| given(bytes, flash::store)),
    ("node_records", |bytes| given(bytes, records::node)),
];

static CHOSEN: LazyLock<Parser> = LazyLock::new(|| {
    let name = env::var("PARSER").unwrap_or_default();
    PARSERS.iter().find(|(known, _)| *known == name).expect("PARSER names a parser").1
});

fuzz_target!(|bytes: &[u8]| CHOSEN(bytes));

fn given<'a, T: Arbitrary<'a>>(bytes: &'a [u8], parser: fn(T)) {
    T::arbitrary_take_rest(Unstructured::new(bytes)).into_iter().for_each(parser);
}

/// A change to bytes that would be too hard to find from nothing.
#[derive(Debug, Arbitrary)]
enum Edit<'a> {
    Flip { at: u16, bits: u8 },
    Splice { at: u16, removed: u8, added: &'a [u8] },
}

impl Edit<'_> {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let len = bytes.len();
        match *self {
            Self::Flip { at, bits } if len > 0 => bytes[usize::from(at) % len] ^= bits,
            Self::Flip { .. } => {}
            Self::Splice { at, removed, added } => {
                let at = usize::from(at) % (len + 1);
                bytes.splice(at..len.min(at + usize::from(removed)), added.iter().copied());
            }
        }
    }

    /// For a record that ends in its CRC-32, which is made good.
    fn apply_under_checksum(&self, record: &mut Vec<u8>) {
        record.truncate(record.len().saturating_sub(size_of::<u32>()));
        self.apply(record);
        record.extend(crc32fast::hash(record).to_le_bytes());
    }
}
