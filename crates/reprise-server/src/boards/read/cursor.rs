use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Serialize, Serializer};

const FORMAT: u8 = 1;

/// Where a page begins or ends. It names a position and not a rank, so entries that come and go
/// elsewhere on the board shift no page. The default is the top.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cursor {
    /// Whether the page ends before the position, or begins after it.
    pub(super) backwards: bool,
    pub(super) position: Vec<u8>,
}

impl Cursor {
    pub(super) fn after(position: &[u8]) -> Self {
        Self { backwards: false, position: position.into() }
    }

    pub(super) fn before(position: &[u8]) -> Self {
        Self { backwards: true, position: position.into() }
    }

    pub fn parse(text: &str) -> Option<Self> {
        match BASE64_URL_SAFE_NO_PAD.decode(text).ok()?.as_slice() {
            [FORMAT, 0, position @ ..] => Some(Self::after(position)),
            [FORMAT, 1, position @ ..] => Some(Self::before(position)),
            _ => None,
        }
    }
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes = [&[FORMAT, self.backwards.into()], self.position.as_slice()].concat();
        serializer.serialize_str(&BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }
}
