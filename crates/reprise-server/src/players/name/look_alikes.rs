//! Names that pass for others, by the data of Unicode's UTS #39.

use unicode_normalization::UnicodeNormalization;
use unicode_security::mixed_script::AugmentedScriptSet as Scripts;

/// What a name looks like. A page shows any run of spaces as one.
pub(crate) fn skeleton(name: &str) -> String {
    let plain: String = name.nfkc().collect();
    let words: Vec<String> =
        plain.split_whitespace().map(|word| unicode_security::skeleton(word).collect()).collect();
    words.join(" ")
}

/// Whether it is words like "Alice", "bob" or "李雷", and numbers. Such a name imitates nothing, so
/// nobody can keep it from others by taking a look-alike first.
pub(super) fn is_plainly_spelled(name: &str) -> bool {
    name.split(' ').all(|word| match word.as_bytes() {
        [] => false,
        _ if !word.is_ascii() => is_plain_in_its_script(word),
        [first, rest @ ..] if first.is_ascii_alphabetic() => {
            rest.iter().all(u8::is_ascii_lowercase)
        }
        digits => digits.iter().all(u8::is_ascii_digit),
    })
}

/// Nothing in it is hidden or a styled form of a letter, and it does not pass for Latin.
fn is_plain_in_its_script(word: &str) -> bool {
    !word.contains(|c: char| c.is_ascii() || super::is_unseen(c))
        && word.nfkc().eq(word.chars())
        && !overlap(Scripts::for_str(&skeleton(word)), Scripts::for_char('a'))
}

/// Scripts may mix, but no letter may pass for one of another script in the same word.
pub(super) fn check(name: &str) -> Result<(), String> {
    let mut words = name.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    let Some(c) = words.find_map(impostor) else { return Ok(()) };
    let code = u32::from(c);
    Err(format!("mixes scripts in one word, where {c} (U+{code:04X}) passes for another letter"))
}

fn impostor(word: &str) -> Option<char> {
    let letters = || word.chars().filter(|&c| c.is_alphabetic() && !Scripts::for_char(c).is_all());
    letters().find(|&c| {
        let disguise = Scripts::for_str(&skeleton(&c.to_string()));
        let mut foreign =
            letters().map(Scripts::for_char).filter(|&it| !overlap(it, Scripts::for_char(c)));
        !disguise.is_all() && foreign.any(|script| overlap(script, disguise))
    })
}

fn overlap(mut one: Scripts, other: Scripts) -> bool {
    one.intersect_with(other);
    !one.is_empty()
}
