//! The library's stores of key packages and pre-shared keys. Its own are B-trees, which are a lot of
//! code for a microcontroller, and here there is never more than one package and no such key.

use alloc::{sync::Arc, vec::Vec};
use core::convert::Infallible;

use mls_rs_core::{
    key_package::{KeyPackageData, KeyPackageStorage},
    psk::{ExternalPskId, PreSharedKey, PreSharedKeyStorage},
};
use spin::Mutex;

/// A package's reference, and its secrets.
type Package = (Vec<u8>, KeyPackageData);

/// Passes one package between the library and a [`Keyring`](super::Keyring).
#[derive(Clone, Default)]
pub(super) struct Tray(Arc<Mutex<Option<Package>>>);

impl Tray {
    pub fn put(&self, package: Package) {
        *self.0.lock() = Some(package);
    }

    pub fn take(&self) -> Option<Package> {
        self.0.lock().take()
    }
}

impl KeyPackageStorage for Tray {
    type Error = Infallible;

    fn delete(&mut self, _: &[u8]) -> Result<(), Infallible> {
        self.take();
        Ok(())
    }

    fn insert(&mut self, reference: Vec<u8>, data: KeyPackageData) -> Result<(), Infallible> {
        self.put((reference, data));
        Ok(())
    }

    fn get(&self, wanted: &[u8]) -> Result<Option<KeyPackageData>, Infallible> {
        let held = self.0.lock();
        Ok(held.as_ref().filter(|(reference, _)| reference == wanted).map(|(_, data)| data.clone()))
    }
}

#[derive(Clone)]
pub(super) struct NoSharedKeys;

impl PreSharedKeyStorage for NoSharedKeys {
    type Error = Infallible;

    fn get(&self, _: &ExternalPskId) -> Result<Option<PreSharedKey>, Infallible> {
        Ok(None)
    }
}
