//! A digest of the whole state, so that two engines that agree on the stats agree on everything.

use core::hash::{Hash, Hasher};

use crate::random::mix;

/// Few enough bits that any JSON reader keeps them all.
const BITS: u32 = 48;

pub fn of(state: &impl Hash) -> i64 {
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    state.hash(&mut hasher);
    (hasher.finish() >> (64 - BITS)) as i64
}

struct Fnv(u64);

impl Hasher for Fnv {
    /// Inlined into every field, this would be half of the module.
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    /// Lengths and enum tags come this way, and must not depend on the width of a pointer.
    fn write_usize(&mut self, value: usize) {
        self.write_u32(value as u32);
    }

    fn finish(&self) -> u64 {
        mix(self.0)
    }
}
