//! One load generator for every server. Each connection has one request in flight.

use std::{net::SocketAddr, time::Instant};

use anyhow::{Result, ensure};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    task::JoinSet,
};

use crate::process;

/// As in Redis's own benchmark.
const CONNECTIONS: usize = 50;

#[derive(Clone, Copy)]
pub struct Peer {
    pub address: SocketAddr,
    pub pid: u32,
    /// Whether an answer is complete. It fails for one that is no success.
    pub is_whole: fn(&[u8]) -> Result<bool>,
}

/// Seconds for each request.
pub struct Cost {
    pub time: f64,
    /// The server's.
    pub cpu: f64,
}

impl Peer {
    pub async fn answer(self, requests: Vec<Vec<u8>>) -> Result<Cost> {
        let (count, mut tasks) = (requests.len() as f64, JoinSet::new());
        let mut shares = Vec::new();
        for first in 0..CONNECTIONS {
            let share: Vec<_> = requests.iter().skip(first).step_by(CONNECTIONS).cloned().collect();
            shares.push((self.connect().await?, share));
        }
        let (start, cpu_before) = (Instant::now(), process::cpu_seconds(self.pid)?);
        for (mut stream, share) in shares {
            tasks.spawn(async move {
                let mut answer = Vec::with_capacity(8 << 10);
                for request in &share {
                    self.exchange(&mut stream, request, &mut answer).await?;
                }
                Ok(())
            });
        }
        tasks.join_all().await.into_iter().collect::<Result<()>>()?;
        let time = start.elapsed().as_secs_f64() / count;
        Ok(Cost { time, cpu: (process::cpu_seconds(self.pid)? - cpu_before) / count })
    }

    pub async fn ask(self, request: &[u8]) -> Result<Vec<u8>> {
        let mut answer = Vec::new();
        self.exchange(&mut self.connect().await?, request, &mut answer).await?;
        Ok(answer)
    }

    async fn connect(self) -> Result<TcpStream> {
        let stream = TcpStream::connect(self.address).await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    async fn exchange(
        self,
        stream: &mut TcpStream,
        request: &[u8],
        answer: &mut Vec<u8>,
    ) -> Result<()> {
        stream.write_all(request).await?;
        answer.clear();
        loop {
            ensure!(stream.read_buf(answer).await? > 0, "the server hung up");
            if (self.is_whole)(answer)? {
                return Ok(());
            }
        }
    }
}
