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
    Ok(name.to_owned())
}

pub(super) fn invent() -> Result<String, Problem> {
    Ok(format!("Player {}", 1_000 + random::number()? % 9_000))
}
