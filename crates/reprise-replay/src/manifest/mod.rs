//! A game's `game.toml`: what it says, with every default filled in.

mod board;
mod exclusion;
mod file;
mod period;
mod validate;
mod written_board;

use reprise_game::tape::InputBits;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use board::{Board, Challenge, Keep, Order, SortKey};
pub use exclusion::Exclusion;
pub(crate) use file::ManifestFile;
pub use period::{Period, Recurrence};
pub use validate::MAX_NAME_CHARS;

/// A valid manifest, less the paths of its files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Manifest {
    /// The game's id in URLs.
    pub name: String,
    /// The name that players see.
    pub title: String,
    /// A line or two about the game; may be empty.
    pub description: String,
    /// Frames a second. A turn-based game has none, and no time checks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub tick_rate: Option<u32>,
    /// The width of one frame's input.
    #[serde(with = "input_bits")]
    #[cfg_attr(feature = "openapi", schema(value_type = u8, minimum = 1, maximum = 64))]
    pub input_bits: InputBits,
    /// The bits of an input that are not buttons, and so are not judged as presses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<u32>))]
    pub analog_bits: Vec<u8>,
    /// The stats' names, in index order.
    pub stats: Vec<String>,
    /// The stats that a site leaves off its screens; may be empty.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(required))]
    pub hidden_stats: Vec<String>,
    /// The rules, in index order.
    pub rules: Vec<Rule>,
    /// What one replay may use.
    pub limits: Limits,
    /// The boards that runs are ranked on.
    pub boards: Vec<Board>,
}

/// A number that the module is given before a run starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// What people call it; the module knows it by its index.
    pub name: String,
    /// Its value.
    pub value: i64,
}

/// What one replay may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Limits {
    /// The longest run; never more than fits in the longest tape.
    pub max_frames: u32,
    /// The mean over a run. Start-up has its own allowance.
    pub fuel_per_frame: u64,
    /// A ceiling, so that fuel runs out well before the wall-clock backstop.
    pub fuel_per_run: u64,
    /// The most memory that the module can have.
    pub memory_mib: u32,
}

impl Limits {
    /// The fuel that the frames of a run may use between them.
    pub fn fuel_for(&self, frames: u32) -> u64 {
        self.fuel_per_frame.saturating_mul(frames.into()).min(self.fuel_per_run)
    }
}

impl Manifest {
    /// For one that was not read from a `game.toml`: the fault that publishing would name.
    pub fn validate(&self) -> Result<(), String> {
        validate::manifest(self).map_err(|fault| fault.to_string())
    }

    /// Names this manifest with `module`: a hash of all that can change a verdict, and no more.
    pub fn version(&self, module: &[u8]) -> String {
        let Limits { max_frames, fuel_per_frame, fuel_per_run, memory_mib } = self.limits;
        // Arrays alone, so that the text depends on neither the names nor the order of our fields.
        let identity = serde_json::json!([
            "reprise game version 1",
            hex::encode(Sha256::digest(module)),
            self.name,
            self.tick_rate,
            self.input_bits.get(),
            self.stats,
            self.rules.iter().map(|rule| (&rule.name, rule.value)).collect::<Vec<_>>(),
            (max_frames, fuel_per_frame, fuel_per_run, memory_mib),
        ]);
        hex::encode(Sha256::digest(identity.to_string()))
    }
}

mod input_bits {
    use reprise_game::tape::InputBits;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bits: &InputBits, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(bits.get())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<InputBits, D::Error> {
        let bits = i64::deserialize(deserializer)?;
        let valid = u8::try_from(bits).ok().and_then(InputBits::new);
        valid.ok_or_else(|| Error::custom(format!("input_bits is {bits}; it must be 1 to 64")))
    }
}
