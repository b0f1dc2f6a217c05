//! What a board's size costs its reads and writes, and a rank over HTTP against one from Redis.

mod database;
mod load;
mod redis;
mod site;

use std::env;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::{
    process,
    report::{self, Target, median},
};
pub use database::Values;
use load::{Cost, Peer};
use redis::Redis;
pub use site::{Site, ask_rank};

const SERVER_CORE: &str = "0";
const LOAD_CORE: &str = "1";
const FULL_SIZE: u64 = 10_000_000;
const SMALL_SIZE: u64 = 10_000;
/// Short and many, since a shared machine's speed drifts within seconds.
const ROUNDS: usize = 9;

/// How many entries each board has, and how many requests a round makes.
#[derive(Clone, Copy)]
struct Sizes {
    small: u64,
    against_redis: u64,
    large: u64,
    ranks: usize,
    tops: usize,
    writes: usize,
}

/// Seconds for each request, in each round.
#[derive(Default)]
pub struct Times {
    small: Vec<f64>,
    large: Vec<f64>,
}

struct Growth {
    rank: Times,
    top: Times,
    write: Times,
    rss_mib: f64,
    start_secs: f64,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<()> {
    let (sizes, rng) = (Sizes::chosen()?, &mut Rng::with_seed(1));
    process::pin_self(LOAD_CORE)?;
    let races = race_redis(sizes, rng).await?;

    let (mut small, mut large) = (Site::new(sizes.small)?, Site::new(sizes.large)?);
    let distinct = measure_growth([&mut small, &mut large], Values::Distinct, sizes, rng).await?;
    let tied = measure_growth([&mut small, &mut large], Values::Tied, sizes, rng).await?;

    let worse = |figure: fn(&Growth) -> f64| figure(&distinct).max(figure(&tied));
    let of_races = |figure: fn(&(Cost, Cost)) -> f64| median(races.iter().map(figure));
    let [slow_motion_caught, honest_demoted] = crate::signals::witness_figures();
    report::print(&[
        ("rank_growth", worse(|it| it.rank.growth()), Target::AtMost(3.0)),
        ("top_growth", worse(|it| it.top.growth()), Target::AtMost(3.0)),
        ("write_growth", worse(|it| it.write.growth()), Target::AtMost(3.0)),
        ("rank_vs_redis", of_races(|(ours, redis)| redis.time / ours.time), Target::AtLeast(0.3)),
        ("rss_mib", worse(|it| it.rss_mib), Target::AtMost(300.0)),
        slow_motion_caught,
        honest_demoted,
        ("entries", sizes.large as f64, Target::None),
        ("rank_us", worse(|it| it.rank.large_micros()), Target::None),
        ("top_us", worse(|it| it.top.large_micros()), Target::None),
        ("write_us", worse(|it| it.write.large_micros()), Target::None),
        ("start_ms", worse(|it| it.start_secs * 1e3), Target::None),
        ("database_mib", large.database_mib()?, Target::None),
        ("ranks_per_second", of_races(|(ours, _)| ours.time.recip()), Target::None),
        ("redis_ranks_per_second", of_races(|(_, redis)| redis.time.recip()), Target::None),
        ("rank_vs_redis_by_cpu", of_races(|(ours, redis)| redis.cpu / ours.cpu), Target::None),
    ]);
    Ok(())
}

/// Our cost and that of Redis, in each round.
async fn race_redis(sizes: Sizes, rng: &mut Rng) -> Result<Vec<(Cost, Cost)>> {
    let mut site = Site::new(sizes.against_redis)?;
    site.serve_in_bulk(Values::Distinct).await?;
    let redis = Redis::with(sizes.against_redis).await?;
    let mut races = Vec::new();
    for _ in 0..ROUNDS {
        let players = site.any_players(sizes.ranks, rng);
        let (ours, theirs) = (site.rank_of(players[0])?, redis.rank_of(players[0]).await?);
        ensure!(ours == theirs, "a player's rank is {ours} here, and {theirs} in Redis");
        races.push((
            site.peer()?.answer(players.iter().copied().map(ask_rank).collect()).await?,
            redis.peer().answer(players.iter().copied().map(redis::ask_rank).collect()).await?,
        ));
    }
    Ok(races)
}

async fn measure_growth(
    [small, large]: [&mut Site; 2],
    values: Values,
    sizes: Sizes,
    rng: &mut Rng,
) -> Result<Growth> {
    let filled_by_server = small.serve_filled(values)?;
    small.serve_in_bulk(values).await?;
    ensure!(small.all_entries()? == filled_by_server, "the bulk path gives another board");
    let start_secs = large.serve_in_bulk(values).await?.as_secs_f64();

    let (mut rank, mut top, mut write) = <(Times, Times, Times)>::default();
    let peers = [small.peer()?, large.peer()?];
    let sites = [&*small, &*large];
    for _ in 0..ROUNDS {
        let ask =
            |site: &Site| site.any_players(sizes.ranks, rng).into_iter().map(ask_rank).collect();
        rank.add(peers, sites.map(ask)).await?;
        top.add(peers, sites.map(|_| vec![site::ask_top(); sizes.tops])).await?;
    }
    for _ in 0..ROUNDS {
        let runs = [small.submissions(sizes.writes, rng)?, large.submissions(sizes.writes, rng)?];
        write.add(peers, runs).await?;
    }
    let rss_mib = process::peak_rss_mib(peers[1].pid)?;
    Ok(Growth { rank, top, write, rss_mib, start_secs })
}

impl Sizes {
    /// `REPRISE_BENCH_ENTRIES` scales everything down, for trying the benchmark itself.
    fn chosen() -> Result<Self> {
        let chosen = env::var("REPRISE_BENCH_ENTRIES").ok().map(|text| text.parse::<u64>());
        let large = chosen.transpose().context("REPRISE_BENCH_ENTRIES")?.unwrap_or(FULL_SIZE);
        ensure!((10_000..=FULL_SIZE).contains(&large), "choose 10,000 to {FULL_SIZE} entries");
        let scaled = |full: u64, least: u64| (full * large / FULL_SIZE).max(least);
        Ok(Self {
            small: scaled(SMALL_SIZE, 500),
            against_redis: large / 10,
            large,
            ranks: scaled(30_000, 500) as usize,
            tops: scaled(3_000, 50) as usize,
            writes: scaled(2_000, 50) as usize,
        })
    }
}

impl Times {
    pub async fn add(&mut self, peers: [Peer; 2], [small, large]: [Vec<Vec<u8>>; 2]) -> Result<()> {
        self.small.push(peers[0].answer(small).await?.time);
        self.large.push(peers[1].answer(large).await?.time);
        Ok(())
    }

    pub fn growth(&self) -> f64 {
        median(self.large.iter().zip(&self.small).map(|(large, small)| large / small))
    }

    pub fn large_micros(&self) -> f64 {
        median(self.large.iter().map(|seconds| seconds * 1e6))
    }
}
