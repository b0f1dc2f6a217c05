//! Seeded mutations of a valid input, for the parsers that libFuzzer could reach only by building
//! wasmtime again. `MUTANTS=100` makes a hundred times as many.

use std::env;

use fastrand::Rng;

/// What tends to sit on an edge, in text formats and in binary ones.
const WORDS: &[&str] = &[
    "0",
    "-1",
    "255",
    "65536",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
    "1e999",
    "9999",
    "\0",
    "\\u0000",
    "\u{202e}",
    "\u{301}",
    "\u{200d}",
    "İ",
    "分",
    "😀",
    "\"",
    "[",
    "]",
    "{",
    "}",
    ",",
    ".",
    ":",
    "/",
    "*",
    "-",
    "#",
    "L",
    "W",
    "=",
    " ",
    "\n",
];

/// The same ones on every run, each with one to three changes.
pub fn of(valid: impl AsRef<[u8]>, count: u64) -> impl Iterator<Item = Vec<u8>> {
    let times = env::var("MUTANTS").ok().and_then(|times| times.parse().ok()).unwrap_or(1);
    (0..count * times).map(move |seed| {
        let (mut bytes, mut rng) = (valid.as_ref().to_vec(), Rng::with_seed(seed));
        (0..rng.u8(1..=3)).for_each(|_| mutate(&mut bytes, &mut rng));
        bytes
    })
}

/// Like [`of`], for a parser that is only ever given UTF-8.
pub fn of_text(valid: &str, count: u64) -> impl Iterator<Item = String> {
    of(valid, count).map(|bytes| String::from_utf8_lossy(&bytes).into())
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=bytes.len());
    let few = at..bytes.len().min(at + rng.usize(1..8));
    let word = WORDS[rng.usize(..WORDS.len())].as_bytes();
    let (removed, added) = match rng.u8(..8) {
        0 => (few, vec![]),
        1 => (at..at, bytes[few].repeat(rng.usize(1..100))),
        2 => (at..at, word.into()),
        3 => (few, word.into()),
        4 => (at..bytes.len().min(at + 1), vec![rng.u8(..)]),
        5 => (at..bytes.len().min(at + 1), vec![rng.alphanumeric() as u8]),
        _ => {
            let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (start..start + digits, word.into())
        }
    };
    bytes.splice(removed, added);
}
