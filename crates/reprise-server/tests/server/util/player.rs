use reqwest::{Method, RequestBuilder};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{Reply, Run, TestApp, status};

#[derive(Clone, Serialize, Deserialize)]
pub struct TestPlayer {
    pub id: String,
    pub token: String,
}

#[derive(Clone, Deserialize)]
pub struct Ticket {
    pub id: String,
    pub seed: String,
    pub version: String,
}

impl Ticket {
    pub fn named(id: &str) -> Self {
        Self { id: id.into(), seed: String::new(), version: String::new() }
    }
}

impl TestPlayer {
    pub fn request(&self, app: &TestApp, method: Method, path: &str) -> RequestBuilder {
        app.request(method, path).bearer_auth(&self.token)
    }

    pub async fn ask_for_ticket(&self, app: &TestApp, game: &str, body: Value) -> Reply {
        let path = format!("/v1/games/{game}/tickets");
        Reply::to(self.request(app, Method::POST, &path).json(&body)).await
    }

    pub async fn ticket(&self, app: &TestApp, game: &str) -> Ticket {
        self.ask_for_ticket(app, game, serde_json::json!({})).await.expect(201).parse()
    }

    /// `book` is padded to a valid id.
    pub async fn ask_for_book(&self, app: &TestApp, game: &str, book: &str, body: Value) -> Reply {
        let path = format!("/v1/games/{game}/ticket-books/{book:_>16}");
        Reply::to(self.request(app, Method::PUT, &path).json(&body)).await
    }

    /// The tickets of a book of the echo game.
    pub async fn book(&self, app: &TestApp, book: &str, held: u32) -> Vec<Ticket> {
        let reply = self.ask_for_book(app, "echo", book, serde_json::json!({ "held": held })).await;
        serde_json::from_value(reply.json()["tickets"].take()).unwrap()
    }

    pub fn put(&self, app: &TestApp, ticket: &Ticket) -> RequestBuilder {
        self.request(app, Method::PUT, &format!("/v1/tickets/{}/run", ticket.id))
    }

    /// The future borrows nothing, so it can be spawned.
    pub fn submit(
        &self,
        app: &TestApp,
        ticket: &Ticket,
        run: &Run,
    ) -> impl Future<Output = Reply> + use<> {
        Reply::to(self.put(app, ticket).json(&run.0))
    }

    /// Submits a run of the echo game on a fresh ticket.
    pub async fn play(&self, app: &TestApp, inputs: &[i64]) -> Reply {
        self.submit(app, &self.ticket(app, "echo").await, &Run::of(inputs)).await
    }

    /// Returns once the server wants the body. The future sends it, and gives the answer's status.
    pub async fn submit_slowly(
        &self,
        app: &TestApp,
        ticket: &Ticket,
        run: &Run,
    ) -> impl Future<Output = u16> + use<> {
        let body = run.0.to_string();
        let headers = format!("expect: 100-continue\r\ncontent-length: {}", body.len());
        let mut stream = self.begin_submitting(app, ticket, &headers).await;
        assert_eq!(status(&mut stream).await, 100);
        stream.read_exact(&mut [0; " Continue\r\n\r\n".len()]).await.unwrap();
        async move {
            stream.write_all(body.as_bytes()).await.unwrap();
            status(&mut stream).await
        }
    }

    /// Sends a submission's head with one more header, and leaves the body to the caller.
    pub async fn begin_submitting(
        &self,
        app: &TestApp,
        ticket: &Ticket,
        header: &str,
    ) -> TcpStream {
        let head = format!(
            "PUT /v1/tickets/{}/run HTTP/1.1\r\nhost: test\r\nconnection: close\r\n\
             authorization: Bearer {}\r\n{header}\r\n\r\n",
            ticket.id, self.token
        );
        let mut stream = TcpStream::connect(app.address).await.unwrap();
        stream.write_all(head.as_bytes()).await.unwrap();
        stream
    }
}
