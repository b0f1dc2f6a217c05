//! What an app may report. It is fixed before the pipe opens, so no event can bring text with it.

use alloc::{string::String, vec::Vec};

use crate::{InvalidName, Name, name::Label, wire::QUEUE_DEPTH};

/// With a rollup each, they still fit a small store.
const MAX_SERIES: usize = 512;

/// The kinds of event that an app has, each with its reasons, and its queues.
#[derive(Debug, Clone, Default)]
pub struct Schema {
    pub(crate) declared: Vec<Declared>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Declared {
    pub label: Label,
    pub timed: bool,
}

/// A kind and one of its reasons. It is good for the schema that gave it, and for any that was
/// made by adding to that one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Series(pub(crate) usize);

/// A queue whose depth is reported. It is good for the same schemas as a [`Series`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Queue(pub(crate) usize);

/// Why a schema did not take a declaration, or does not know a name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it")]
pub enum SchemaError {
    #[error("cannot declare {0:?}: {InvalidName}")]
    InvalidName(String),
    #[error("{0} is declared already, or is reserved")]
    Taken(Name),
    #[error("a schema holds at most {MAX_SERIES} reasons and queues")]
    TooMany,
    #[error("that name was not declared")]
    Undeclared,
}

impl Schema {
    /// A schema with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares a kind of event, with every reason that it can have.
    pub fn count(&mut self, kind: &str, reasons: &[impl AsRef<str>]) -> Result<(), SchemaError> {
        self.declare(self.new_kind(kind)?, reasons, false)
    }

    /// Declares a kind whose values are milliseconds, and go into a histogram.
    pub fn time(&mut self, kind: &str, reasons: &[impl AsRef<str>]) -> Result<(), SchemaError> {
        self.declare(self.new_kind(kind)?, reasons, true)
    }

    /// Declares queues, whose greatest depth in each minute is reported.
    pub fn watch(&mut self, queues: &[impl AsRef<str>]) -> Result<(), SchemaError> {
        self.declare(name(QUEUE_DEPTH)?, queues, false)
    }

    /// Finds a declared kind and reason.
    pub fn series(&self, kind: &str, reason: &str) -> Result<Series, SchemaError> {
        let found = self.position(kind, reason).filter(|_| kind != QUEUE_DEPTH);
        found.map(Series).ok_or(SchemaError::Undeclared)
    }

    /// Finds a declared queue.
    pub fn queue(&self, name: &str) -> Result<Queue, SchemaError> {
        self.position(QUEUE_DEPTH, name).map(Queue).ok_or(SchemaError::Undeclared)
    }

    /// Whether it has all that `other` has.
    pub fn includes(&self, other: &Self) -> bool {
        other.declared.iter().all(|declared| self.declared.contains(declared))
    }

    fn position(&self, kind: &str, reason: &str) -> Option<usize> {
        let label = (Name::new(kind).ok()?, Name::new(reason).ok()?);
        self.declared.iter().position(|declared| declared.label == label)
    }

    fn new_kind(&self, text: &str) -> Result<Name, SchemaError> {
        let kind = name(text)?;
        if text == QUEUE_DEPTH || self.declared.iter().any(|other| other.label.0 == kind) {
            return Err(SchemaError::Taken(kind));
        }
        Ok(kind)
    }

    fn declare(
        &mut self,
        kind: Name,
        reasons: &[impl AsRef<str>],
        timed: bool,
    ) -> Result<(), SchemaError> {
        if self.declared.len() + reasons.len() > MAX_SERIES {
            return Err(SchemaError::TooMany);
        }
        let mut added = Vec::new();
        for reason in reasons {
            let label = (kind, name(reason.as_ref())?);
            if self.declared.iter().chain(&added).any(|other| other.label == label) {
                return Err(SchemaError::Taken(label.1));
            }
            added.push(Declared { label, timed });
        }
        self.declared.append(&mut added);
        Ok(())
    }
}

fn name(text: &str) -> Result<Name, SchemaError> {
    Name::new(text).map_err(|_| SchemaError::InvalidName(text.into()))
}
