//! The binary, serving under the kernel's caps on its memory and its CPU time.

use std::{
    cell::Cell,
    fs,
    io::{BufRead, BufReader, Write},
    net::{Ipv4Addr, TcpStream},
    process::Command,
    time::Duration,
};

use reprise_server::{Rate, Rates};
use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::{Agent, http::Request};

use crate::util::{Serving, reprise, vector};

/// Of private, writable memory, so the address space that wasmtime only reserves does not count.
const MEMORY_MIB: u32 = 512;
/// Unlike a bound on the clock, this one does not mind a busy machine.
const CPU_SECONDS: u32 = 120;
/// It turns a hang into a failure.
const PATIENCE: Duration = Duration::from_mins(10);

pub fn named(rates: Rates) -> [(&'static str, Rate); 7] {
    let Rates { requests, new_players, logins, guesses, player_calls, stamps, exports } = rates;
    [
        ("requests", requests),
        ("new_players", new_players),
        ("logins", logins),
        ("guesses", guesses),
        ("player_calls", player_calls),
        ("stamps", stamps),
        ("exports", exports),
    ]
}

pub struct Capped {
    serving: Serving,
    operator: String,
    agent: Agent,
    addresses: Cell<u32>,
    pub folder: TempDir,
}

impl Capped {
    /// Its rates have the default bursts, and refill too slowly for a busy machine to keep under them.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let rates = named(Rates::default())
            .map(|(name, rate)| format!("{name} = {{ burst = {}, per_minute = 1 }}\n", rate.burst));
        let settings = "replay_slots = 2\ntrusted_proxies = ['127.0.0.1']\n[rates]\n";
        fs::write(folder.path().join("server.toml"), settings.to_owned() + &rates.concat())
            .unwrap();

        let caps = format!("ulimit -d {} && ulimit -t {CPU_SECONDS}", MEMORY_MIB << 10);
        let mut shell = Command::new("/bin/sh");
        shell.current_dir(&folder).env_clear().env("RUST_LOG", "error");
        // Each thread's stack counts towards the cap.
        shell.env("TOKIO_WORKER_THREADS", "2");
        shell.args(["-c", &format!("{caps} && exec \"$@\""), "sh", env!("CARGO_BIN_EXE_reprise")]);
        shell.args(["serve", "--listen=127.0.0.1:0", "--config=server.toml"]);
        let serving = Serving::start(shell.args(["--game", &vector("walker-64.toml")]));

        let agent = Agent::config_builder().proxy(None).http_status_as_error(false);
        // Well before the server closes a connection that idles.
        let agent = agent.max_idle_age(Duration::from_secs(1));
        let agent = agent.timeout_global(Some(PATIENCE)).build().into();
        let mut capped =
            Self { serving, operator: String::new(), agent, addresses: 0.into(), folder };
        capped.operator = capped.secret_from(&["token"]);
        capped
    }

    /// The last word that a command prints.
    pub fn secret_from(&self, command: &[&str]) -> String {
        let output = reprise(self.folder.path(), command).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().split_whitespace().last().unwrap().into()
    }

    /// Somebody at an address that has not been seen, as the server's proxy tells it.
    pub fn stranger(&self) -> Caller<'_> {
        self.addresses.update(|count| count + 1);
        let address = Ipv4Addr::from_bits(10 << 24 | self.addresses.get());
        Caller { server: self, address, token: String::new() }
    }

    pub fn player(&self) -> Caller<'_> {
        let stranger = self.stranger();
        let token = stranger.post("/v1/players", json!({})).expect(201).text("token");
        Caller { token, ..stranger }
    }

    pub fn operator(&self) -> Caller<'_> {
        Caller { token: self.operator.clone(), ..self.stranger() }
    }
}

pub struct Caller<'a> {
    server: &'a Capped,
    address: Ipv4Addr,
    pub token: String,
}

impl Caller<'_> {
    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, String::new())
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.send("POST", path, body.to_string())
    }

    pub fn put(&self, path: &str, body: Value) -> Answer {
        self.send("PUT", path, body.to_string())
    }

    pub fn send(&self, method: &str, path: &str, body: String) -> Answer {
        let mut request =
            Request::builder().method(method).uri(self.server.serving.url.clone() + path);
        if !self.token.is_empty() {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let request = request.header("x-forwarded-for", self.address.to_string()).body(body);
        let (head, mut body) = self.server.agent.run(request.unwrap()).unwrap().into_parts();
        let (status, body) = (head.status.as_u16(), body.read_to_string().unwrap());
        assert_eq!(head.headers.contains_key("retry-after"), matches!(status, 429 | 503), "{body}");
        Answer { status, json: serde_json::from_str(&body).unwrap_or(body.into()) }
    }

    /// Sends a request's head alone, and returns the status and the open connection.
    pub fn begin(&self, method_and_path: &str, header: &str) -> (u16, TcpStream) {
        let host = self.server.serving.url.trim_start_matches("http://");
        let Self { address, token, .. } = self;
        let head = format!(
            "{method_and_path} HTTP/1.1\r\nhost: {host}\r\nx-forwarded-for: {address}\r\n\
             authorization: Bearer {token}\r\n{header}\r\n\r\n"
        );
        let (mut stream, mut line) = (TcpStream::connect(host).unwrap(), String::new());
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(head.as_bytes()).unwrap();
        BufReader::new(&stream).read_line(&mut line).unwrap();
        (line.split(' ').nth(1).unwrap().parse().unwrap(), stream)
    }

    /// The path of a fresh ticket.
    pub fn ticket(&self, game: &str) -> String {
        let ticket = self.post(&format!("/v1/games/{game}/tickets"), json!({}));
        format!("/v1/tickets/{}", ticket.expect(201).text("id"))
    }
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub json: Value,
}

impl Answer {
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.json);
        self
    }

    #[track_caller]
    pub fn refused(self, status: u16, words: &str) {
        let problem = self.expect(status).json.to_string();
        assert!(problem.contains(words), "{problem} does not say {words:?}");
    }

    #[track_caller]
    pub fn text(&self, field: &str) -> String {
        self.json[field].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn count(&self, field: &str) -> usize {
        self.json[field].as_array().unwrap().len()
    }
}
