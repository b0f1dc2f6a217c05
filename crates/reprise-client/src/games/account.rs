//! The player, who is made when first needed, and this device's binding to them.

use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ureq::http::Method;

use super::{
    Core, Error, Games, Result,
    api::{Request, from_text},
    bell::Bell,
    ledger::{self, Ledger},
    sorting,
};
use crate::{Address, Named, link::Stop};

pub(super) const ACCOUNT: &str = "games/account";
/// More players than share a device within the life of a ticket.
const MAX_FORMER_PLAYERS: usize = 8;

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
    /// Those of the players before, the latest first. A leaf may still hold their tickets.
    pub former_tokens: Vec<String>,
    player: Player,
    is_bound: bool,
}

#[derive(Default)]
pub(super) struct Keeper {
    /// As it is on disk.
    stored: Mutex<Option<Account>>,
    signing_up: Mutex<()>,
    binding: Mutex<()>,
    made: Bell,
}

/// The server, or a device that it has bound.
#[derive(Deserialize)]
struct Addressed {
    #[serde(deserialize_with = "from_text")]
    address: Address,
}

/// A binding is dated by the server's clock, since the device's may be wrong.
#[derive(Deserialize)]
struct Dated {
    now: i64,
}

#[derive(Deserialize)]
pub(super) struct NewPlayer {
    #[serde(flatten)]
    pub player: Player,
    pub token: String,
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

    /// For a request that needs no player, and tells more to one.
    pub fn signed<'a>(&self, request: Request<'a>) -> Request<'a> {
        match self.stored_account() {
            Some(account) => request.token(&account.token),
            None => request,
        }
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
        // Otherwise the player before could be bound last.
        let _turn = self.account.binding.lock();
        let Some(account) = self.stored_account().filter(|it| !it.is_bound) else { return Ok(()) };
        let path = ["players", "me", "devices", &self.identity.address().to_string()];
        let _: Addressed = self.ask(|api| {
            let Dated { now } = api.get(&path[..3], &[]).token(&account.token).json()?;
            let (server, player) = (account.server.to_bytes(), account.player.id.as_bytes());
            let signature =
                self.identity.sign("device binding 1", &[&server, &now.to_be_bytes(), player]);
            let body = json!({ "signature": hex::encode(signature.0), "signed_at": now });
            api.send(Method::PUT, &path, body).token(&account.token).json()
        })?;
        self.edit_account(|now| now.is_bound |= now.player.id == account.player.id)
    }

    fn sign_up(&self, timeout: Option<Duration>) -> Result<Account> {
        let (server, new) = self.ask(|api| {
            let Addressed { address } = api.get(&["server"], &[]).within(timeout).json()?;
            Ok((address, api.send(Method::POST, &["players"], json!({})).within(timeout).json()?))
        })?;
        self.begin_account(server, new)
    }

    /// Takes a token from a login: the first player's, the same player's again, or another's.
    pub fn become_player(&self, new: NewPlayer) -> Result<()> {
        let _turn = self.account.signing_up.lock();
        match self.stored_account() {
            None => {
                let Addressed { address } = self.ask(|api| api.get(&["server"], &[]).json())?;
                self.begin_account(address, new)?;
            }
            Some(old) if old.player.id != new.player.id => self.replace_account(old, new)?,
            Some(_) => self.edit_account(|it| (it.player, it.token) = (new.player, new.token))?,
        }
        self.try_again_now();
        Ok(())
    }

    /// The device is bound to one player, so a carrier could not deliver the runs of the one before.
    fn replace_account(&self, old: Account, NewPlayer { player, token }: NewPlayer) -> Result<()> {
        let former = [old.token].into_iter().chain(old.former_tokens);
        let former_tokens = former.take(MAX_FORMER_PLAYERS).collect();
        let account = Account { server: old.server, token, former_tokens, player, is_bound: false };
        let mut stored = self.account.stored.lock();
        let replaced = self.host.transact(move |host| {
            let mut ledger = Ledger::read(host)?;
            let queued = host.node.outbox().filter(|it| it.id.peer() == account.server.peer());
            if let waiting @ 1.. = queued.count() + ledger.playing.len() {
                return Ok(Err(Error::RunsWaiting(waiting)));
            }
            ledger.forget_tickets();
            ledger.write(host);
            ledger::write(host, ACCOUNT, &account);
            Ok(Ok(account))
        });
        *stored = Some(replaced??);
        Ok(())
    }

    fn begin_account(
        &self,
        server: Address,
        NewPlayer { player, token }: NewPlayer,
    ) -> Result<Account> {
        let account = Account { server, token, former_tokens: Vec::new(), player, is_bound: false };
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
