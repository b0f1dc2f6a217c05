//! Calls of one kind that wait at the same time, and are answered by one set of statements.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    mem,
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{Sql, StoreError, StoreResult};

/// What is asked of the store so often that it pays to answer many at once.
pub(crate) trait Batched: Send + Sized + 'static {
    type Answer: Send + 'static;

    /// One answer for each, in their order. There is at least one.
    fn answer(sql: &Sql, batch: &[Self]) -> StoreResult<Vec<Self::Answer>>;

    fn answer_alone(self, sql: &Sql) -> StoreResult<Self::Answer> {
        Self::answer(sql, &[self])?.pop().ok_or_else(|| StoreError::new("a call got no answer"))
    }

    /// Whether two writes may be in one batch.
    fn goes_with(&self, _other: &Self) -> bool {
        true
    }
}

pub(super) type Caller<B> = oneshot::Sender<StoreResult<<B as Batched>::Answer>>;

/// The calls of one kind that are in no batch yet.
pub(super) struct Line<B: Batched> {
    waiting: Mutex<Vec<(B, Caller<B>)>>,
    /// Held while a batch is being looked up.
    pub under_way: tokio::sync::Mutex<()>,
}

impl<B: Batched> Line<B> {
    fn new() -> Self {
        Self { waiting: Mutex::default(), under_way: tokio::sync::Mutex::default() }
    }

    /// Says whether the line was empty.
    pub fn join(&self, call: B, caller: Caller<B>) -> bool {
        let mut waiting = self.waiting.lock();
        waiting.push((call, caller));
        waiting.len() == 1
    }

    pub fn take_all(&self) -> (Vec<B>, Vec<Caller<B>>) {
        mem::take(&mut *self.waiting.lock()).into_iter().unzip()
    }

    /// The first call, and those that go with all that were taken before them.
    pub fn take_some(&self, most: usize) -> (Vec<B>, Vec<Caller<B>>) {
        let (mut waiting, mut taken) = (self.waiting.lock(), <(Vec<B>, Vec<_>)>::default());
        for (call, caller) in mem::take(&mut *waiting) {
            if taken.0.len() < most && taken.0.iter().all(|other| call.goes_with(other)) {
                taken.extend([(call, caller)]);
            } else {
                waiting.push((call, caller));
            }
        }
        taken
    }
}

/// A line for each kind of call.
#[derive(Default)]
pub(super) struct Lines(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Lines {
    pub fn of<B: Batched>(&self) -> Arc<Line<B>> {
        let mut lines = self.0.lock();
        let line = lines.entry(TypeId::of::<B>()).or_insert_with(|| Arc::new(Line::<B>::new()));
        line.clone().downcast().expect("a line is kept under its own type")
    }
}
