//! The one way from a submission to a verdict: [`Submission::check`], then [`Game::verify`].

use std::time::Instant;

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_game::tape::Tape;
use sha2::{Digest, Sha256};

use crate::{Game, Manifest, Outcome, Reason, Rejection, Stats};

/// A run as a client describes it. None of it is trusted.
#[derive(Debug, Clone)]
pub struct Submission {
    /// How many frames the tape holds.
    pub frames: u64,
    /// The tape, in standard base64 with padding.
    pub tape: String,
    /// The digest of the tape's bytes.
    pub sha256: Option<[u8; 32]>,
    /// Some or all stats as the client saw them. They are compared, never ranked.
    pub claimed: Option<Stats>,
}

/// A submission of the right shape for its game, and so worth a replay.
#[derive(Debug)]
pub struct CheckedRun {
    frames: u32,
    tape: String,
    sha256: Option<[u8; 32]>,
    claimed: Stats,
}

/// A run that was replayed to its end.
#[derive(Debug)]
pub struct Verified {
    /// What the module computed.
    pub outcome: Outcome,
    /// The tape's bytes.
    pub tape: Vec<u8>,
}

impl Submission {
    /// The length of the base64 text of a tape of `frames`.
    pub fn tape_chars(manifest: &Manifest, frames: u32) -> u64 {
        manifest.input_bits.tape_bytes(frames).div_ceil(3) * 4
    }

    /// Makes every check whose cost does not grow with the tape.
    pub fn check(self, manifest: &Manifest) -> Result<CheckedRun, Rejection> {
        let invalid = |detail: String| Reason::InvalidInput.because(detail);

        let cap = manifest.limits.max_frames;
        let frames = u32::try_from(self.frames).ok().filter(|&frames| frames <= cap);
        let frames = frames.ok_or_else(|| {
            invalid(format!("frames is {}, and this game's cap is {cap}", self.frames))
        })?;

        let chars = Self::tape_chars(manifest, frames);
        let padding = chars / 4 * 3 - manifest.input_bits.tape_bytes(frames);
        let found_padding = self.tape.bytes().rev().take(3).take_while(|&c| c == b'=').count();
        if (self.tape.len() as u64, found_padding as u64) != (chars, padding) {
            return Err(invalid(format!(
                "a tape of {frames} frames is {chars} characters of base64, {padding} of them \
                 padding; this one is {}, {found_padding} of them padding",
                self.tape.len()
            )));
        }

        let claimed = self.claimed.unwrap_or_default();
        if let Some(stat) = claimed.keys().find(|stat| !manifest.stats.contains(stat)) {
            let stat: String = stat.chars().take(64).collect();
            return Err(invalid(format!("{stat:?} is claimed, and is not a stat of this game")));
        }
        Ok(CheckedRun { frames, tape: self.tape, sha256: self.sha256, claimed })
    }
}

impl CheckedRun {
    /// How many frames the tape holds.
    pub fn frames(&self) -> u32 {
        self.frames
    }
}

impl Game {
    /// Decodes, hashes and replays a run, and compares the result with its claim. This is all the
    /// costly work, and it blocks until it is done or `deadline` has passed.
    pub fn verify(
        &self,
        seed: u64,
        run: CheckedRun,
        deadline: Instant,
    ) -> Result<Verified, Rejection> {
        let bytes = decode(run.tape)?;
        let tape = Tape::new(self.manifest().input_bits, run.frames, &bytes)
            .map_err(|error| Reason::InvalidEncoding.because(error))?;
        if let Some(sha256) = run.sha256 {
            compare_digest(&bytes, sha256)?;
        }
        let outcome = self.replay(seed, tape, deadline)?;
        compare_stats(&run.claimed, &outcome.stats)?;
        Ok(Verified { outcome, tape: bytes })
    }
}

/// Takes the text by value, so that it is freed before the replay starts.
fn decode(text: String) -> Result<Vec<u8>, Rejection> {
    BASE64_STANDARD.decode(text).map_err(|error| {
        Reason::InvalidEncoding.because(format!("the tape is not canonical base64: {error}"))
    })
}

fn compare_digest(tape: &[u8], named: [u8; 32]) -> Result<(), Rejection> {
    let digest: [u8; 32] = Sha256::digest(tape).into();
    if digest == named {
        return Ok(());
    }
    let detail = format!("sha256 differs from the tape's digest, {}", hex::encode(digest));
    Err(Reason::HashMismatch.because(detail))
}

fn compare_stats(claimed: &Stats, computed: &Stats) -> Result<(), Rejection> {
    let differences: Vec<_> = computed
        .iter()
        .filter_map(|(stat, value)| {
            let claim = claimed.get(stat).filter(|&claim| claim != value)?;
            Some(format!("{stat} is {value}, and {claim} was claimed"))
        })
        .collect();
    if differences.is_empty() {
        return Ok(());
    }
    Err(Reason::ResultMismatch.because(format!("in the replay {}", differences.join("; "))))
}
