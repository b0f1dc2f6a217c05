//! One connection, from its hello to its end.

use std::{
    io::{self, BufReader, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
    time::Duration,
};

use super::{Endpoint, framing};
use crate::{
    Address, Named,
    link::{Link, LinkInfo, socket},
};

/// What a link buffers, so that all of it takes one call to the system.
const BUFFER_BYTES: usize = 96 << 10;

impl Endpoint<'_> {
    pub fn serve(&self, stream: TcpStream, expected: Option<Address>) -> io::Result<()> {
        let stream = Arc::new(stream);
        let peer = self.greet(&stream)?;
        if let Some(expected) = expected.filter(|&expected| expected != peer) {
            return Err(io::Error::other(format!("{peer} answered, not {expected}")));
        }
        stream.set_read_timeout(Some(self.options.idle_timeout))?;
        let info = LinkInfo { peer: peer.peer(), mtu: framing::MTU, cost: self.options.cost };
        let link = Link::attach(self.host, info).map_err(io::Error::other)?;
        let keepalive = self.options.idle_timeout / 3;
        let (read, write) = (|| read(&stream, &link), || write(&stream, &link, keepalive));
        socket::carry(&stream, &link, self.stop, read, write)
    }

    fn greet(&self, stream: &Arc<TcpStream>) -> io::Result<Address> {
        let greeting = stream.clone();
        let _armed = self.stop.arm(move || drop(greeting.shutdown(Shutdown::Both)));
        socket::set_timeouts(stream, self.options.idle_timeout)?;
        framing::write_hello(stream, self.me)?;
        framing::read_hello(stream, self.options.hello_timeout)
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
