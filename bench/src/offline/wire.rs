//! Whole HTTP messages as bytes, which is all that the network between the two ends needs.

use std::{
    io::{self, Read, Write},
    net::{SocketAddr, TcpStream},
};

use httparse::{EMPTY_HEADER, Status};

pub struct Wire(TcpStream);

impl Wire {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true).map(|()| Self(stream))
    }

    pub fn to(address: SocketAddr) -> io::Result<Self> {
        Self::new(TcpStream::connect(address)?)
    }

    pub fn write(&mut self, message: &[u8]) -> io::Result<()> {
        self.0.write_all(message)
    }

    pub fn exchange(&mut self, request: &[u8]) -> io::Result<Vec<u8>> {
        self.write(request).and_then(|()| self.read())
    }

    /// Neither end sends a second message before the first is answered.
    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        let (mut message, mut buffer) = (Vec::new(), [0; 16 << 10]);
        while body(&message).is_none() {
            match self.0.read(&mut buffer)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => message.extend(&buffer[..count]),
            }
        }
        Ok(message)
    }
}

/// `None` until the message is whole.
pub fn body(message: &[u8]) -> Option<&[u8]> {
    let after_first_line = &message[message.iter().position(|&byte| byte == b'\n')? + 1..];
    let mut headers = [EMPTY_HEADER; 32];
    let Status::Complete((head, headers)) =
        httparse::parse_headers(after_first_line, &mut headers).ok()?
    else {
        return None;
    };
    let length = headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let length = length.map_or(Some(0), |it| str::from_utf8(it.value).ok()?.parse().ok())?;
    after_first_line.get(head..head + length)
}

/// A request's path, or an answer's status.
pub fn second_word(message: &[u8]) -> &str {
    let word = message.split(|&byte| byte == b' ').nth(1);
    word.and_then(|word| str::from_utf8(word).ok()).unwrap_or_default()
}
