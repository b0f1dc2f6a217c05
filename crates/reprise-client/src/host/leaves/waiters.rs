//! Callers that are waiting for a leaf, and the news that they get once it is on disk.

use std::{
    mem,
    time::{Duration, Instant},
};

use crate::{
    Address, Error, LeafError, Notice, Rebuff, Report,
    host::{Host, Reply},
};

#[derive(Default)]
pub(super) struct Waiters {
    waiting: Vec<Waiter>,
    news: Vec<(Address, News)>,
}

struct Waiter {
    leaf: Address,
    /// `None` is too far off to count.
    until: Option<Instant>,
    wants: Wants,
}

pub(super) enum Wants {
    Pairing(Reply<()>),
    Report(Reply<Report>),
}

#[derive(Clone, Copy)]
pub(super) enum News {
    Paired,
    Report(Report),
    Rebuffed(Rebuff),
}

impl Waiters {
    pub fn add(&mut self, leaf: Address, until: Option<Instant>, wants: Wants) {
        self.waiting.push(Waiter { leaf, until, wants });
    }

    pub fn hear(&mut self, leaf: Address, news: News) {
        self.news.push((leaf, news));
    }

    pub fn first_timeout(&self) -> Option<Duration> {
        let first = self.waiting.iter().filter_map(|waiter| waiter.until).min()?;
        Some(first.saturating_duration_since(Instant::now()))
    }

    pub fn fail_all(&mut self, error: &Error) {
        self.news.clear();
        self.fail(|_| true, error);
    }

    pub fn fail_those_of(&mut self, leaf: Address, why: Rebuff) {
        self.fail(|waiter| waiter.leaf == leaf, &LeafError::Rebuffed(why).into());
    }

    fn fail(&mut self, which: impl Fn(&Waiter) -> bool, error: &Error) {
        for waiter in self.waiting.extract_if(.., |waiter| which(waiter)) {
            match waiter.wants {
                Wants::Pairing(reply) => reply.send(Err(error.clone())),
                Wants::Report(reply) => reply.send(Err(error.clone())),
            }
        }
    }

    fn answer(&mut self, about: Address, news: News) {
        for Waiter { leaf, until, wants } in mem::take(&mut self.waiting) {
            match (wants, news) {
                (Wants::Pairing(reply), News::Paired) if leaf == about => reply.send(Ok(())),
                (Wants::Report(reply), News::Report(it)) if leaf == about => reply.send(Ok(it)),
                (wants, _) => self.add(leaf, until, wants),
            }
        }
    }
}

impl Host {
    pub(super) fn announce_leaf_news(&mut self) {
        let (waiters, notices) = (&mut self.leaves.waiters, &self.remote.notices);
        for (leaf, news) in mem::take(&mut waiters.news) {
            match news {
                News::Paired => notices.post(Notice::Paired(leaf)),
                News::Rebuffed(why) => {
                    notices.post(Notice::Rebuffed { leaf, why });
                    waiters.fail_those_of(leaf, why);
                }
                News::Report(_) => {}
            }
            waiters.answer(leaf, news);
        }
        let now = Instant::now();
        let is_late = |waiter: &Waiter| waiter.until.is_some_and(|until| until <= now);
        waiters.fail(is_late, &LeafError::Unanswered.into());
    }
}
