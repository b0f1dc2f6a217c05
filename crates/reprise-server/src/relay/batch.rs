//! The frames that a device sent in a row. They share a transaction, and are answered after it.

use std::{collections::BTreeSet, sync::Arc};

use reprise_node::hop::{Hop, MAX_PACKET_BYTES};
use reprise_seal::{Address, KeyPackage, Time};

use super::{
    ending::Ending,
    fate::Fate,
    queries::{
        key_packages::{self, MAX_ONE_TIME, NewPackage, Publication, Stock},
        mail::{self, NewMail},
    },
};
use crate::{
    app::App,
    carried,
    config::Millis,
    devices,
    store::{Bell, Sql, StoreResult},
};

pub(super) struct Batch {
    app: Arc<App>,
    device: Address,
    now: Millis,
    requests: Vec<Request>,
}

enum Request {
    Publish(Publication),
    Claim(Address),
    Deposit { tag: u64, to: Address, mail: Option<NewMail> },
    Took(i64),
}

pub(super) enum Answer {
    Stock(Stock),
    Claimed { of: Address, package: Option<Vec<u8>> },
    Deposit { tag: u64, fate: Fate },
}

#[derive(Default)]
struct Done {
    answers: Vec<Answer>,
    /// Whose mailbox or stock has changed.
    to_wake: BTreeSet<Address>,
    taken: u64,
}

impl Batch {
    pub fn new(app: Arc<App>, device: Address) -> Self {
        Self { now: app.config.clock.now(), app, device, requests: Vec::new() }
    }

    pub fn add(&mut self, hop: Hop) -> Result<(), Ending> {
        let request = match hop {
            Hop::Publish { one_time, .. } if one_time.len() > MAX_ONE_TIME => {
                return Err(Ending::TooLarge);
            }
            Hop::Publish { one_time, last_resort, replace } => Request::Publish(Publication {
                one_time: one_time.into_iter().filter_map(|bytes| self.own(bytes)).collect(),
                last_resort: last_resort.and_then(|bytes| self.own(bytes)),
                replace,
            }),
            Hop::Claim { of } => Request::Claim(of),
            Hop::Deposit { tag, to, lifetime_s, packet } => {
                let longest = self.app.config.relay.lifetime.as_secs();
                let expires_at = self.now + longest.min(lifetime_s.into()) as Millis * 1_000;
                let mail = (packet.len() <= MAX_PACKET_BYTES).then(|| {
                    NewMail::new(to.to_bytes(), self.device.to_bytes(), expires_at, packet.into())
                });
                Request::Deposit { tag, to, mail }
            }
            Hop::Took { tag } => Request::Took(tag.cast_signed()),
            Hop::Refused { .. } => return Ok(()),
            _ => return Err(Ending::Malformed),
        };
        self.requests.push(request);
        Ok(())
    }

    /// The answers, and whether the store worked. If it did not, every deposit is refused.
    pub async fn commit(self) -> (Vec<Answer>, StoreResult<()>) {
        if self.requests.is_empty() {
            return (Vec::new(), Ok(()));
        }
        let (app, refusals) = (self.app.clone(), self.refusals());
        let done = async {
            let servers_package = self.servers_package().await?;
            app.store.write(move |sql| self.carry_out(sql, servers_package)).await
        };
        match done.await {
            Ok(Done { answers, to_wake, taken }) => {
                to_wake
                    .iter()
                    .for_each(|owner| app.store.doorbells().ring(Bell::Mail(owner.to_bytes())));
                app.metrics.relay.taken.inc_by(taken);
                (answers, Ok(()))
            }
            Err(error) => (refusals, Err(error)),
        }
    }

    /// The server stocks none at its own relay, and gives its last-resort one if it is claimed.
    async fn servers_package(&self) -> StoreResult<Option<Vec<u8>>> {
        let server = self.app.courier.address;
        if !self.requests.iter().any(|it| matches!(*it, Request::Claim(of) if of == server)) {
            return Ok(None);
        }
        Ok(Some(carried::key_package(&self.app).await?.as_bytes().into()))
    }

    /// A key package of the device's own that is valid now.
    fn own(&self, bytes: &[u8]) -> Option<NewPackage> {
        let now = Time(self.now.unsigned_abs() / 1_000);
        let package = KeyPackage::read_valid(bytes, self.device, now)
            .inspect_err(|_| self.app.metrics.relay.refused_key_packages.inc())
            .ok()?;
        let Time(last_second) = package.expires().min(now.after(KeyPackage::LIFETIME));
        Some(NewPackage { bytes: bytes.into(), expires_at: (last_second as Millis + 1) * 1_000 })
    }

    fn refusals(&self) -> Vec<Answer> {
        let refusal = |request: &Request| match *request {
            Request::Deposit { tag, .. } => Some(Answer::Deposit { tag, fate: Fate::StoreFailed }),
            _ => None,
        };
        self.requests.iter().filter_map(refusal).collect()
    }

    fn carry_out(&self, sql: &Sql, servers_package: Option<Vec<u8>>) -> StoreResult<Done> {
        let (quotas, device, now) =
            (&self.app.config.relay.quotas, self.device.to_bytes(), self.now);
        let (server, mut done) = (self.app.courier.address, Done::default());
        for request in &self.requests {
            match *request {
                Request::Publish(ref publication) => {
                    key_packages::publish(sql, quotas, &device, publication)?;
                    done.answers.push(Answer::Stock(key_packages::stock(sql, &device, now)?));
                }
                Request::Claim(of) if of == server => {
                    done.answers.push(Answer::Claimed { of, package: servers_package.clone() });
                }
                Request::Claim(of) => {
                    let may_use_one_up = || self.app.relay.pace.may_claim(self.device, of);
                    let package = key_packages::claim(sql, &of.to_bytes(), now, may_use_one_up)?;
                    done.to_wake.insert(of);
                    done.answers.push(Answer::Claimed { of, package });
                }
                Request::Deposit { tag, to, .. }
                    if to == server && devices::find(sql, self.device)?.is_none() =>
                {
                    done.answers.push(Answer::Deposit { tag, fate: Fate::NotBound });
                }
                Request::Deposit { tag, to, ref mail } => {
                    let deposit = |mail| mail::deposit(sql, quotas, mail, now);
                    let fate = mail.as_ref().map_or(Ok(Fate::TooLarge), deposit)?;
                    done.to_wake.extend((fate == Fate::Stored).then_some(to));
                    done.answers.push(Answer::Deposit { tag, fate });
                }
                Request::Took(id) => done.taken += u64::from(mail::remove(sql, &device, id)?),
            }
        }
        Ok(done)
    }
}

impl Answer {
    pub fn encode(&self) -> Vec<u8> {
        let hop = match *self {
            Self::Stock(Stock { one_time, ref last_resort }) => {
                Hop::Stock { one_time, last_resort: last_resort.as_deref() }
            }
            Self::Claimed { of, ref package } => Hop::Claimed { of, package: package.as_deref() },
            Self::Deposit { tag, fate } => {
                fate.refusal().map_or(Hop::Took { tag }, |why| Hop::Refused { tag, why })
            }
        };
        hop.encode()
    }
}
