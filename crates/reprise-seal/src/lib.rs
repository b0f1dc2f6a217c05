//! Identities, authenticated frames and MLS (RFC 9420).
//!
//! Nothing here reads a clock or draws randomness: a [`Device`] is handed its generator, and every
//! check of a lifetime is told the [`Time`]. `reprise-node` joins these parts to the courier.
//!
//! ```
//! use chacha20::ChaCha20Rng;
//! use reprise_seal::{rand_core::SeedableRng, *};
//!
//! let device = |n| Device::new(Identity::from_secret([n; 32]), ChaCha20Rng::from_seed([!n; 32]));
//! let (alice, bob, now) = (device(1), device(2), Time(1_800_000_000));
//!
//! let mut keyring = Keyring::default();
//! let package = keyring.one_time(&bob, now)?;
//! let mut at_alice = Group::create(&alice, b"ours", now)?;
//! let welcome = at_alice.commit(now, &[package], &[])?.welcome.unwrap();
//! let (mut at_bob, inviter) = Group::join(&bob, &mut keyring, &welcome, now)?;
//!
//! assert_eq!(inviter, alice.address());
//! assert_eq!(at_bob.open(inviter, &at_alice.seal(b"hello")?, now)?, b"hello");
//! # Ok::<(), Refusal>(())
//! ```

#![no_std]

extern crate alloc;

mod address;
mod control;
mod envelope;
mod file_cipher;
mod identity;
mod mls;
mod record_cipher;
mod refusal;
mod suite;
mod time;

pub use address::{Address, AddressError, GroupId, SafetyNumber};
pub use control::{Guard, Signed};
pub use envelope::Envelope;
pub use file_cipher::FileCipher;
pub use identity::{Identity, Signature};
pub use mls::{
    Commit, Device, Group, Heading, KeyPackage, Keyring, PrivateKeyPackage, Retention, SavedGroup,
};
pub use rand_core;
pub use record_cipher::RecordCipher;
pub use refusal::Refusal;
pub use time::Time;
