//! What every link over a TCP connection does alike.

use std::{
    io::{self, ErrorKind},
    net::{Shutdown, TcpStream, ToSocketAddrs},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use super::{Link, Stop};

/// How long the last packets get to leave, once a connection is ending.
const LINGER: Duration = Duration::from_millis(250);

/// A name is looked up each time, since a device that moves gets other answers.
pub(super) fn dial(
    address: impl ToSocketAddrs,
    timeout: Duration,
    stop: &Stop,
) -> io::Result<TcpStream> {
    let mut last = Err(io::Error::other("the name has no address"));
    for address in address.to_socket_addrs()? {
        last = TcpStream::connect_timeout(&address, timeout);
        if last.is_ok() || stop.is_raised() {
            break;
        }
    }
    last
}

/// Packets are gathered before they are written, so the system need not wait for more.
pub(super) fn set_timeouts(socket: &TcpStream, timeout: Duration) -> io::Result<()> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(timeout))?;
    socket.set_write_timeout(Some(timeout))
}

/// Reads on this thread and writes on another, until either ends or the stop comes.
pub(super) fn carry(
    socket: &Arc<TcpStream>,
    link: &Link,
    stop: &Stop,
    read: impl FnOnce() -> io::Result<()>,
    write: impl FnOnce() -> io::Result<()> + Send,
) -> io::Result<()> {
    let (closing, reading) = (link.clone(), socket.clone());
    let _armed = stop.arm(move || {
        closing.close();
        reading.shutdown(Shutdown::Read).ok();
    });
    let (written, writer_ended) = mpsc::channel();
    thread::scope(|scope| {
        thread::Builder::new().name("reprise-write".into()).spawn_scoped(scope, move || {
            written.send(write()).ok();
            socket.shutdown(Shutdown::Both).ok();
        })?;
        let read = read();
        link.close();
        let written = writer_ended.recv_timeout(LINGER).unwrap_or(Ok(()));
        socket.shutdown(Shutdown::Both).ok();
        written.and(read)
    })
}

/// The system's words for these say nothing of a connection.
pub(super) fn explain(error: io::Error) -> io::Error {
    let why = match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => "the other end did not respond in time",
        ErrorKind::UnexpectedEof => "the other end closed the connection",
        _ => return error,
    };
    io::Error::new(error.kind(), why)
}
