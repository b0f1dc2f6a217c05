use crate::geometry::{Angle, Vector};

/// SplitMix64, for which every seed is as good as any other.
#[derive(Debug, Clone, Hash)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (((mix(self.0) >> 32) * u64::from(bound)) >> 32) as u32
    }

    pub fn angle(&mut self) -> Angle {
        Angle(self.below(256) as u8)
    }

    /// A place at least three eighths of the field from `place`, which leaves time to react.
    pub fn far_from(&mut self, place: Vector) -> Vector {
        let across = (0x6000 + self.below(0x4000)) as i16;
        let along = self.below(0x1_0000) as i16;
        let sideways = self.below(2) == 0;
        place + if sideways { Vector::new(across, along) } else { Vector::new(along, across) }
    }
}

/// A bijection in which each bit of the input reaches every bit of the output.
pub fn mix(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
