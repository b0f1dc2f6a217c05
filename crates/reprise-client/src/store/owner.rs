//! Whose store it is. Its conversations are of no use under any other identity.

use zeroize::Zeroizing;

use super::{ClientStore, LoadError, StoreError};
use crate::{Identity, Result, random};

/// The record's first byte, which the identity's secret follows.
const KEPT_HERE: u8 = 1;
/// Or its address, when the app keeps the secret.
const KEPT_BY_THE_APP: u8 = 2;

/// The identity that the store was first opened with: the app's, or else one that is made now.
pub(crate) fn identity(store: &mut dyn ClientStore, apps: Option<&Identity>) -> Result<Identity> {
    let record = match store.owner()? {
        Some(record) => Zeroizing::new(record),
        None => adopt(store, apps)?,
    };
    let fields = record.split_first().and_then(|(&kind, key)| Some((kind, key.try_into().ok()?)));
    let identity = match fields {
        Some((KEPT_HERE, secret)) => Some(Identity::from_secret(secret))
            .filter(|kept| apps.is_none_or(|apps| apps.address() == kept.address())),
        Some((KEPT_BY_THE_APP, address)) => {
            apps.filter(|apps| apps.address().to_bytes() == address).cloned()
        }
        _ => return Err(unknown_kind(&record).into()),
    };
    Ok(identity.ok_or(StoreError::WrongIdentity)?)
}

fn unknown_kind(record: &[u8]) -> StoreError {
    match record.first() {
        Some(&format) if format > KEPT_BY_THE_APP => LoadError { format }.into(),
        _ => StoreError::Damaged("its identity is malformed".into()),
    }
}

fn adopt(store: &mut dyn ClientStore, apps: Option<&Identity>) -> Result<Zeroizing<Vec<u8>>> {
    let (kind, key) = match apps {
        Some(identity) => (KEPT_BY_THE_APP, identity.address().to_bytes()),
        None => (KEPT_HERE, random::bytes()?),
    };
    let record = Zeroizing::new([&[kind], &key[..]].concat());
    store.set_owner(&record)?;
    Ok(record)
}
