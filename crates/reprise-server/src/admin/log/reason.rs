use std::str::FromStr;

use serde::Deserialize;
use utoipa::ToSchema;

/// A few sentences and a link.
const MAX_CHARS: usize = 500;

/// Why the operator acts, in one line for the log. The default is no reason.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Option<String>")]
pub struct Reason(String);

/// The body of a call that needs nothing else.
#[derive(Deserialize, ToSchema)]
pub(in crate::admin) struct Grounds {
    /// For the log: one line of up to 500 characters.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub reason: Reason,
}

impl Reason {
    pub(super) fn text(&self) -> Option<&str> {
        (!self.0.is_empty()).then_some(&self.0)
    }
}

impl FromStr for Reason {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let text = typed.trim();
        let length = text.chars().count();
        if length > MAX_CHARS {
            return Err(format!("the reason has {length} characters; the limit is {MAX_CHARS}"));
        }
        if text.contains(char::is_control) {
            return Err("the reason has a control character; it must be one line of text".into());
        }
        Ok(Self(text.into()))
    }
}

impl TryFrom<Option<String>> for Reason {
    type Error = String;

    fn try_from(typed: Option<String>) -> Result<Self, String> {
        typed.unwrap_or_default().parse()
    }
}
