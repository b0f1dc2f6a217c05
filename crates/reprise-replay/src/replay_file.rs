use std::{fmt, io};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Checkpoint, Stats, Submission, package::read_up_to};

/// The longest tape is 10.7 MiB in base64.
const MAX_FILE_MIB: u64 = 16;

/// A run's seed. In JSON it is a decimal string, since many parsers round numbers past 2^53.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(pub u64);

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Seed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Seed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seed = String::deserialize(deserializer).ok().and_then(|text| text.parse().ok());
        let cause = "seed must be a string that holds an unsigned 64-bit decimal, such as \"42\"";
        seed.map(Self).ok_or_else(|| Error::custom(cause))
    }
}

/// The fields of a replay file that playing it has no use for.
pub type Labels = serde_json::Map<String, serde_json::Value>;

/// A replay file.
#[derive(Debug, Clone, Deserialize)]
pub struct ReplayFile {
    #[serde(default)]
    format: u32,
    /// The game version that the run was played on, if the file says.
    pub version: Option<String>,
    /// The run's seed.
    pub seed: Seed,
    frames: u64,
    tape: String,
    stats: Option<Stats>,
    /// The stats along the way, if its device noted them.
    #[serde(default)]
    pub checkpoints: Vec<Checkpoint>,
    /// Such as its player and its receipt. They may be of any shape.
    #[serde(flatten)]
    pub labels: Labels,
}

impl ReplayFile {
    /// The format that this release writes. A file that names none is read as this one.
    pub const FORMAT: u32 = 1;

    /// Parses a replay file.
    pub fn read(file: impl io::Read) -> io::Result<Self> {
        let bytes = read_up_to(file, MAX_FILE_MIB)?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let replay: Self = serde_json::from_slice(json)?;
        if replay.format > Self::FORMAT {
            let cause = format!("replay format {} needs a newer release of Reprise", replay.format);
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        Ok(replay)
    }

    /// The run that the file holds. Its stats, if it has any, are a claim like any other.
    pub fn into_submission(self) -> Submission {
        Submission { frames: self.frames, tape: self.tape, sha256: None, claimed: self.stats }
    }
}
