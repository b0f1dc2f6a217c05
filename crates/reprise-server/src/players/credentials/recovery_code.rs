//! Recovery codes: too random to guess, so a fast hash is enough, and no stranger can lock one.

use std::fmt;

use crate::{
    http::{Code, Problem},
    players::PlayerId,
    random,
    store::{Sql, StoreResult},
    token,
};

/// Crockford's base 32, which has no letter that is read as a digit.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
/// 125 bits.
const CHARS: usize = 25;
const GROUP_CHARS: usize = 5;

pub(super) struct RecoveryCode(String);

impl RecoveryCode {
    pub fn draw() -> Result<Self, Problem> {
        let pick = |byte: u8| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
        Ok(Self(random::bytes::<CHARS>()?.into_iter().map(pick).collect()))
    }

    /// Reads a code as it is copied from paper: in any case, with any separators.
    pub fn typed(text: &str) -> Result<Self, Problem> {
        let read = |c: char| match c.to_ascii_uppercase() {
            'O' => '0',
            'I' | 'L' => '1',
            c => c,
        };
        let code: String = text.chars().filter(char::is_ascii_alphanumeric).map(read).collect();
        if code.len() != CHARS {
            let detail =
                format!("a recovery code has {CHARS} letters and digits, not {}", code.len());
            return Err(Code::InvalidInput.because(detail));
        }
        Ok(Self(code))
    }

    pub fn hash(&self) -> [u8; 32] {
        token::hash(&self.0)
    }

    /// What only the one who sent this code with this key can compute.
    pub fn hash_with(&self, retry_key: &str) -> [u8; 32] {
        token::hash(&format!("{} {retry_key}", self.0))
    }
}

impl fmt::Display for RecoveryCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups = (0..CHARS).step_by(GROUP_CHARS).map(|at| &self.0[at..at + GROUP_CHARS]);
        f.write_str(&groups.collect::<Vec<_>>().join("-"))
    }
}

pub(super) fn wrong() -> Problem {
    Code::WrongCredentials.because("the recovery code is wrong, or was used or replaced")
}

pub(super) fn hash_of(sql: &Sql, player: PlayerId) -> StoreResult<Option<[u8; 32]>> {
    let query = "SELECT sha256 FROM recovery_codes WHERE player_id = $1";
    sql.optional(query, &[&player.0], |row| row.take())
}

pub(super) fn set(sql: &Sql, player: PlayerId, code: &RecoveryCode) -> StoreResult<()> {
    let query = "INSERT INTO recovery_codes (player_id, sha256) VALUES ($1, $2)
                 ON CONFLICT (player_id) DO UPDATE SET sha256 = $2, retry_sha256 = NULL";
    sql.run(query, &[&player.0, &code.hash()])
}

/// Replaces a code, or the one that a lost answer to the same request held, and says whose it was.
pub(super) fn use_up(
    sql: &Sql,
    hash: [u8; 32],
    retry_hash: Option<[u8; 32]>,
    next: &RecoveryCode,
) -> StoreResult<Option<PlayerId>> {
    sql.optional(
        "UPDATE recovery_codes SET sha256 = $3, retry_sha256 = $2
         WHERE sha256 = $1 OR retry_sha256 = $2 RETURNING player_id",
        &[&hash, &retry_hash, &next.hash()],
        |row| row.take().map(PlayerId),
    )
}
