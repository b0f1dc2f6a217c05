//! More connections than a server takes.

use std::{
    io::{ErrorKind, Read, Write},
    net::TcpStream,
    process::Command,
    time::Duration,
};

use tempfile::TempDir;

use crate::util::{Serving, vector};

/// It turns a hang into a failure.
const PATIENCE: Duration = Duration::from_mins(1);

struct Server {
    serving: Serving,
    _folder: TempDir,
}

struct Connection(TcpStream);

impl Server {
    fn with_open_files(limit: u64) -> Self {
        let folder = TempDir::new().unwrap();
        let mut shell = Command::new("/bin/sh");
        shell.current_dir(&folder).env_clear().env("RUST_LOG", "off");
        shell.args(["-c", &format!("ulimit -n {limit} && exec \"$@\""), "sh"]);
        shell.args([env!("CARGO_BIN_EXE_reprise"), "serve", "--listen=127.0.0.1:0"]);
        let serving = Serving::start(shell.args(["--game", &vector("walker.toml")]));
        Self { serving, _folder: folder }
    }

    fn connect(&self) -> Connection {
        let stream = TcpStream::connect(self.serving.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Connection(stream)
    }

    /// One more connection, whose request is left waiting while the first of `held` is answered.
    fn one_too_many(&self, held: &[Connection]) -> Connection {
        let late = self.connect();
        late.ask();
        for _ in 0..50 {
            held[0].ask();
            held[0].expect_answer();
        }
        assert!(late.is_quiet());
        late
    }
}

impl Connection {
    fn ask(&self) {
        (&self.0).write_all(b"GET /livez HTTP/1.1\r\nhost: test\r\n\r\n").unwrap();
    }

    fn expect_answer(&self) {
        let (mut answer, mut chunk) = (Vec::new(), [0; 1_024]);
        while !answer.ends_with(b"alive\n") {
            let length = (&self.0).read(&mut chunk).unwrap();
            assert_ne!(length, 0, "it was closed");
            answer.extend(&chunk[..length]);
        }
    }

    /// Neither answered nor closed.
    fn is_quiet(&self) -> bool {
        self.0.set_nonblocking(true).unwrap();
        let peeked = self.0.peek(&mut [0]);
        self.0.set_nonblocking(false).unwrap();
        peeked.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

#[test]
fn past_8192_connections_the_next_waits_until_one_closes() {
    const OPEN_FILES: u64 = 10_000;
    let allowed = rlimit::increase_nofile_limit(OPEN_FILES).unwrap();
    assert!(allowed >= OPEN_FILES, "raise `ulimit -Hn` to {OPEN_FILES}");
    let server = Server::with_open_files(OPEN_FILES);
    let mut held = Vec::new();
    for _ in 0..8 {
        held.extend((0..1_024).map(|_| server.connect()));
        // They are accepted in order, so this empties the kernel's queue.
        let newest = held.last().unwrap();
        newest.ask();
        newest.expect_answer();
    }
    held.reverse();
    assert!(held.iter().all(Connection::is_quiet), "some were closed before the last was taken");

    let late = server.one_too_many(&held);
    held.pop();
    late.expect_answer();
}

#[test]
fn past_the_limit_on_open_files_the_next_waits_until_others_close() {
    let server = Server::with_open_files(100);
    let held: Vec<_> = (0..100).map(|_| server.connect()).collect();
    let late = server.one_too_many(&held);
    drop(held);
    late.expect_answer();
}
