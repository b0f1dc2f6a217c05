use unicode_width::UnicodeWidthChar;

use crate::{
    http::{Code, Problem},
    random,
};

/// In code points, of which one emoji can take ten.
const MAX_CHARS: usize = 64;

/// Takes a name in any script as it was typed, less the space around it.
pub(super) fn check(typed: &str) -> Result<String, Problem> {
    let name = typed.trim();
    let length = name.chars().count();
    if !(1..=MAX_CHARS).contains(&length) {
        let detail = format!("the name has {length} characters; it must have 1 to {MAX_CHARS}");
        return Err(Code::InvalidInput.because(detail));
    }
    if name.contains(char::is_control) {
        return Err(Code::InvalidInput.because("the name has a control character"));
    }
    if name.contains(reorders_text) {
        return Err(Code::InvalidInput.because("the name has a text direction control"));
    }
    if !name.contains(is_visible) {
        return Err(Code::InvalidInput.because("the name has no visible character"));
    }
    Ok(name.to_owned())
}

/// The bidirectional embeddings, overrides and isolates, which can turn around what follows a name.
fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_visible(c: char) -> bool {
    // A Hangul filler and the empty Braille pattern take room, and draw nothing.
    let blank = c.is_whitespace() || matches!(c, '\u{115f}' | '\u{2800}');
    !blank && c.width().is_some_and(|width| width > 0)
}

pub(super) fn invent() -> Result<String, Problem> {
    Ok(format!("Player {}", 1_000 + random::number()? % 9_000))
}
