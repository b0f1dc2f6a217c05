use serde::{Deserialize, Serialize};

/// A number rounded down to two significant digits. There are 763 of them: enough for a size or a
/// duration, and too few to tell people apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Value(u32);

impl Value {
    /// Rounds it.
    pub fn new(exact: u32) -> Self {
        let unit = 10_u32.pow(exact.checked_ilog10().unwrap_or(0).saturating_sub(1));
        Self(exact - exact % unit)
    }

    /// The rounded number.
    pub fn get(self) -> u32 {
        self.0
    }

    pub(super) fn is_rounded(self) -> bool {
        Self::new(self.0) == self
    }
}
