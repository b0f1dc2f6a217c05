//! The player, who is made when first needed, and this device's binding to them.

use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ureq::http::Method;

use super::{
    Core, Error, Games, Result,
    api::from_text,
    bell::Bell,
    ledger::{self, Ledger},
    sorting,
};
use crate::{Address, link::Stop};

pub(super) const ACCOUNT: &str = "games/account";

/// Whose runs they are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// It never changes.
    pub id: String,
    /// What boards show. It is the player's own text.
    pub name: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Account {
    /// What runs are addressed to.
    pub server: Address,
    pub token: String,
    player: Player,
    is_bound: bool,
}

#[derive(Default)]
pub(super) struct Keeper {
    /// As it is on disk.
    stored: Mutex<Option<Account>>,
    signing_up: Mutex<()>,
    made: Bell,
}

/// The server, or a device that it has bound.
#[derive(Deserialize)]
struct Addressed {
    #[serde(deserialize_with = "from_text")]
    address: Address,
}

#[derive(Deserialize)]
struct NewPlayer {
    #[serde(flatten)]
    player: Player,
    token: String,
}

impl Games {
    /// This store's player. Only the first call, which makes one, needs the network.
    pub fn player(&self) -> Result<Player> {
        Ok(self.0.core.account(None)?.player)
    }

    /// Changes the player's name, on every board. It needs the network.
    pub fn rename(&self, name: &str) -> Result<Player> {
        let (core, body) = (&self.0.core, json!({ "name": name }));
        let token = core.account(None)?.token;
        let player: Player =
            core.ask(|api| api.send(Method::PATCH, &["players", "me"], body).token(&token).json())?;
        core.edit_account(|account| account.player = player.clone())?;
        Ok(player)
    }
}

impl Core {
    pub fn load_account(&self) -> Result<()> {
        *self.account.stored.lock() = self.host.look(|host| ledger::read(host, ACCOUNT))?;
        Ok(())
    }

    pub fn stored_account(&self) -> Option<Account> {
        self.account.stored.lock().clone()
    }

    /// `None` at the stop.
    pub fn await_account(&self, stop: &Stop) -> Option<Account> {
        while !stop.is_raised() && self.stored_account().is_none() {
            self.account.made.wait(stop, Duration::MAX);
        }
        self.stored_account()
    }

    pub fn account(&self, timeout: Option<Duration>) -> Result<Account> {
        if let Some(account) = self.stored_account() {
            return Ok(account);
        }
        let _turn = match timeout {
            None => self.account.signing_up.lock(),
            Some(timeout) => (self.account.signing_up.try_lock_for(timeout))
                .ok_or_else(|| Error::Unreachable("it has not made the player yet".into()))?,
        };
        self.stored_account().map_or_else(|| self.sign_up(timeout), Ok)
    }

    /// Lets the server take a run that is sealed by this device as the player's.
    pub fn bind_device(&self) -> Result<()> {
        let Some(account) = self.stored_account().filter(|it| !it.is_bound) else { return Ok(()) };
        let parts = [&account.server.to_bytes(), account.player.id.as_bytes()];
        let signature = hex::encode(self.identity.sign("device binding 1", &parts).0);
        let path = ["players", "me", "devices", &self.identity.address().to_string()];
        let _: Addressed = self.ask(|api| {
            let request = api.send(Method::PUT, &path, json!({ "signature": signature }));
            request.token(&account.token).json()
        })?;
        self.edit_account(|account| account.is_bound = true)
    }

    fn sign_up(&self, timeout: Option<Duration>) -> Result<Account> {
        let account = self.ask(|api| {
            let Addressed { address } = api.get(&["server"], &[]).within(timeout).json()?;
            let request = api.send(Method::POST, &["players"], json!({}));
            let NewPlayer { player, token } = request.within(timeout).json()?;
            Ok(Account { server: address, token, player, is_bound: false })
        })?;
        self.host.transact(|host| Ledger::edit(host, |ledger, _| ledger.forget_tickets()))?;
        self.keep_account(&mut self.account.stored.lock(), account.clone())?;
        self.account.made.ring();
        self.upkeep.ring();
        self.host.look(sorting::install)?;
        Ok(account)
    }

    fn edit_account(&self, edit: impl FnOnce(&mut Account)) -> Result<()> {
        let mut stored = self.account.stored.lock();
        let Some(mut account) = stored.clone() else { return Ok(()) };
        edit(&mut account);
        self.keep_account(&mut stored, account)
    }

    fn keep_account(&self, stored: &mut Option<Account>, account: Account) -> Result<()> {
        *stored = Some(self.host.transact(move |host| {
            ledger::write(host, ACCOUNT, &account);
            Ok(account)
        })?);
        Ok(())
    }
}
