//! The accept loop. `axum::serve` has no bound on connections and no timeout for headers.

use std::{
    io,
    net::{IpAddr, SocketAddr},
    pin::{Pin, pin},
    sync::Arc,
    time::Duration,
};

use axum::{Router, extract::Request};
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

use super::{Peer, forwarded};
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
        let connection =
            Connection { http, router, write_timeout, proxies, stopping: stopping.clone() };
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
    stopping: watch::Receiver<bool>,
}

impl Connection {
    async fn answer(mut self, stream: TcpStream, from: IpAddr) {
        let _ = stream.set_nodelay(true);
        let router = TowerToHyperService::new(self.router);
        let service = service_fn(move |mut request: Request<_>| {
            let peer = Peer::new(forwarded::client(from, request.headers(), &self.proxies));
            request.extensions_mut().insert(peer);
            router.call(request)
        });
        let stopped = async { self.stopping.wait_for(|&stop| stop).await.map(drop) };
        let mut stopped = pin!(stopped);
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.write_timeout));
        let stream = TokioIo::new(Box::pin(stream));
        let mut requests = self.http.serve_connection(stream, service).with_upgrades();
        let mut running = Pin::new(&mut requests);
        tokio::select! {
            ended = &mut running => if ended.is_err() { return },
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
