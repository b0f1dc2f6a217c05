//! How a stored value is written in an export.

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_seal::Address;
use serde_json::Value;

use crate::{
    config::instant,
    runs::decompress,
    store::{Column, Json, Row, StoreError, StoreResult},
};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    Number,
    Instant,
    Seed,
    Hex,
    Device,
    Document,
    Tape,
}

impl Kind {
    pub fn take(self, row: &mut Row) -> StoreResult<Value> {
        match self {
            Self::Text => map(row, |text: String| Ok(text)),
            Self::Number => map(row, |number: i64| Ok(number)),
            Self::Instant => map(row, |millis| Ok(instant(millis).to_string())),
            Self::Seed => map(row, |bits: i64| Ok(bits.cast_unsigned().to_string())),
            Self::Hex => map(row, |bytes: Vec<u8>| Ok(hex::encode(bytes))),
            Self::Device => {
                map(row, |key| Ok(Address::from_bytes(key).map_err(StoreError::new)?.to_string()))
            }
            Self::Document => map(row, |Json(value): Json<Value>| Ok(value)),
            Self::Tape => map(row, |stored: Vec<u8>| {
                Ok(BASE64_STANDARD.encode(decompress(&stored).map_err(StoreError::new)?))
            }),
        }
    }
}

fn map<Stored: Column, Shown: Into<Value>>(
    row: &mut Row,
    show: impl FnOnce(Stored) -> StoreResult<Shown>,
) -> StoreResult<Value> {
    Ok(row.take::<Option<Stored>>()?.map(show).transpose()?.into())
}
