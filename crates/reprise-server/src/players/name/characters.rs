//! Which characters a name may have. An error completes the sentence "the name …".

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{
        BidiControl, BinaryProperty, DefaultIgnorableCodePoint, GeneralCategory,
        NoncharacterCodePoint, VariationSelector,
    },
};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// As in Unicode's UTS #39. More would draw over the lines above and below.
const MAX_STACKED_MARKS: usize = 4;
/// It takes room, draws nothing, and is no white space to Unicode.
const BLANK_BRAILLE: char = '\u{2800}';

pub(super) fn check(name: &str) -> Result<(), String> {
    let has = |what: &str, c: char| Err(format!("has {what}, U+{:04X}", u32::from(c)));
    if let Some((what, c)) = name.chars().find_map(|c| Some((forbidden(c)?, c))) {
        return has(what, c);
    }
    if name.chars().all(|c| is_unseen(c) || is_combining_mark(c)) {
        return Err("has no visible character".into());
    }
    let mut pairs = " ".chars().chain(name.chars()).zip(name.chars());
    if let Some((_, c)) = pairs.find(|&(before, c)| is_invisible(c) && !shapes(before, c)) {
        return has("an invisible character", c);
    }
    if let Some(mark) = name.chars().next().filter(|&c| is_combining_mark(c)) {
        return has("a combining mark at its start", mark);
    }
    if tallest_stack(name) > MAX_STACKED_MARKS {
        return Err(format!("stacks more than {MAX_STACKED_MARKS} marks on one character"));
    }
    Ok(())
}

/// Whether it leaves no trace that a reader could type again.
pub(in crate::players) fn is_unseen(c: char) -> bool {
    c.is_whitespace() || is_invisible(c) || forbidden(c).is_some()
}

fn forbidden(c: char) -> Option<&'static str> {
    use GeneralCategory::{Control, LineSeparator, ParagraphSeparator, PrivateUse};
    match category(c) {
        Control | LineSeparator | ParagraphSeparator => Some("a control character"),
        // The interlinear annotations, which hide the text between them.
        _ if matches!(c, '\u{fff9}'..='\u{fffb}') => Some("a control character"),
        _ if is::<BidiControl>(c) => Some("a text direction control"),
        PrivateUse => Some("a private-use character"),
        _ if is::<NoncharacterCodePoint>(c) => Some("a noncharacter"),
        _ => None,
    }
}

fn is_invisible(c: char) -> bool {
    is::<DefaultIgnorableCodePoint>(c) || c == BLANK_BRAILLE
}

/// Whether an invisible character changes how the one before it is drawn, as in emoji, Persian
/// and the scripts of India.
fn shapes(before: char, c: char) -> bool {
    const TAGS: std::ops::RangeInclusive<char> = '\u{e0020}'..='\u{e007f}';
    const BLACK_FLAG: char = '\u{1f3f4}';
    let takes_shapes = !before.is_ascii() && !is_unseen(before);
    match c {
        // The two joiners, and Mongolian's vowel separator.
        '\u{200c}' | '\u{200d}' | '\u{180e}' => takes_shapes || is::<VariationSelector>(before),
        _ if is::<VariationSelector>(c) => takes_shapes || matches!(before, '0'..='9' | '#' | '*'),
        _ => TAGS.contains(&c) && (before == BLACK_FLAG || TAGS.contains(&before)),
    }
}

fn tallest_stack(name: &str) -> usize {
    use GeneralCategory::{EnclosingMark, NonspacingMark};
    let drawn: Vec<char> = name.nfd().filter(|&c| !is_invisible(c)).collect();
    let stacks = drawn.split(|&c| !matches!(category(c), NonspacingMark | EnclosingMark));
    stacks.map(<[char]>::len).max().unwrap_or(0)
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

fn is<Property: BinaryProperty>(c: char) -> bool {
    CodePointSetData::new::<Property>().contains(c)
}
