//! Randomness from the host. A real board needs a true random number generator in its place.

use core::convert::Infallible;

use reprise_leaf::rand_core::{TryCryptoRng, TryRng, utils::next_word_via_fill};
use semihosting::{fs::File, io::Read};

pub struct HostRandom(File);

impl HostRandom {
    pub fn open() -> Option<Self> {
        File::open(c"/dev/urandom").map(Self).ok()
    }
}

impl TryRng for HostRandom {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.read_exact(bytes).map_err(|_| crate::fail("the host has no randomness"))
    }
}

impl TryCryptoRng for HostRandom {}
