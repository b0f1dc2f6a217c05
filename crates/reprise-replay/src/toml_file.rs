//! Reads a TOML file that a person wrote, and tells them the line of what is wrong with it.

use std::{
    fmt,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::package::read_up_to;

/// A manifest with a thousand boards takes a quarter of it.
const MAX_FILE_MIB: u64 = 1;
/// By Jaro's measure. A slip or two in a word stays above it, and another word falls below.
const NEAR: f64 = 0.8;

/// What is wrong with a value that is well-formed.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    key: String,
    cause: String,
}

impl Fault {
    /// `key` leads to the value, by names and indexes between dots: `boards.2.cron`.
    pub fn at(key: impl Into<String>, cause: impl fmt::Display) -> Self {
        Self { key: key.into(), cause: format!("{cause:#}") }
    }

    pub(crate) fn inside(self, key: &str, place: &str) -> Self {
        Self::at(format!("{key}.{}", self.key), format!("in {place}, {}", self.cause))
    }

    /// A value that was left to its default is found at the nearest table that was written.
    fn offset_in(&self, text: &str) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
        let (mut value, mut offset) = (&root, None);
        for step in self.key.split('.') {
            let inner = step.parse::<usize>().map_or_else(|_| value.get(step), |it| value.get(it));
            let Some(inner) = inner else { break };
            (value, offset) = (inner.get_ref(), Some(inner.span().start));
        }
        offset
    }
}

/// A file cannot be read, or says something wrong. It never quotes the line, which may hold a secret.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct FileError {
    path: PathBuf,
    line: Option<usize>,
    cause: String,
}

/// Parses `file`, which was opened from `path`, and has `resolve` check it.
pub fn read_toml<Written: DeserializeOwned, T>(
    path: &Path,
    file: io::Result<impl Read>,
    resolve: impl FnOnce(Written) -> Result<T, Fault>,
) -> Result<T, FileError> {
    let error = |line, cause| FileError { path: path.to_owned(), line, cause };
    let bytes = file.and_then(|file| read_up_to(file, MAX_FILE_MIB));
    let bytes = bytes.map_err(|cause| error(None, cause.to_string()))?;
    let line_at = |offset| 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count();

    let text = str::from_utf8(&bytes).map_err(|cause| {
        error(Some(line_at(cause.valid_up_to())), "this is not UTF-8; save the file as that".into())
    })?;
    let written = toml::from_str(text).map_err(|cause| {
        let message = cause.message().trim_end();
        let message = with_near_word(message).unwrap_or_else(|| message.to_owned());
        error(cause.span().map(|span| line_at(span.start)), message)
    })?;
    resolve(written).map_err(|fault| error(fault.offset_in(text).map(line_at), fault.cause))
}

/// Serde gives the keys or values that it knows only in its message, each between backticks.
fn with_near_word(message: &str) -> Option<String> {
    let (unknown, known) = message.rsplit_once("`, expected ")?;
    let (_, word) = unknown.strip_prefix("unknown ")?.split_once('`')?;
    let near = nearest(word, known.split('`').skip(1).step_by(2))?;
    Some(format!("{unknown}`; did you mean `{near}`?"))
}

pub(crate) fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = known.map(|each| (strsim::jaro(&word, &each.to_lowercase()), each));
    let (score, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= NEAR).then_some(best)
}
