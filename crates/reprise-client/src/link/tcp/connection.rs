//! One connection, from its hello to its end: a thread that reads and a thread that writes.

use std::{
    io::{self, BufReader, Write},
    net::{Shutdown, TcpStream},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use super::{Endpoint, framing};
use crate::{
    PeerId,
    link::{Link, LinkInfo},
};

/// What a link buffers, so that all of it takes one call to the system.
const BUFFER_BYTES: usize = 96 << 10;
/// How long the last packets get to leave, once a connection is ending.
const LINGER: Duration = Duration::from_millis(250);

impl Endpoint<'_> {
    pub(super) fn serve(&self, stream: TcpStream, expected: Option<PeerId>) -> io::Result<()> {
        let stream = Arc::new(stream);
        let peer = self.greet(&stream)?;
        if let Some(expected) = expected.filter(|&expected| expected != peer) {
            return Err(io::Error::other(format!("{peer:?} answered, not {expected:?}")));
        }
        stream.set_read_timeout(Some(self.options.idle_timeout))?;
        let info = LinkInfo { peer, mtu: framing::MTU, cost: self.options.cost };
        let link = Link::attach(self.host, info).map_err(io::Error::other)?;
        let (closing, reading) = (link.clone(), stream.clone());
        let _armed = self.stop.arm(move || {
            closing.close();
            reading.shutdown(Shutdown::Read).ok();
        });
        self.carry(&stream, &link)
    }

    fn greet(&self, stream: &Arc<TcpStream>) -> io::Result<PeerId> {
        let greeting = stream.clone();
        let _armed = self.stop.arm(move || drop(greeting.shutdown(Shutdown::Both)));
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(self.options.idle_timeout))?;
        framing::write_hello(stream, self.me)?;
        framing::read_hello(stream, self.options.hello_timeout).map_err(framing::explain)
    }

    fn carry(&self, stream: &TcpStream, link: &Link) -> io::Result<()> {
        let (written, writer_ended) = mpsc::channel();
        thread::scope(|scope| {
            thread::Builder::new().name("reprise-write".into()).spawn_scoped(scope, move || {
                written.send(write(stream, link, self.options.idle_timeout / 3)).ok();
                stream.shutdown(Shutdown::Both).ok();
            })?;
            let read = read(stream, link);
            link.close();
            let written = writer_ended.recv_timeout(LINGER).unwrap_or(Ok(()));
            stream.shutdown(Shutdown::Both).ok();
            written.and(read).map_err(framing::explain)
        })
    }
}

fn read(stream: &TcpStream, link: &Link) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, stream);
    while link.deliver(framing::read_packets(&mut reader)?).is_ok() {}
    Ok(())
}

fn write(mut stream: &TcpStream, link: &Link, keepalive: Duration) -> io::Result<()> {
    while let Ok(packets) = link.take(keepalive) {
        stream.write_all(&framing::encode(&packets)?)?;
    }
    Ok(())
}
