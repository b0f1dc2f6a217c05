//! Requests are rendered beforehand, so that one core can offer ten times what another can serve.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

pub fn render(method_and_path: &str, token: &str, json: &str) -> Vec<u8> {
    format!(
        "{method_and_path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n\r\n{json}",
        json.len()
    )
    .into_bytes()
}

pub struct Connection {
    stream: TcpStream,
    answer: Vec<u8>,
}

impl Connection {
    pub async fn open(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Self { stream, answer: Vec::with_capacity(1_024) })
    }

    /// Returns the answer's status and body.
    pub async fn exchange(&mut self, request: &[u8]) -> Result<(u16, &[u8])> {
        self.stream.write_all(request).await?;
        self.answer.clear();
        loop {
            ensure!(self.stream.read_buf(&mut self.answer).await? > 0, "the server hung up");
            if let Some((status, body_at)) = complete(&self.answer)? {
                return Ok((status, &self.answer[body_at..]));
            }
        }
    }
}

/// The status of an answer that has all come, and where its body begins.
pub fn complete(answer: &[u8]) -> Result<Option<(u16, usize)>> {
    let mut headers = [httparse::EMPTY_HEADER; 16];
    let mut head = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(body_at) = head.parse(answer)? else { return Ok(None) };
    let length = head.headers.iter().find(|header| header.name == "content-length");
    let length: usize = str::from_utf8(length.context("no content-length")?.value)?.parse()?;
    Ok(head.code.filter(|_| answer.len() >= body_at + length).map(|status| (status, body_at)))
}
