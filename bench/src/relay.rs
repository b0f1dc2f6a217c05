//! A device's end of the relay, frame by frame.

use std::{net::TcpStream, time::Duration};

use anyhow::{Result, anyhow, bail, ensure};
use reprise_node::hop::Hop;
use reprise_seal::Identity;
use sha2::{Digest, Sha256};
use tungstenite::{
    Bytes, Message, WebSocket, client::client_with_config, protocol::WebSocketConfig,
};

pub const ASK_FOR_STOCK: Hop =
    Hop::Publish { one_time: Vec::new(), last_resort: None, replace: false };

pub type Socket = WebSocket<TcpStream>;

pub fn identity(serial: u32) -> Identity {
    Identity::from_secret(Sha256::digest(serial.to_le_bytes()).into())
}

/// A read on the socket fails after `patience`.
pub fn log_in(relay: &str, me: &Identity, patience: Duration) -> Result<Socket> {
    let stream = TcpStream::connect(relay)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(patience))?;
    let config = WebSocketConfig::default().read_buffer_size(1 << 10);
    let (mut socket, _) =
        client_with_config(format!("ws://{relay}/v1/relay"), stream, Some(config))
            .map_err(|error| anyhow!("no WebSocket: {error}"))?;
    let Ok(Hop::Challenge(challenge)) = Hop::decode(&next_frame(&mut socket)?) else {
        bail!("the relay sent no challenge");
    };
    expect_stock(&mut socket, &Hop::login(me, relay, &challenge))?;
    Ok(socket)
}

pub fn expect_stock(socket: &mut Socket, request: &Hop) -> Result<()> {
    socket.send(Message::binary(request.encode()))?;
    let answer = next_frame(socket)?;
    ensure!(matches!(Hop::decode(&answer), Ok(Hop::Stock { .. })), "the relay sent no stock");
    Ok(())
}

pub fn next_frame(socket: &mut Socket) -> Result<Bytes> {
    loop {
        if let Message::Binary(frame) = socket.read()? {
            return Ok(frame);
        }
    }
}
