//! Names, which apps know as text. One that does not parse fails the call that it was given to.

use std::{fmt::Display, str::FromStr};

use reprise_client::{Address, GroupId, MessageId, Recipient};

use crate::error::{RepriseError, Result};

uniffi::custom_type!(Address, String, {
    remote,
    lower: |address| address.to_string(),
    try_lift: |text| Ok(parse(&text, "a device's address")?),
});

uniffi::custom_type!(GroupId, String, {
    remote,
    lower: |group| group.to_string(),
    try_lift: |text| Ok(parse(&text, "a group's id")?),
});

uniffi::custom_type!(Recipient, String, {
    remote,
    lower: |recipient| recipient.to_string(),
    try_lift: |text| Ok(parse(&text, "a device's address or a group's id")?),
});

uniffi::custom_type!(MessageId, String, {
    remote,
    lower: |id| hex::encode(id.to_bytes()),
    try_lift: |text| {
        let id = hex::decode(text).ok().and_then(|bytes| MessageId::from_bytes(&bytes));
        Ok(id.ok_or_else(|| RepriseError::InvalidInput("that is not a message's id".into()))?)
    },
});

fn parse<T: FromStr<Err: Display>>(text: &str, what: &str) -> Result<T> {
    text.parse().map_err(|why| RepriseError::InvalidInput(format!("that is not {what}: {why}")))
}
