//! A stamp is URL-safe base64 of a version byte, the frames, the time and a tag. The tag also covers
//! the ticket and the tape's digest, which the server knows again when it reads the stamp.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

use super::{NotWitnessed, Seen};
use crate::{Key, Millis, Play};

const VERSION: u8 = 1;
const TAG_BYTES: usize = 16;

impl Key {
    /// Says that at `now` the first `frames` on a ticket made a tape with this digest.
    pub fn stamp(&self, ticket: &str, frames: u32, sha256: &[u8; 32], now: Millis) -> String {
        let tag = self.tag(ticket, Seen { frames, at: now }, sha256).finalize().into_bytes();
        let parts = [&[VERSION][..], &frames.to_le_bytes(), &now.to_le_bytes(), &tag[..TAG_BYTES]];
        BASE64_URL_SAFE_NO_PAD.encode(parts.concat())
    }

    fn tag(&self, ticket: &str, Seen { frames, at }: Seen, sha256: &[u8; 32]) -> Hmac<Sha256> {
        self.mac("stamp 1", &[&frames.to_le_bytes(), &at.to_le_bytes(), sha256, ticket.as_bytes()])
    }
}

/// Checks that each stamp is of a longer beginning of the tape than the last, in one pass over it.
pub(crate) fn read_chain(
    key: &Key,
    play: &Play,
    stamps: &[String],
) -> Result<Vec<Seen>, NotWitnessed> {
    let mut prefix = Prefix { play, frames: 0, whole_bytes: 0, hasher: Sha256::new() };
    let mut read = |stamp: &String| {
        let (seen, tag) = parse(stamp)?;
        let digest = prefix.extend_to(seen.frames)?;
        key.tag(play.ticket, seen, &digest).verify_truncated_left(&tag).is_ok().then_some(seen)
    };
    stamps.iter().map(|stamp| read(stamp).ok_or(NotWitnessed::BadStamp)).collect()
}

fn parse(stamp: &str) -> Option<(Seen, [u8; TAG_BYTES])> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(stamp).ok()?;
    let (frames, rest) = bytes.strip_prefix(&[VERSION])?.split_first_chunk()?;
    let (at, tag) = rest.split_first_chunk()?;
    let seen = Seen { frames: u32::from_le_bytes(*frames), at: i64::from_le_bytes(*at) };
    Some((seen, tag.try_into().ok()?))
}

struct Prefix<'a> {
    play: &'a Play<'a>,
    frames: u32,
    whole_bytes: usize,
    hasher: Sha256,
}

impl Prefix<'_> {
    /// The digest that the tape had when it was `frames` long.
    fn extend_to(&mut self, frames: u32) -> Option<[u8; 32]> {
        if frames <= self.frames || frames > self.play.frames {
            return None;
        }
        let bits = u64::from(frames) * u64::from(self.play.input_bits.get());
        let (whole_bytes, odd_bits) = ((bits / 8) as usize, bits % 8);
        self.hasher.update(self.play.tape.get(self.whole_bytes..whole_bytes)?);
        (self.frames, self.whole_bytes) = (frames, whole_bytes);

        let mut hasher = self.hasher.clone();
        if odd_bits > 0 {
            hasher.update([self.play.tape.get(whole_bytes)? & ((1 << odd_bits) - 1)]);
        }
        Some(hasher.finalize().into())
    }
}
