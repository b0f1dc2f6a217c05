//! A device that speaks the relay's protocol frame by frame.

use futures_util::{SinkExt, StreamExt};
use reprise_node::hop::{Hop, NotHeld};
use reprise_seal::{Address, Identity};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message},
};

use crate::util::{BOUND, TestApp};

pub const ALICE: u8 = 1;
pub const BOB: u8 = 2;
pub const CAROL: u8 = 3;
pub const HOUR: u32 = 3_600;

pub fn identity(who: u8) -> Identity {
    Identity::from_secret([who; 32])
}

pub fn address(who: u8) -> Address {
    identity(who).address()
}

pub struct Device {
    pub socket: WebSocketStream<TcpStream>,
    pub challenge: [u8; 32],
    frame: Vec<u8>,
}

impl Device {
    /// Connects with `host` as its Host header, or gives the status of the refusal.
    pub async fn dial_as(app: &TestApp, host: &str) -> Result<Self, u16> {
        let stream = TcpStream::connect(app.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let socket = match client_async(format!("ws://{host}/v1/relay"), stream).await {
            Err(Error::Http(refusal)) => return Err(refusal.status().as_u16()),
            upgraded => upgraded.unwrap().0,
        };
        let mut device = Self { socket, challenge: [0; 32], frame: Vec::new() };
        let Hop::Challenge(challenge) = device.next().await else { panic!("no challenge") };
        Ok(Self { challenge, ..device })
    }

    pub async fn dial(app: &TestApp) -> Result<Self, u16> {
        Self::dial_as(app, &app.address.to_string()).await
    }

    pub async fn log_in(app: &TestApp, who: u8) -> Self {
        let mut device = Self::dial(app).await.unwrap();
        device.sign_for(who, &app.address.to_string()).await;
        device.stock().await;
        device
    }

    pub async fn sign_for(&mut self, who: u8, relay: &str) {
        self.send(Hop::login(&identity(who), relay, &self.challenge)).await;
    }

    pub async fn send(&mut self, hop: Hop<'_>) {
        self.socket.send(Message::binary(hop.encode())).await.unwrap();
    }

    pub async fn next(&mut self) -> Hop<'_> {
        let message = self.next_message().await;
        assert!(message.is_binary(), "{message:?}");
        self.frame = message.into_data().into();
        Hop::decode(&self.frame).unwrap()
    }

    /// The reason that the relay gives, which must be the next thing that it says.
    pub async fn closed(&mut self) -> String {
        match self.next_message().await {
            Message::Close(Some(frame)) => frame.reason.to_string(),
            other => panic!("{other:?}"),
        }
    }

    async fn next_message(&mut self) -> Message {
        let next = async {
            loop {
                let message = self.socket.next().await.unwrap().unwrap();
                if !message.is_ping() {
                    return message;
                }
            }
        };
        timeout(BOUND, next).await.unwrap()
    }

    pub async fn offer(&mut self, tag: u64, to: u8, lifetime_s: u32, packet: &[u8]) {
        self.send(Hop::Deposit { tag, to: address(to), lifetime_s, packet }).await;
    }

    pub async fn answer(&mut self, expected_tag: u64) -> Result<(), NotHeld> {
        match self.next().await {
            Hop::Took { tag } if tag == expected_tag => Ok(()),
            Hop::Refused { tag, why } if tag == expected_tag => Err(why),
            other => panic!("{other:?}"),
        }
    }

    pub async fn deposit(&mut self, to: u8, packet: &[u8]) -> Result<(), NotHeld> {
        self.offer(7, to, HOUR, packet).await;
        self.answer(7).await
    }

    pub async fn mail(&mut self) -> (u64, Address, Vec<u8>) {
        match self.next().await {
            Hop::Mail { tag, from, packet } => (tag, from, packet.into()),
            other => panic!("{other:?}"),
        }
    }

    pub async fn take(&mut self) -> Vec<u8> {
        let (tag, _, packet) = self.mail().await;
        self.send(Hop::Took { tag }).await;
        packet
    }

    pub async fn stock(&mut self) -> (u32, Option<Vec<u8>>) {
        match self.next().await {
            Hop::Stock { one_time, last_resort } => (one_time, last_resort.map(Into::into)),
            other => panic!("{other:?}"),
        }
    }

    /// Once it returns, the relay has stored all that was sent before, and had nothing to say.
    /// It asks twice, since mail is pushed after a batch's answers.
    pub async fn expect_nothing(&mut self) {
        for _ in 0..2 {
            self.send(Hop::Publish { one_time: vec![], last_resort: None, replace: false }).await;
            self.stock().await;
        }
    }
}
