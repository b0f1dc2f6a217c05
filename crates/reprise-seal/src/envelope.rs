//! The outer layer of all that one device says to another.
//!
//! Its keys follow from the two identities alone, so they need no handshake and outlive any lost
//! state. That is what an ACK is authenticated by. It has no forward secrecy; MLS, inside it, does.

use alloc::{vec, vec::Vec};
use core::fmt;

use aes_siv::{KeyInit, siv::Aes128Siv};
use hkdf::Hkdf;
use sha2::Sha256;
use x25519_dalek::StaticSecret;
use zeroize::Zeroizing;

use crate::{Address, Identity, Refusal};

/// Version 1. It differs from the first byte of any packet of a bare courier.
const VERSION: u8 = 0x41;
/// The version and the tag.
const HEAD_BYTES: usize = 1 + 16;

/// The keys that a device shares with one peer: one for each direction.
pub struct Envelope {
    outward: Zeroizing<[u8; 32]>,
    inward: Zeroizing<[u8; 32]>,
}

impl Envelope {
    /// X25519 between the two keys, then HKDF.
    pub fn between(me: &Identity, peer: Address) -> Self {
        Self::salted(me, peer, b"reprise envelope 1")
    }

    /// Keys of their own for each `salt`, such as one that is drawn for a single connection.
    pub fn salted(me: &Identity, peer: Address, salt: &[u8]) -> Self {
        let theirs = peer.key().to_montgomery().to_bytes().into();
        let shared = StaticSecret::from(me.0.to_scalar_bytes()).diffie_hellman(&theirs);
        let keys = Hkdf::<Sha256>::new(Some(salt), shared.as_bytes());
        let key = |from: Address, to: Address| {
            let mut key = Zeroizing::new([0; 32]);
            keys.expand_multi_info(&[&from.0, &to.0], &mut *key).expect("one block is allowed");
            key
        };
        Self { outward: key(me.address(), peer), inward: key(peer, me.address()) }
    }

    /// Encrypts with AES-SIV (RFC 5297), which needs no nonce. The same frame gives the same bytes,
    /// so a relay can tell a retry from a new packet, and a retry's fragments fill the last one's gaps.
    pub fn wrap(&self, frame: &[u8]) -> Vec<u8> {
        let mut packet = vec![VERSION; HEAD_BYTES + frame.len()];
        let (head, body) = packet.split_at_mut(HEAD_BYTES);
        body.copy_from_slice(frame);
        let tag = siv(&self.outward).encrypt_inout_detached([[VERSION]], body.into());
        head[1..].copy_from_slice(&tag.expect("one header is allowed"));
        packet
    }

    /// Opens what the peer wrapped for this device.
    pub fn open(&self, packet: &[u8]) -> Result<Vec<u8>, Refusal> {
        let body = packet.strip_prefix(&[VERSION]).ok_or(Refusal::Malformed)?;
        siv(&self.inward).decrypt([[VERSION]], body).map_err(|_| Refusal::Forged)
    }
}

/// Made for each use, since its key schedules are thirty times the size of its key.
fn siv(key: &[u8; 32]) -> Aes128Siv {
    Aes128Siv::new(key.into())
}

impl fmt::Debug for Envelope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Envelope").finish_non_exhaustive()
    }
}
