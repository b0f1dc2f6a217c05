//! The bytes on a connection: a hello from each end, then packets, each after its length.

use std::{
    io::{self, BufReader, ErrorKind, Read, Write},
    net::TcpStream,
    time::{Duration, Instant},
};

use crate::{
    Address,
    link::{Mtu, Packet},
};

const MAGIC: &[u8; 7] = b"reprise";
const VERSION: u8 = 1;
/// Twice a default chunk. An ACK waits behind at most one packet of a long message.
pub(super) const MTU: Mtu = Mtu::new(32 << 10).expect("it is above the least");
/// A packet of no bytes.
const KEEPALIVE: [u8; 2] = [0, 0];

pub(super) fn write_hello(mut stream: &TcpStream, me: Address) -> io::Result<()> {
    stream.write_all(&[&MAGIC[..], &[VERSION], &me.to_bytes()].concat())
}

pub(super) fn read_hello(stream: &TcpStream, timeout: Duration) -> io::Result<Address> {
    let mut hello = Timed { stream, began: Instant::now(), timeout };
    let [magic @ .., version] = read_array::<8>(&mut hello)?;
    if magic != *MAGIC {
        return Err(invalid("the other end is not a Reprise client".into()));
    }
    if version != VERSION {
        return Err(invalid(format!("the other end speaks version {version}, and this {VERSION}")));
    }
    let address = Address::from_bytes(read_array(&mut hello)?);
    address.map_err(|_| invalid("the other end gave no valid address".into()))
}

/// Bytes for one write. No packets at all make a keepalive.
pub(super) fn encode(packets: &[Packet]) -> io::Result<Vec<u8>> {
    if packets.is_empty() {
        return Ok(KEEPALIVE.into());
    }
    let mut bytes = Vec::with_capacity(packets.iter().map(|packet| 2 + packet.len()).sum());
    for packet in packets {
        bytes.extend(u16::try_from(packet.len()).map_err(io::Error::other)?.to_be_bytes());
        bytes.extend(packet);
    }
    Ok(bytes)
}

/// Waits for one packet, and takes with it those that have wholly arrived.
pub(super) fn read_packets(reader: &mut BufReader<impl Read>) -> io::Result<Vec<Packet>> {
    let mut packets = Vec::new();
    loop {
        let len = usize::from(u16::from_be_bytes(read_array(reader)?));
        if len > MTU.get() {
            return Err(invalid(format!("a packet has {len} bytes; the limit is {}", MTU.get())));
        }
        let mut packet = vec![0; len];
        reader.read_exact(&mut packet)?;
        packets.extend((len > 0).then_some(packet));

        let next = reader.buffer().split_first_chunk();
        if next.is_none_or(|(len, rest)| rest.len() < u16::from_be_bytes(*len).into()) {
            return Ok(packets);
        }
    }
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn invalid(why: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why)
}

/// One timeout for all its reads, which a byte now and then does not renew.
struct Timed<'a> {
    stream: &'a TcpStream,
    began: Instant,
    timeout: Duration,
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.timeout.saturating_sub(self.began.elapsed());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(left))?;
        self.stream.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stream_gives_only_packets_within_the_limit_and_in_its_own_order() -> io::Result<()> {
        let valid = encode(&[vec![1], vec![], vec![2; 20], vec![3; 300]])?;
        for stream in mutants::of(valid, 2_000) {
            let (mut reader, mut rest) = (BufReader::with_capacity(64, &stream[..]), &stream[..]);
            for packet in std::iter::from_fn(|| read_packets(&mut reader).ok()).flatten() {
                assert!((1..=MTU.get()).contains(&packet.len()));
                while let Some(after) = rest.strip_prefix(&KEEPALIVE) {
                    rest = after;
                }
                rest = rest.strip_prefix(&encode(&[packet])?[..]).expect("it was sent next");
            }
        }
        Ok(())
    }
}
