//! What keeps packets for the devices and is not one of them: a relay, or Mallory's carrier.

use std::collections::VecDeque;

use reprise_node::{
    Named,
    hop::{Hop, NotHeld},
};
use reprise_seal::{KeyPackage, Time};

use super::{
    Dice, Fault,
    plan::{MALLORY, address, party_of},
};

/// Mail that has been pushed and not taken.
const WINDOW: usize = 16;

pub struct Holder {
    pub is_relay: bool,
    pub is_hostile: bool,
    /// Frames for devices, to be sent in this order.
    pub said: Vec<(usize, Vec<u8>)>,
    quota: usize,
    accounts: Vec<Account>,
    last_tag: u64,
    /// All that it was ever given, and for whom.
    tape: Vec<(usize, Mail)>,
    delayed: Vec<(usize, Mail)>,
}

#[derive(Default)]
struct Account {
    online: bool,
    mailbox: VecDeque<Mail>,
    one_time: Vec<KeyPackage>,
    last_resort: Option<KeyPackage>,
    handed_out: Vec<KeyPackage>,
}

#[derive(Clone)]
struct Mail {
    /// `None` until it is pushed.
    tag: Option<u64>,
    from: usize,
    expires: Time,
    packet: Vec<u8>,
}

impl Holder {
    pub fn new(dice: &mut Dice, devices: usize, is_relay: bool, is_hostile: bool) -> Self {
        Self {
            is_relay,
            is_hostile,
            said: Vec::new(),
            quota: dice.pick(&[40, 10_000]),
            accounts: (0..devices).map(|_| Account::default()).collect(),
            last_tag: 0,
            tape: Vec::new(),
            delayed: Vec::new(),
        }
    }

    pub fn connect(&mut self, device: usize) {
        self.disconnect(device);
        if self.is_relay {
            self.say(device, Hop::Challenge([device as u8; 32]));
        }
    }

    pub fn disconnect(&mut self, device: usize) {
        let account = &mut self.accounts[device];
        account.online = false;
        account.mailbox.iter_mut().for_each(|mail| mail.tag = None);
    }

    pub fn hear(&mut self, dice: &mut Dice, now: Time, device: usize, hop: Hop) {
        match hop {
            Hop::Login { .. } => {
                self.accounts[device].online = true;
                self.tell_stock(dice, now, device);
            }
            Hop::Hello { is_answer: false, challenge, last_resort, .. } => {
                self.accounts[device].online = true;
                self.accounts[device].last_resort = KeyPackage::read(last_resort).ok();
                self.say(
                    device,
                    Hop::Hello { is_answer: true, challenge, carries: true, last_resort },
                );
            }
            Hop::Publish { one_time, last_resort, replace } => {
                let account = &mut self.accounts[device];
                if replace {
                    (account.one_time, account.last_resort) = (Vec::new(), None);
                }
                let read = |bytes| KeyPackage::read(bytes).ok().filter(|it| it.expires() >= now);
                account.one_time.extend(one_time.into_iter().filter_map(read));
                account.last_resort = last_resort.and_then(read).or(account.last_resort.take());
                self.tell_stock(dice, now, device);
            }
            Hop::Claim { of } => {
                let package = party_of(of.peer()).and_then(|owner| self.claim(dice, now, owner));
                let package = package.as_ref().map(KeyPackage::as_bytes);
                self.say(device, Hop::Claimed { of, package });
            }
            Hop::Deposit { tag, to, lifetime_s, packet }
            | Hop::Forward { tag, to, lifetime_s, packet, .. } => {
                let from = if let Hop::Forward { from, .. } = hop { from } else { address(device) };
                let (Some(from), Some(to)) = (party_of(from.peer()), party_of(to.peer())) else {
                    return;
                };
                let expires = Time(now.0 + u64::from(lifetime_s));
                let mail = Mail { tag: None, from, expires, packet: packet.into() };
                match self.deposit(dice, to, mail) {
                    Some(Ok(())) => self.say(device, Hop::Took { tag }),
                    Some(Err(why)) => self.say(device, Hop::Refused { tag, why }),
                    None => {}
                }
            }
            Hop::Took { tag } => self.accounts[device].mailbox.retain(|it| it.tag != Some(tag)),
            _ => {}
        }
        self.push_mail(now);
    }

    /// Lets go of something that it has delayed, and replays what it has seen.
    pub fn meddle(&mut self, dice: &mut Dice, now: Time) {
        let delayed = self.delayed.pop_if(|_| dice.one_in(3));
        let replays =
            if !self.tape.is_empty() && self.does(dice, Fault::HolderReplays) { 4 } else { 0 };
        let replayed = (0..replays).map(|_| self.tape[dice.rng.usize(..self.tape.len())].clone());
        for (to, mail) in replayed.chain(delayed) {
            self.accounts[to].mailbox.push_back(Mail { expires: Time(u64::MAX), ..mail });
        }
        self.push_mail(now);
    }

    fn deposit(
        &mut self,
        dice: &mut Dice,
        mut to: usize,
        mut mail: Mail,
    ) -> Option<Result<(), NotHeld>> {
        let devices = self.accounts.len();
        if to == MALLORY || self.does(dice, Fault::HolderSaysNothing) {
            return None;
        }
        if self.is_hostile {
            self.tape.push((to, mail.clone()));
        }
        if self.accounts[to].mailbox.len() >= self.quota || self.does(dice, Fault::HolderRefuses) {
            return Some(Err(NotHeld::MailboxFull));
        }
        if self.does(dice, Fault::HolderAlters) {
            dice.damage(&mut mail.packet);
        }
        if self.does(dice, Fault::HolderRelabels) {
            mail.from = dice.rng.usize(..devices);
        }
        if self.does(dice, Fault::HolderMisroutes) {
            // Half the time back to its sender, as if from its recipient.
            (to, mail.from) = match dice.one_in(2) && mail.from < devices {
                true => (mail.from, to),
                false => (dice.rng.usize(..devices), mail.from),
            };
        }
        let is_same = |held: &Mail| (held.from, &held.packet) == (mail.from, &mail.packet);
        if self.does(dice, Fault::HolderDelays) {
            self.delayed.push((to, mail));
        } else if !self.does(dice, Fault::HolderLies)
            && !self.accounts[to].mailbox.iter().any(is_same)
        {
            self.accounts[to].mailbox.push_back(mail);
        }
        Some(Ok(()))
    }

    fn claim(&mut self, dice: &mut Dice, now: Time, mut owner: usize) -> Option<KeyPackage> {
        if self.does(dice, Fault::WrongKeyPackage) {
            owner = dice.rng.usize(..self.accounts.len());
        }
        if !self.accounts.get(owner)?.handed_out.is_empty()
            && self.does(dice, Fault::UsedKeyPackage)
        {
            return dice.any(self.accounts[owner].handed_out.iter()).cloned();
        }
        let account = &mut self.accounts[owner];
        account.one_time.retain(|package| package.expires() >= now);
        let package = account.one_time.pop().or_else(|| account.last_resort.clone())?;
        account.handed_out.push(package.clone());
        self.tell_stock(dice, now, owner);
        Some(package)
    }

    fn tell_stock(&mut self, dice: &mut Dice, now: Time, device: usize) {
        let account = &self.accounts[device];
        if !self.is_relay || !account.online {
            return;
        }
        let lasts = |it: &&KeyPackage| it.expires().since(now) >= KeyPackage::FRESH_FOR;
        let (one_time, last_resort) = match self.does(dice, Fault::WrongStock) {
            true => (dice.pick(&[0, u32::MAX]), dice.any(account.handed_out.iter())),
            false => {
                (account.one_time.iter().filter(lasts).count() as u32, account.last_resort.as_ref())
            }
        };
        let last_resort = last_resort.map(KeyPackage::as_bytes);
        self.said.push((device, Hop::Stock { one_time, last_resort }.encode()));
    }

    fn push_mail(&mut self, now: Time) {
        for (to, account) in self.accounts.iter_mut().enumerate().filter(|(_, it)| it.online) {
            account.mailbox.retain(|mail| mail.expires >= now);
            for mail in account.mailbox.iter_mut().take(WINDOW).filter(|it| it.tag.is_none()) {
                self.last_tag += 1;
                let (tag, from) = (*mail.tag.insert(self.last_tag), address(mail.from));
                self.said.push((to, Hop::Mail { tag, from, packet: &mail.packet }.encode()));
            }
        }
    }

    fn does(&self, dice: &mut Dice, fault: Fault) -> bool {
        self.is_hostile && dice.strikes(fault)
    }

    fn say(&mut self, device: usize, hop: Hop) {
        self.said.push((device, hop.encode()));
    }
}
