use std::ffi::c_char;

use reprise_client::{Client, Config, StoreKey, games::Games};

use crate::{
    failure::{Failure, Result, free, guard},
    header::KEY_BYTES,
    pointers::{Out, Text, array, emptied, fill, required},
    strings::Strings,
};

pub struct RepriseClient {
    pub games: Games,
    strings: Strings,
}

/// # Safety
/// `key` is NULL, or has room for `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reprise_key_generate(key: *mut u8, length: u32) -> i32 {
    guard(|| {
        check_key_length(length)?;
        let new = StoreKey::generate()?;
        // SAFETY: the caller vouches for `length` bytes, which is what a key has.
        unsafe { fill(key, new.as_bytes(), "key") }
    })
}

/// # Safety
/// `key` is NULL, or has `key_length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reprise_client_open(
    folder: Text<'_>,
    key: *const u8,
    key_length: u32,
    url: Text<'_>,
    client: Out<'_, Option<Box<RepriseClient>>>,
) -> i32 {
    guard(|| {
        let client = emptied(client, "client")?;
        let (folder, url) = (folder.required("folder")?, url.required("url")?);
        if folder.is_empty() {
            return Err(Failure::invalid("folder is empty"));
        }
        check_key_length(key_length)?;
        // SAFETY: the caller vouches for it, and it is copied at once.
        let key = unsafe { array(key, key_length, "key") }?;
        let key = StoreKey::from_bytes(key.try_into().map_err(Failure::invalid)?);
        let games = Games::open(&Client::open(folder, &key, Config::default())?, url)?;
        *client = Some(Box::new(RepriseClient { games, strings: Strings::default() }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_client_free(client: Option<Box<RepriseClient>>) {
    free(client);
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_client_player(
    client: Option<&RepriseClient>,
    id: Out<'_, *const c_char>,
) -> i32 {
    guard(|| {
        let (client, id) = (required(client, "client")?, required(id, "id")?);
        id.write(client.strings.lend(&client.games.player()?.id));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_client_rename(client: Option<&RepriseClient>, name: Text<'_>) -> i32 {
    guard(|| {
        required(client, "client")?.games.rename(name.required("name")?)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_client_waiting(
    client: Option<&RepriseClient>,
    runs: Out<'_, u32>,
) -> i32 {
    guard(|| {
        let (client, runs) = (required(client, "client")?, required(runs, "runs")?);
        runs.write(client.games.waiting()?.len() as u32);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_client_network_is_back(client: Option<&RepriseClient>) -> i32 {
    guard(|| {
        required(client, "client")?.games.network_is_back();
        Ok(())
    })
}

fn check_key_length(length: u32) -> Result<()> {
    if length != KEY_BYTES.cast_unsigned() {
        return Err(Failure::invalid(format!("a key has {KEY_BYTES} bytes, not {length}")));
    }
    Ok(())
}
