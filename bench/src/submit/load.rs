use std::{
    collections::VecDeque,
    net::SocketAddr,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use tokio::task::JoinSet;

use crate::http::Connection;

pub const MAX_CONNECTIONS: usize = 4_000;

/// Each client sends its next run when the last is accepted, or a second after it is refused, as
/// `Retry-After` asks. Clients are spread over the nodes. Returns accepted runs a second.
pub async fn closed(nodes: &[SocketAddr], requests: Vec<Vec<u8>>, clients: usize) -> Result<f64> {
    let address = *nodes.first().context("no nodes")?;
    let mut load = Load::new(requests, Duration::from_secs(1));
    for &node in nodes.iter().cycle().take(clients) {
        load.idle.push(Connection::open(node).await?);
    }
    let start = Instant::now();
    while !load.unsent.is_empty() {
        while !load.unsent.is_empty() && !load.idle.is_empty() {
            load.send(address)?;
        }
        load.receive().await?;
    }
    let rate = f64::from(load.accepted) / start.elapsed().as_secs_f64();
    while !(load.unsent.is_empty() && load.in_flight.is_empty()) {
        if !load.unsent.is_empty() {
            load.send(address)?;
        }
        load.receive().await?;
    }
    Ok(rate)
}

/// Runs arrive at `rate` a second whatever the answers, on as many connections as that takes.
/// Returns the runs offered and those accepted, each a second.
pub async fn open(
    address: SocketAddr,
    requests: Vec<Vec<u8>>,
    rate: f64,
    time: Duration,
) -> Result<(f64, f64)> {
    let mut load = Load::new(requests, Duration::ZERO);
    let mut ticks = tokio::time::interval(Duration::from_millis(1));
    let (start, mut offered) = (Instant::now(), 0.0);
    let mut rates = (0.0, 0.0);
    // The first half fills the queues and opens the connections, and only the second counts.
    for end in [time / 2, time] {
        let (began, offered_before, accepted_before) = (Instant::now(), offered, load.accepted);
        while start.elapsed() < end {
            tokio::select! {
                received = load.receive(), if !load.in_flight.is_empty() => received?,
                _ = ticks.tick() => {
                    let due = rate * start.elapsed().as_secs_f64();
                    while offered < due && load.in_flight.len() < MAX_CONNECTIONS {
                        load.send(address)?;
                        offered += 1.0;
                    }
                }
            }
        }
        let (seconds, accepted) = (began.elapsed().as_secs_f64(), load.accepted - accepted_before);
        rates = ((offered - offered_before) / seconds, f64::from(accepted) / seconds);
    }
    while !load.in_flight.is_empty() {
        load.receive().await?;
    }
    Ok(rates)
}

#[derive(Default)]
struct Load {
    unsent: VecDeque<Vec<u8>>,
    idle: Vec<Connection>,
    in_flight: JoinSet<Result<(Connection, Option<Vec<u8>>)>>,
    accepted: u32,
    rest_when_refused: Duration,
}

impl Load {
    fn new(requests: Vec<Vec<u8>>, rest_when_refused: Duration) -> Self {
        Self { unsent: requests.into(), rest_when_refused, ..Self::default() }
    }

    fn send(&mut self, address: SocketAddr) -> Result<()> {
        let request = self.unsent.pop_front().context("the load ran out of tickets")?;
        let (idle, rest) = (self.idle.pop(), self.rest_when_refused);
        self.in_flight.spawn(async move {
            let mut connection = match idle {
                Some(connection) => connection,
                None => Connection::open(address).await?,
            };
            let refused = match connection.exchange(&request).await? {
                (201, _) => None,
                (503, _) => Some(request),
                (status, body) => bail!("{status}: {}", String::from_utf8_lossy(body)),
            };
            if refused.is_some() && !rest.is_zero() {
                tokio::time::sleep(rest).await;
            }
            Ok((connection, refused))
        });
        Ok(())
    }

    async fn receive(&mut self) -> Result<()> {
        let (connection, refused) =
            self.in_flight.join_next().await.context("none in flight")???;
        self.idle.push(connection);
        self.accepted += u32::from(refused.is_none());
        self.unsent.extend(refused);
        Ok(())
    }
}
