//! Login names and passwords: what they may be, and how they are stored.

use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

use crate::{
    http::{Code, Problem},
    players::{PlayerId, name::is_unseen},
    store::{Row, Sql, StoreResult},
};

const LOGIN_CHARS: RangeInclusive<usize> = 3..=64;
const PASSWORD_CHARS: RangeInclusive<usize> = 8..=256;

/// In NFKC and lower case, so that any keyboard types the same one.
#[derive(Clone)]
pub(super) struct Login(pub String);

/// In NFKC.
pub(super) struct Password(String);

pub(super) struct Stored {
    pub player: PlayerId,
    pub login: String,
    pub hash: String,
}

impl Login {
    pub fn typed(text: &str) -> Self {
        Self(text.trim().nfkc().collect::<String>().to_lowercase())
    }

    pub fn chosen(text: &str) -> Result<Self, Problem> {
        let login = Self::typed(text);
        check_length("login", &login.0, LOGIN_CHARS)?;
        if login.0.contains(is_unseen) {
            return Err(Code::InvalidInput.because("the login has a space or an unseen character"));
        }
        Ok(login)
    }
}

impl Password {
    pub fn typed(text: &str) -> Self {
        Self(text.nfkc().collect())
    }

    pub fn chosen(text: &str, login: &Login) -> Result<Self, Problem> {
        let password = Self::typed(text);
        check_length("password", &password.0, PASSWORD_CHARS)?;
        if Login::typed(text).0 == login.0 {
            return Err(Code::InvalidInput.because("the password is the same as the login"));
        }
        Ok(password)
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

fn check_length(what: &str, text: &str, allowed: RangeInclusive<usize>) -> Result<(), Problem> {
    let (length, least, most) = (text.chars().count(), allowed.start(), allowed.end());
    if allowed.contains(&length) {
        return Ok(());
    }
    let detail = format!("the {what} has {length} characters; it must have {least} to {most}");
    Err(Code::InvalidInput.because(detail))
}

pub(super) fn of(sql: &Sql, player: PlayerId) -> StoreResult<Option<Stored>> {
    let query = "SELECT player_id, login, hash FROM passwords WHERE player_id = $1";
    sql.optional(query, &[&player.0], take)
}

pub(super) fn find(sql: &Sql, login: &Login) -> StoreResult<Option<Stored>> {
    sql.optional("SELECT player_id, login, hash FROM passwords WHERE login = $1", &[&login.0], take)
}

fn take(row: &mut Row) -> StoreResult<Stored> {
    Ok(Stored { player: PlayerId(row.take()?), login: row.take()?, hash: row.take()? })
}

pub(super) fn set(sql: &Sql, player: PlayerId, login: &Login, hash: &str) -> StoreResult<()> {
    let query = "INSERT INTO passwords (player_id, login, hash) VALUES ($1, $2, $3)
                 ON CONFLICT (player_id) DO UPDATE SET login = $2, hash = $3";
    sql.run(query, &[&player.0, &login.0, &hash])
}
