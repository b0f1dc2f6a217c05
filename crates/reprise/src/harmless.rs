//! What a peer or a server sends is only ever text to the terminal, and only ever a name to the file system.

use std::fmt::Write;

/// Leaves room for a number in a name of 255 bytes.
const MAX_NAME_BYTES: usize = 200;

/// One line, with whatever could move the cursor or reorder the line spelled out.
pub fn line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || changes_layout(c) {
            write!(line, "{}", c.escape_default()).ok();
        } else {
            line.push(c);
        }
    }
    line
}

/// One line of JSON, in which the same characters are escaped as JSON has it.
pub fn json(value: &serde_json::Value) -> String {
    let escape = |c: char| match c.is_control() || changes_layout(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.into(),
    };
    value.to_string().chars().map(escape).collect()
}

/// A name that stays in its folder, is not hidden, and means nothing to a shell or to Windows.
pub fn file_name(offered: &str) -> String {
    let last = offered.rsplit(['/', '\\']).next().unwrap_or_default();
    let kept = |c: char| if c.is_alphanumeric() || ".-+".contains(c) { c } else { '_' };
    let name: String = last.chars().map(kept).collect();
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
    match name.trim_matches(['.', '-']) {
        "" => "file".into(),
        name if is_a_device(name) => format!("_{name}"),
        name => name.into(),
    }
}

/// The line and paragraph separators, and the controls of direction.
fn changes_layout(c: char) -> bool {
    matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_a_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_uppercase();
    ["CON", "PRN", "AUX", "NUL", "COM", "LPT"].contains(&stem.trim_end_matches(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_any_script_is_kept_and_controls_are_spelled_out() {
        let plain = "naïve \"C:\\\" 日本語 שלום 👩‍🚀";
        assert_eq!(line(plain), plain);
        assert_eq!(line("\x1b[2J\r\n\u{9b}\u{202e}"), r"\u{1b}[2J\r\n\u{9b}\u{202e}");
    }

    #[test]
    fn a_name_is_only_a_name() {
        for (offered, name) in [
            ("résumé-2.pdf", "résumé-2.pdf"),
            ("../../.bashrc", "bashrc"),
            ("C:\\Windows\\win.ini", "win.ini"),
            ("..", "file"),
            ("-rf $(x)\0", "rf___x__"),
            ("com1.txt", "_com1.txt"),
            (&format!("{}.txt", "é".repeat(300)), &format!("{}.txt", "é".repeat(98))),
        ] {
            assert_eq!(file_name(offered), name);
        }
    }
}
