//! Once a player has a password, a token alone cannot take the player over or delete them.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    hasher::Asker,
    password::{self, Password},
    recovery_code::{self, RecoveryCode},
};
use crate::{
    app::App,
    http::{Code, Guesser, Problem},
    players::{caller::Caller, tokens},
    store::{Batched, Sql, StoreResult},
};

/// One of the two is needed if the player has a password.
#[derive(Deserialize, ToSchema)]
pub(in crate::players) struct Proof {
    /// The password as it is now.
    password: Option<String>,
    /// It is used up, and the answer has the next.
    recovery_code: Option<String>,
}

/// A caller who has given what proof was due.
pub(in crate::players) struct Owner {
    caller: Caller,
    password_hash: Option<String>,
    code: Option<UsedCode>,
}

struct UsedCode {
    hash: [u8; 32],
    next: RecoveryCode,
}

impl Proof {
    pub async fn check(self, app: &App, caller: Caller) -> Result<Owner, Problem> {
        let stored = app.store.lookup(move |sql| password::of(sql, caller.player)).await?;
        let mut owner = Owner { caller, password_hash: stored.map(|it| it.hash), code: None };
        match (&owner.password_hash, self.password, self.recovery_code) {
            (None, ..) => {}
            (Some(_), None, None) => {
                return Err(Code::ProofRequired.because("this needs `password` or `recovery_code`"));
            }
            (Some(hash), Some(typed), _) => {
                app.rate_limits.guess(Guesser::Token(caller.token))?;
                let (asker, typed) = (Asker::Player(caller.player), Password::typed(&typed));
                if !app.hasher.verify(asker, typed, Some(hash.clone())).await? {
                    return Err(Code::WrongCredentials.because("the password is wrong"));
                }
            }
            (Some(_), None, Some(typed)) => {
                let hash = RecoveryCode::typed(&typed)?.hash();
                owner.code = Some(UsedCode { hash, next: RecoveryCode::draw()? });
            }
        }
        Ok(owner)
    }
}

impl Owner {
    /// Makes a change in a transaction in which the proof still holds. If the recovery code was the
    /// proof, and the change is not refused, it also gives the code that replaces it.
    pub async fn write<T: Send + 'static>(
        self,
        app: &App,
        change: impl FnOnce(&Sql) -> StoreResult<Result<T, Problem>> + Send + 'static,
    ) -> Result<(T, Option<String>), Problem> {
        let written = app.store.write(move |sql| {
            if let Some(refusal) = self.refusal(sql)? {
                return Ok(Err(refusal));
            }
            let changed = change(sql)?;
            let used = self.code.filter(|_| changed.is_ok());
            if let Some(UsedCode { hash, next }) = &used {
                recovery_code::use_up(sql, *hash, None, next)?;
            }
            Ok(changed.map(|value| (value, used.map(|code| code.next.to_string()))))
        });
        written.await?
    }

    fn refusal(&self, sql: &Sql) -> StoreResult<Option<Problem>> {
        let Caller { player, token, .. } = self.caller;
        if tokens::HolderOf(token).answer_alone(sql)?.is_none() {
            return Ok(Some(Code::Unauthenticated.because("the token has just been revoked")));
        }
        if password::of(sql, player)?.map(|it| it.hash) != self.password_hash {
            return Ok(Some(Code::WrongCredentials.because("the password has just been changed")));
        }
        let stored = recovery_code::hash_of(sql, player)?;
        let is_wrong = self.code.as_ref().is_some_and(|code| stored != Some(code.hash));
        Ok(is_wrong.then(recovery_code::wrong))
    }
}
