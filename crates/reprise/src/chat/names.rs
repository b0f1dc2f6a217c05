//! What devices and groups are called on the screen. Only the user gives names, so that nobody can
//! choose to look like somebody else.

use std::{
    collections::BTreeMap,
    fs,
    io::{ErrorKind, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use reprise_client::Recipient;

use super::home;

/// With 65 bits of an address in it, a short form is too costly to match on purpose.
const SHORT_CHARS: usize = 16;
const MAX_NAME_CHARS: usize = 32;
/// Anyone nearby can claim address after address.
const MAX_SHORT_FORMS: usize = 10_000;

pub struct Names {
    file: PathBuf,
    given: BTreeMap<String, Recipient>,
    shown: BTreeMap<String, Recipient>,
}

impl Names {
    pub fn load(file: PathBuf) -> Result<Self> {
        let read = || {
            let text = match fs::read_to_string(&file) {
                Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
                text => text?,
            };
            let lines = text.lines().filter_map(|line| line.split_once(' '));
            lines.map(|(name, address)| Ok((name.into(), parse(address)?))).collect::<Result<_>>()
        };
        let given = read().with_context(|| format!("cannot read {}", file.display()))?;
        Ok(Self { file, given, shown: BTreeMap::new() })
    }

    /// Its name, or else the start of its address if that is no other's.
    pub fn of(&mut self, peer: Recipient) -> String {
        if let Some((name, _)) = self.given.iter().find(|&(_, &named)| named == peer) {
            return name.clone();
        }
        let full = peer.to_string();
        let short = &full[..SHORT_CHARS];
        if self.shown.len() < MAX_SHORT_FORMS {
            self.shown.entry(short.into()).or_insert(peer);
        }
        if self.shown.get(short) == Some(&peer) { short.into() } else { full }
    }

    /// Reads a whole address, or anything that [`of`](Self::of) has returned.
    pub fn find(&self, who: &str) -> Result<Recipient> {
        match self.given.get(who).or(self.shown.get(who)) {
            Some(&peer) => Ok(peer),
            None if is_an_address(who) => parse(who),
            None => bail!("nobody is called {who}"),
        }
    }

    pub fn check(&self, name: &str) -> Result<()> {
        let allowed = |c: char| c.is_alphanumeric() || "-_".contains(c);
        ensure!(
            name.chars().all(allowed) && name.chars().count() <= MAX_NAME_CHARS,
            "a name is up to {MAX_NAME_CHARS} letters, digits, - and _"
        );
        ensure!(name != "you", "the name you is taken");
        ensure!(!is_an_address(name), "a name must not look like an address");
        ensure!(!self.given.contains_key(name), "the name {name} is taken");
        Ok(())
    }

    pub fn give(&mut self, peer: Recipient, name: &str) -> Result<()> {
        if self.given.get(name) == Some(&peer) {
            return Ok(());
        }
        self.check(name)?;
        self.given.retain(|_, named| *named != peer);
        self.given.insert(name.into(), peer);
        let lines = self.given.iter().map(|(name, peer)| format!("{name} {peer}\n"));
        let draft = self.file.with_extension("draft");
        let file = home::private_file().create(true).truncate(true).open(&draft);
        let saved = file.and_then(|mut file| file.write_all(String::from_iter(lines).as_bytes()));
        saved.and_then(|()| fs::rename(draft, &self.file)).context("cannot save the names")
    }

    pub fn named(&self) -> impl Iterator<Item = Recipient> {
        self.given.values().copied()
    }
}

fn is_an_address(text: &str) -> bool {
    ["rp1", "rpg1"].iter().any(|prefix| text.to_lowercase().starts_with(prefix))
}

fn parse(text: &str) -> Result<Recipient> {
    text.parse().with_context(|| format!("{text} is not an address"))
}
