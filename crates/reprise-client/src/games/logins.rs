//! Reaching the same player from another device. `docs/players.md` is the manual.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ureq::http::Method;

use super::{Core, Games, Player, Result, account::NewPlayer, ledger};
use crate::random;

/// On disk until an answer is, so that a recovery code works again if its answer is lost.
const RETRY_KEY: &str = "games/retry-key";

/// A way to say which player one is.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Login<'a> {
    /// What [`Games::set_password`] was given.
    Password {
        /// The login name.
        login: &'a str,
        /// The password.
        password: &'a str,
    },
    /// It is used up, and [`SignedIn`] has the next.
    RecoveryCode(&'a str),
    /// A JSON Web Token from a studio that the server trusts.
    Studio(&'a str),
}

/// What a login gave.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignedIn {
    /// This store's player from now on.
    pub player: Player,
    /// The code that replaces the one that was used. Show it: it cannot be read again.
    pub recovery_code: Option<String>,
}

/// What a player who has a password must give to change how they sign in.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Proof<'a> {
    /// The player has no password.
    None,
    /// The password as it is now.
    Password(&'a str),
    /// It is used up, and the call returns the next.
    RecoveryCode(&'a str),
}

#[derive(Deserialize)]
struct LoginAnswer {
    #[serde(flatten)]
    new: NewPlayer,
    recovery_code: Option<String>,
}

#[derive(Deserialize)]
struct Changed {
    recovery_code: Option<String>,
}

#[derive(Deserialize)]
struct NewCode {
    recovery_code: String,
}

impl Games {
    /// Makes this store's player the one that `login` names. If that is another player, the stock
    /// of tickets is replaced, and it fails with [`RunsWaiting`](super::Error::RunsWaiting) while
    /// the present player has runs without a verdict. The same login can then be tried again.
    pub fn sign_in(&self, login: Login) -> Result<SignedIn> {
        let core = &self.0.core;
        let (way, body) = match login {
            Login::Password { login, password } => {
                ("password", json!({ "login": login, "password": password }))
            }
            Login::RecoveryCode(code) => {
                ("recovery-code", json!({ "recovery_code": code, "retry_key": core.retry_key()? }))
            }
            Login::Studio(jwt) => ("studio", json!({ "jwt": jwt })),
        };
        let LoginAnswer { new, recovery_code } =
            core.ask(|api| api.send(Method::POST, &["logins", way], body).json())?;
        let (player, token) = (new.player.clone(), new.token.clone());
        if let Err(error) = core.become_player(new) {
            // Enough tokens that nobody holds would push out those of the player's other devices.
            let path = ["players", "me", "tokens", "current"];
            core.api.send(Method::DELETE, &path, json!({})).token(&token).answer().ok();
            return Err(error);
        }
        if recovery_code.is_some() {
            // Failing here must not cost the player their next code.
            core.forget_retry_key().ok();
        }
        Ok(SignedIn { player, recovery_code })
    }

    /// Sets the player's login and password. Returns the next recovery code, if one was the proof.
    pub fn set_password(
        &self,
        login: &str,
        password: &str,
        proof: Proof,
    ) -> Result<Option<String>> {
        let body = proof.with(json!({ "login": login, "new_password": password }));
        Ok(self.change::<Changed>(Method::PUT, "password", body)?.recovery_code)
    }

    /// Makes a recovery code, and ends the one before it. Show it: it cannot be read again.
    pub fn new_recovery_code(&self, proof: Proof) -> Result<String> {
        let body = proof.with(json!({}));
        Ok(self.change::<NewCode>(Method::POST, "recovery-code", body)?.recovery_code)
    }

    /// Makes a studio's login lead to this player. Returns the next recovery code, if one was the
    /// proof.
    pub fn link_studio_login(&self, jwt: &str, proof: Proof) -> Result<Option<String>> {
        let body = proof.with(json!({ "jwt": jwt }));
        Ok(self.change::<Changed>(Method::PUT, "studio-login", body)?.recovery_code)
    }

    fn change<T: DeserializeOwned>(&self, method: Method, what: &str, body: Value) -> Result<T> {
        let token = self.0.core.account(None)?.token;
        self.0.core.ask(|api| api.send(method, &["players", "me", what], body).token(&token).json())
    }
}

impl Proof<'_> {
    fn with(self, mut body: Value) -> Value {
        match self {
            Self::None => {}
            Self::Password(password) => body["password"] = password.into(),
            Self::RecoveryCode(code) => body["recovery_code"] = code.into(),
        }
        body
    }
}

impl Core {
    fn retry_key(&self) -> Result<String> {
        let new = hex::encode(random::bytes::<16>()?);
        Ok(self.host.transact(move |host| {
            let key = ledger::read(host, RETRY_KEY)?.unwrap_or(new);
            ledger::write(host, RETRY_KEY, &key);
            Ok(key)
        })?)
    }

    fn forget_retry_key(&self) -> Result<()> {
        Ok(self.host.transact(|host| {
            host.set_record(RETRY_KEY, None);
            Ok(())
        })?)
    }
}
