//! The secret halves of the key packages that a device has handed out.

use alloc::{boxed::Box, vec::Vec};
use core::{fmt, mem};

use mls_rs::{ExtensionList, MlsMessage};
use mls_rs_core::key_package::KeyPackageData;
use serde::{Deserialize, Serialize};

use super::{Device, KeyPackage, shelf::Shelf, tray::Tray};
use crate::{Refusal, Time};

/// The start of a key package's reference, which is a hash.
type Id = [u8; 12];

/// A key package and its secret keys, as it is stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct PrivateKeyPackage {
    #[serde(with = "serde_bytes")]
    reference: Vec<u8>,
    #[serde(with = "serde_bytes")]
    public: Vec<u8>,
    init_key: [u8; 32],
    leaf_key: [u8; 32],
    made: Time,
    last_resort: bool,
}

impl PrivateKeyPackage {
    fn expires(&self) -> Time {
        self.made.after(KeyPackage::LIFETIME)
    }

    fn is_fresh(&self, now: Time) -> bool {
        self.made.before(KeyPackage::BACKDATED) <= now
            && self.expires().since(now) >= KeyPackage::FRESH_FOR
    }
}

impl Drop for PrivateKeyPackage {
    fn drop(&mut self) {
        zeroize::Zeroize::zeroize(&mut self.init_key);
        zeroize::Zeroize::zeroize(&mut self.leaf_key);
    }
}

impl fmt::Debug for PrivateKeyPackage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKeyPackage").field("made", &self.made).finish_non_exhaustive()
    }
}

/// Every key package of a device that may yet be used.
#[derive(Debug, Default)]
pub struct Keyring {
    /// Boxed, so that growing leaves no copy of a secret behind.
    packages: Vec<(Id, Box<PrivateKeyPackage>)>,
    changed: Vec<Id>,
}

impl Keyring {
    /// A new package, which is deleted when it has been used.
    pub fn one_time(&mut self, device: &Device, now: Time) -> Result<KeyPackage, Refusal> {
        self.generate(device, now, false)
    }

    /// The package that anyone may use, any number of times. A new one takes over halfway through
    /// its life.
    pub fn last_resort(&mut self, device: &Device, now: Time) -> Result<KeyPackage, Refusal> {
        let fresh = self.all().find(|kept| kept.last_resort && kept.is_fresh(now));
        match fresh {
            Some(kept) => KeyPackage::read(&kept.public),
            None => self.generate(device, now, true),
        }
    }

    /// Whether a package is one of these, and has not been used.
    pub fn holds(&self, package: &[u8]) -> bool {
        self.all().any(|kept| kept.public == package)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.packages.len()
    }

    /// Deletes the secrets of those that have expired.
    pub fn sweep(&mut self, now: Time) {
        self.delete(&|_, kept| kept.expires() < now);
    }

    /// Deletes the secrets of those whose public bytes are `unwanted`.
    pub fn withdraw(&mut self, unwanted: &dyn Fn(&[u8]) -> bool) {
        self.delete(&|_, kept| unwanted(&kept.public));
    }

    fn delete(&mut self, which: &dyn Fn(Id, &PrivateKeyPackage) -> bool) {
        while let Some(at) = self.packages.iter().position(|(id, kept)| which(*id, kept)) {
            let (id, _) = self.packages.remove(at);
            self.note(id);
        }
    }

    fn note(&mut self, id: Id) {
        if !self.changed.contains(&id) {
            self.changed.push(id);
        }
    }

    fn all(&self) -> impl Iterator<Item = &PrivateKeyPackage> {
        self.packages.iter().map(|(_, kept)| &**kept)
    }

    fn get(&self, id: Id) -> Option<&PrivateKeyPackage> {
        self.packages.iter().find(|&&(other, _)| other == id).map(|(_, kept)| &**kept)
    }

    /// Whether there is anything to [store](Self::take_changes).
    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    /// What must be stored, or with `None` deleted, before any package leaves the device.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (Id, Option<&PrivateKeyPackage>)> {
        mem::take(&mut self.changed).into_iter().map(|id| (id, self.get(id)))
    }

    /// Takes back one that was stored.
    pub fn restore(&mut self, id: Id, package: PrivateKeyPackage) {
        self.packages.push((id, package.into()));
    }

    fn generate(
        &mut self,
        device: &Device,
        now: Time,
        last_resort: bool,
    ) -> Result<KeyPackage, Refusal> {
        let (tray, none) = (Tray::default(), ExtensionList::new);
        let client = device.client(Shelf::default(), tray.clone());
        let valid_from = now.before(KeyPackage::BACKDATED).for_mls();
        let message = client.generate_key_package_message(none(), none(), Some(valid_from));
        let public = message.and_then(|message| message.to_bytes()).map_err(Refusal::of)?;
        let (reference, data) = tray.take().ok_or(Refusal::Invalid)?;
        let key = |key: &[u8]| key.try_into().map_err(|_| Refusal::Invalid);
        let (init_key, leaf_key) = (key(&data.init_key)?, key(&data.leaf_node_key)?);

        let (id, package) = (id_of(&reference).ok_or(Refusal::Invalid)?, KeyPackage::read(&public));
        let kept =
            PrivateKeyPackage { reference, public, init_key, leaf_key, made: now, last_resort };
        self.restore(id, kept);
        self.note(id);
        package
    }

    /// The package that a Welcome was made for, as the library stores it.
    pub(super) fn find(
        &self,
        welcome: &MlsMessage,
        now: Time,
    ) -> Result<(Vec<u8>, KeyPackageData), Refusal> {
        let mut references = welcome.welcome_key_package_references().into_iter();
        let kept = references.find_map(|reference| self.get(id_of(reference)?));
        let kept = kept.ok_or(Refusal::KeyPackageUnknown)?;
        KeyPackage::read(&kept.public)?.check(now)?;
        // The library keeps the bare package, without the version and type of its message.
        let bare = kept.public.get(4..).unwrap_or_default().into();
        let (init_key, leaf_key) = (kept.init_key.to_vec().into(), kept.leaf_key.to_vec().into());
        let data = KeyPackageData::new(bare, init_key, leaf_key, kept.expires().0);
        Ok((kept.reference.clone(), data))
    }

    pub(super) fn spend(&mut self, reference: &[u8]) {
        self.delete(&|id, kept| Some(id) == id_of(reference) && !kept.last_resort);
    }
}

fn id_of(reference: &[u8]) -> Option<Id> {
    reference.first_chunk().copied()
}
