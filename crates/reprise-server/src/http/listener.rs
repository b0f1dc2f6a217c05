//! The accept loop. `axum::serve` has no bound on connections and no timeout for headers.

use std::{
    io,
    net::{IpAddr, SocketAddr},
    pin::{Pin, pin},
    sync::Arc,
    time::Duration,
};

use axum::{Router, extract::Request};
use futures_util::TryFutureExt;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use ipnet::IpNet;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};
use tokio_io_timeout::TimeoutWriter;

use super::{
    Peer, forwarded,
    gate::{Gate, Latest},
};
use crate::Config;

/// Past this many, new ones wait in the kernel's queue. One that is upgraded gives up its place.
const MAX_CONNECTIONS: u32 = 8_192;
const ACCEPT_QUEUE: u32 = 4_096;
/// Per connection, and so also the limit on a request's headers.
const MAX_BUFFER_BYTES: usize = 32 << 10;
/// Long enough for a run that has just arrived to wait for a slot and reach the backstop.
pub(crate) const DRAIN: Duration = Duration::from_secs(15);
const LINGER: Duration = Duration::from_secs(5);

pub(crate) struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    read_timeout: Duration,
    write_timeout: Duration,
    proxies: Arc<[IpNet]>,
}

impl Listener {
    pub fn bind(address: SocketAddr, config: &Config) -> io::Result<Self> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows it would let another program take the port.
        socket.set_reuseaddr(!cfg!(windows))?;
        socket.bind(address)?;
        let socket = socket.listen(ACCEPT_QUEUE)?;
        let &Config { read_timeout, write_timeout, .. } = config;
        let proxies = config.trusted_proxies.as_slice().into();
        Ok(Self { address: socket.local_addr()?, socket, read_timeout, write_timeout, proxies })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers until `stopping` turns true, then waits for the requests under way.
    pub async fn serve(self, router: Router, mut stopping: watch::Receiver<bool>) {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(self.read_timeout)
            // Otherwise an answer may be copied into a buffer that nothing counts.
            .writev(true)
            .max_buf_size(MAX_BUFFER_BYTES)
            // One read may take more than the buffer's limit.
            .max_header_size(MAX_BUFFER_BYTES);
        let room = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
        let (write_timeout, proxies) = (self.write_timeout, self.proxies.clone());
        let gate = Arc::new(Gate::new());
        let connection =
            Connection { http, router, write_timeout, proxies, gate, stopping: stopping.clone() };
        let accept = async {
            while let Ok(seat) = room.clone().acquire_owned().await {
                let (stream, from) = self.accept().await;
                let connection = connection.clone();
                tokio::spawn(async move {
                    connection.answer(stream, from).await;
                    drop(seat);
                });
            }
        };
        tokio::select! {
            () = accept => {}
            _ = stopping.wait_for(|&stop| stop) => {}
        }

        drop(self);
        if timeout(DRAIN, room.acquire_many(MAX_CONNECTIONS)).await.is_err() {
            tracing::warn!("stopping with requests still unanswered");
        }
    }

    async fn accept(&self) -> (TcpStream, IpAddr) {
        loop {
            match self.socket.accept().await {
                Ok((stream, address)) => return (stream, address.ip()),
                // Most likely the process is out of file descriptors, until a connection closes.
                Err(error) => tracing::warn!(%error, "cannot accept a connection"),
            }
            sleep(Duration::from_millis(100)).await;
        }
    }
}

#[derive(Clone)]
struct Connection {
    http: http1::Builder,
    router: Router,
    write_timeout: Duration,
    proxies: Arc<[IpNet]>,
    gate: Arc<Gate>,
    stopping: watch::Receiver<bool>,
}

impl Connection {
    async fn answer(mut self, stream: TcpStream, from: IpAddr) {
        let _ = stream.set_nodelay(true);
        let router = TowerToHyperService::new(self.router);
        // The next request on a proxy's connection is somebody else's.
        let is_shared = forwarded::is_proxy(from, &self.proxies);
        let latest = Latest::default();
        let service = service_fn(|mut request: Request<_>| {
            let peer = Peer::new(forwarded::client(from, request.headers(), &self.proxies));
            request.extensions_mut().insert(peer);
            latest.began();
            router.call(request).inspect_ok(|response| {
                if !is_shared {
                    latest.answered(response.status());
                }
            })
        });
        let stopped = async { self.stopping.wait_for(|&stop| stop).await.map(drop) };
        let mut stopped = pin!(stopped);
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.write_timeout));
        let stream = TokioIo::new(Box::pin(stream));
        let mut requests = self.http.serve_connection(stream, service).with_upgrades();
        let mut running = Pin::new(&mut requests);
        tokio::select! {
            ended = self.gate.drive(&mut running, &latest) => if ended.is_err() { return },
            _ = &mut stopped => {
                running.as_mut().graceful_shutdown();
                return drop(running.await);
            }
        }
        // An upgraded stream now belongs to the route that asked for it.
        let Some(mut stream) = requests.into_parts().map(|parts| parts.io.into_inner()) else {
            return;
        };
        // Closing with a refused body unread would reset the connection, and a client that is
        // still sending would lose the answer that tells it why.
        let mut nowhere = tokio::io::sink();
        let discard = timeout(LINGER, tokio::io::copy(&mut stream, &mut nowhere));
        tokio::select! {
            _ = discard => {}
            _ = stopped => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use axum::{extract::Path, http::StatusCode, routing::any};
    use futures_util::FutureExt;
    use tokio::{
        io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
        task::yield_now,
    };

    use super::*;

    /// It turns a hang into a failure.
    const BOUND: Duration = Duration::from_secs(60);

    async fn some_rounds() {
        for _ in 0..100 {
            yield_now().await;
        }
    }

    struct Client(BufReader<TcpStream>);

    impl Client {
        /// To a server that answers `/STATUS` with that status, and `/slowly` after some rounds.
        async fn connect(gate: &Arc<Gate>, proxies: &[IpNet]) -> Self {
            let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let client = TcpStream::connect(socket.local_addr().unwrap()).await.unwrap();
            let (stream, from) = socket.accept().await.unwrap();
            let echo = async |Path(status)| StatusCode::from_u16(status).unwrap();
            let router =
                Router::new().route("/{status}", any(echo)).route("/slowly", any(some_rounds));
            let (running, stopping) = watch::channel(false);
            let (http, gate, proxies) = (http1::Builder::new(), gate.clone(), proxies.into());
            let connection =
                Connection { http, router, write_timeout: DRAIN, proxies, gate, stopping };
            tokio::spawn(connection.answer(stream, from.ip()).map(|()| drop(running)));
            Self(BufReader::new(client))
        }

        async fn send(&mut self, requests: &[&str]) {
            let heads: String = requests.iter().map(|it| format!("PUT {it}\r\n\r\n")).collect();
            self.0.write_all(heads.as_bytes()).await.unwrap();
        }

        async fn hear(&mut self) -> String {
            let mut lines = (&mut self.0).lines();
            while let Some(line) = timeout(BOUND, lines.next_line()).await.unwrap().unwrap() {
                if let Some(status) = line.strip_prefix("HTTP/1.1 ") {
                    return status[..3].into();
                }
            }
            "closed".into()
        }

        async fn ask(&mut self, status: &str) -> String {
            self.send(&[&format!("/{status} HTTP/1.1")]).await;
            self.hear().await
        }
    }

    #[tokio::test]
    async fn a_connection_that_is_turned_away_is_told_at_once_and_then_waits_its_turn() {
        for refusal in ["429", "503"] {
            let gate = Arc::new(Gate::new());
            let (mut client, shut) = (Client::connect(&gate, &[]).await, gate.shut().await);
            for status in ["200", "404", refusal] {
                assert_eq!(client.ask(status).await, status);
            }
            client.send(&["/200 HTTP/1.1"]).await;
            some_rounds().await;
            assert_eq!(client.hear().now_or_never(), None);
            drop(shut);
            assert_eq!(client.hear().await, "200");
        }
    }

    #[tokio::test]
    async fn the_gate_holds_up_no_proxy_no_request_that_has_begun_and_no_close() {
        let gate = Arc::new(Gate::new());
        let _shut = gate.shut().await;

        let mut proxy = Client::connect(&gate, &["127.0.0.0/8".parse().unwrap()]).await;
        assert_eq!([proxy.ask("503").await, proxy.ask("200").await], ["503", "200"]);

        let mut client = Client::connect(&gate, &[]).await;
        client.send(&["/503 HTTP/1.1", "/slowly HTTP/1.1"]).await;
        assert_eq!([client.hear().await, client.hear().await], ["503", "200"]);

        client.send(&["/429 HTTP/1.1\r\ncontent-length: 100000"]).await;
        assert_eq!([client.hear().await, client.hear().await], ["429", "closed"]);
    }
}
