//! Boards as the manual describes them, worked out from all the runs at every question.

use std::{collections::BTreeMap, ops::Range};

use fastrand::Rng;

pub const HOUR: i64 = 3_600_000;
const STATS: [&str; 2] = ["score", "moves"];

/// Its stats are indexes into [`STATS`].
#[derive(Debug, Clone)]
pub struct Board {
    pub name: &'static str,
    /// Each stat, and whether the lowest wins.
    keys: Vec<(usize, bool)>,
    keep: &'static str,
    hours: Option<i64>,
    grace_secs: i64,
    allowance_secs: i64,
    online_only: bool,
}

pub struct Run {
    pub id: String,
    pub player: usize,
    pub stats: [i64; 2],
    pub issued_at: i64,
    pub arrived_at: i64,
    pub hidden: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub rank: usize,
    pub player: usize,
    pub values: Vec<i64>,
    /// An index into the runs.
    pub run: usize,
    pub online: bool,
}

#[derive(Default)]
pub struct Model {
    pub boards: Vec<Board>,
    pub runs: Vec<Run>,
    pub banned: Vec<bool>,
    /// The board, the period, and how many runs there were.
    pub wipes: Vec<(&'static str, Range<i64>, usize)>,
}

impl Board {
    pub fn any(name: &'static str, keep: &'static str, rng: &mut Rng) -> Self {
        let first = usize::from(rng.u8(..4) == 0);
        let stats = [first, 1 - first].into_iter().take(rng.usize(1..=2));
        Self {
            name,
            keys: stats.map(|stat| (stat, rng.bool())).collect(),
            keep,
            hours: [None, None, Some(6), Some(24)][rng.usize(..4)],
            grace_secs: [0, 3_600][rng.usize(..2)],
            allowance_secs: [10, 7_200][rng.usize(..2)],
            online_only: rng.u8(..5) == 0,
        }
    }

    pub fn to_toml(&self) -> String {
        let Self { name, keep, grace_secs, allowance_secs, .. } = self;
        let key = |&(stat, lowest): &(usize, bool)| {
            format!("stat = '{}', order = '{}'", STATS[stat], if lowest { "asc" } else { "desc" })
        };
        let then = self.keys.get(1).map(|it| format!("{{ {} }}", key(it))).unwrap_or_default();
        let period = match self.hours {
            None => String::new(),
            Some(24) => "period = 'daily', ".into(),
            Some(hours) => format!("cron = '0 */{hours} * * *', "),
        };
        let level = if self.online_only { "online" } else { "offline" };
        format!(
            "{{ name = '{name}', {}, then = [{then}], keep = '{keep}', finished_only = false, \
             {period}grace_secs = {grace_secs}, allowance_secs = {allowance_secs}, \
             min_level = '{level}' }}",
            key(&self.keys[0]),
        )
    }

    pub fn period_at(&self, instant: i64) -> Range<i64> {
        let Some(length) = self.hours.map(|hours| hours * HOUR) else { return 0..i64::MAX };
        instant - instant % length..instant - instant % length + length
    }

    fn is_online(&self, run: &Run) -> bool {
        run.arrived_at - run.issued_at <= self.allowance_secs * 1_000
    }

    /// Lower is better.
    fn merit(&self, values: &[i64]) -> Vec<i128> {
        let sign = |lowest| if lowest { 1 } else { -1 };
        self.keys.iter().zip(values).map(|(key, &value)| sign(key.1) * i128::from(value)).collect()
    }
}

impl Model {
    pub fn reason(&self, board: &Board, run: &Run) -> Option<&'static str> {
        let final_at = board.period_at(run.issued_at).end.saturating_add(board.grace_secs * 1_000);
        let reasons = [
            (board.online_only && !board.is_online(run), "level_too_low"),
            (run.arrived_at >= final_at, "period_final"),
            (self.banned[run.player], "player_banned"),
            (run.hidden, "run_hidden"),
        ];
        reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason)
    }

    /// The period that holds `instant`, best first.
    pub fn entries(&self, board: &Board, instant: i64, online_only: bool) -> Vec<Entry> {
        let mut by_player = BTreeMap::<_, Vec<_>>::new();
        for (index, run) in self.runs.iter().enumerate() {
            let is_wiped = self.wipes.iter().any(|(name, period, runs)| {
                *name == board.name && period.contains(&run.issued_at) && index < *runs
            });
            let is_wanted = board.period_at(instant).contains(&run.issued_at)
                && (board.is_online(run) || !online_only);
            if is_wanted && !is_wiped && self.reason(board, run).is_none() {
                by_player.entry(run.player).or_default().push(index);
            }
        }
        let mut entries: Vec<_> = by_player.values().map(|runs| self.entry(board, runs)).collect();
        entries.sort_by_key(|entry| (board.merit(&entry.values), entry.run));
        let merits: Vec<_> = entries.iter().map(|entry| board.merit(&entry.values)).collect();
        for (entry, merit) in entries.iter_mut().zip(&merits) {
            entry.rank = 1 + merits.iter().filter(|other| *other < merit).count();
        }
        entries
    }

    /// Runs are stored in the order of their arrival.
    fn entry(&self, board: &Board, runs: &[usize]) -> Entry {
        let values = |run: usize| -> Vec<_> {
            board.keys.iter().map(|key| self.runs[run].stats[key.0]).collect()
        };
        let best = runs.iter().min_by_key(|&&run| board.merit(&values(run)));
        let run = *if board.keep == "best" { best } else { runs.last() }.unwrap();
        let kept = if board.keep == "sum" { runs } else { &[run] };
        let sum = |key: usize| {
            let sum: i128 = kept.iter().map(|&run| i128::from(values(run)[key])).sum();
            sum.try_into().unwrap_or(if sum < 0 { i64::MIN } else { i64::MAX })
        };
        Entry {
            rank: 0,
            player: self.runs[run].player,
            values: (0..board.keys.len()).map(sum).collect(),
            run,
            online: kept.iter().all(|&run| board.is_online(&self.runs[run])),
        }
    }
}
