//! The file that tells whether a key is the store's. It is outside the database, which even being
//! opened may change.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::Path,
};

use hkdf::Hkdf;
use reprise_seal::RecordCipher;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::DATABASE;
use crate::{StoreError, StoreKey, random, store::sync_folder};

const NAME: &str = "header";
const VERSION: u8 = 1;

/// Returns the store's cipher. A folder with no store yet gets a header for this key.
pub(super) fn unlock(folder: &Path, key: &StoreKey) -> Result<RecordCipher, StoreError> {
    let header = match fs::read(folder.join(NAME)) {
        Err(error) if error.kind() == ErrorKind::NotFound => create(folder, key)?,
        read => read?,
    };
    let damaged = || StoreError::Damaged(format!("its file `{NAME}` fails its checksum"));
    let checked = header.split_last_chunk::<32>();
    let checked = checked.filter(|(fields, checksum)| Sha256::digest(fields) == **checksum);
    let (&version, fields) = checked.and_then(|(all, _)| all.split_first()).ok_or_else(damaged)?;
    if version != VERSION {
        return Err(StoreError::NewerSchema { found: version.into(), known: VERSION.into() });
    }
    let (salt, check) = fields.split_first_chunk().ok_or_else(damaged)?;
    if *check != *key_check(key, salt) {
        return Err(StoreError::WrongKey);
    }
    Ok(RecordCipher::new(&derive(key, salt, "reprise store records")))
}

fn create(folder: &Path, key: &StoreKey) -> Result<Vec<u8>, StoreError> {
    if folder.join(DATABASE).exists() {
        return Err(StoreError::Damaged(format!("its file `{NAME}` is missing")));
    }
    let salt = random::bytes().map_err(|error| StoreError::Failed(error.to_string()))?;
    let mut header = [&[VERSION][..], &salt, &*key_check(key, &salt)].concat();
    header.extend(Sha256::digest(&header));

    let draft = folder.join(NAME).with_extension("draft");
    let mut file = File::create(&draft)?;
    file.write_all(&header)?;
    file.sync_all()?;
    fs::rename(draft, folder.join(NAME))?;
    sync_folder(folder)?;
    Ok(header)
}

fn key_check(key: &StoreKey, salt: &[u8; 32]) -> Zeroizing<[u8; 32]> {
    derive(key, salt, "reprise store key check")
}

/// With the salt, two stores under one key have nothing in common.
fn derive<const N: usize>(key: &StoreKey, salt: &[u8; 32], purpose: &str) -> Zeroizing<[u8; N]> {
    let mut derived = Zeroizing::new([0; N]);
    let hkdf = Hkdf::<Sha256>::new(Some(salt), key.as_bytes());
    hkdf.expand(purpose.as_bytes(), &mut *derived).expect("HKDF gives up to 8,160 bytes");
    derived
}
