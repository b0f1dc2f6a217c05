//! Random tapes. Noise alone goes nowhere in most games, so most of these hold their inputs.

use std::iter;

use fastrand::Rng;
use reprise_replay::Manifest;

use super::take::Take;

const USUAL_SECONDS: u32 = 120;
const USUAL_MOVES: u32 = 1_000;
/// Odd, so that near seeds give tapes that have nothing in common.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
enum Style {
    Idle,
    EverythingHeld,
    Noise,
    Held,
    LongHeld,
    /// Each change presses or releases one button.
    Fingers,
    OneButton,
    /// Moves that are numbered, in an input that is much wider than they need.
    SmallNumbers,
}

const FIRST: [Style; 2] = [Style::Idle, Style::EverythingHeld];
const IN_TURN: [Style; 6] = {
    use Style::*;
    [Held, Noise, Fingers, OneButton, LongHeld, SmallNumbers]
};

pub fn usual_frames(manifest: &Manifest) -> u32 {
    manifest.tick_rate.map_or(USUAL_MOVES, |rate| rate * USUAL_SECONDS)
}

pub fn take(manifest: &Manifest, seed: u64, index: u32, frames: u32) -> Take {
    let mut rng = Rng::with_seed(seed.wrapping_mul(SPREAD).wrapping_add(index.into())).fork();
    let at = index as usize;
    let style = FIRST.get(at).unwrap_or_else(|| &IN_TURN[(at - FIRST.len()) % IN_TURN.len()]);
    // The seeds that generators most often get wrong.
    let game_seed = match index {
        2 => 0,
        3 => u64::MAX,
        _ => rng.u64(..),
    };
    let (bits, second) = (manifest.input_bits, manifest.tick_rate.unwrap_or(0).max(4));
    let mut input = 0;
    let holds = iter::repeat_with(|| {
        input = style.next_input(&mut rng, bits.get(), input);
        iter::repeat_n(input, rng.u32(1..=style.longest_hold(second)) as usize)
    });
    let inputs = holds.flatten().take(frames.min(manifest.limits.max_frames) as usize);
    Take::new(format!("random tape {index} ({})", style.name()), game_seed, bits, inputs)
}

impl Style {
    fn next_input(self, rng: &mut Rng, bits: u8, last: u64) -> u64 {
        match self {
            Self::Idle => 0,
            Self::EverythingHeld => u64::MAX,
            Self::Noise | Self::Held | Self::LongHeld => rng.u64(..),
            Self::Fingers => last ^ (1 << rng.u8(..bits)),
            Self::OneButton => (1u64 << rng.u8(..bits)) * u64::from(rng.u8(..4) > 0),
            Self::SmallNumbers => rng.u64(..) >> (64 - rng.u8(1..=bits.min(8))),
        }
    }

    fn longest_hold(self, second: u32) -> u32 {
        match self {
            Self::Noise => 1,
            Self::Fingers | Self::SmallNumbers => second / 4,
            Self::Held | Self::OneButton => second,
            Self::Idle | Self::EverythingHeld | Self::LongHeld => 10 * second,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Idle => "no input",
            Self::EverythingHeld => "everything held",
            Self::Noise => "noise",
            Self::Held => "held inputs",
            Self::LongHeld => "long holds",
            Self::Fingers => "one change at a time",
            Self::OneButton => "one button at a time",
            Self::SmallNumbers => "small numbers",
        }
    }
}
