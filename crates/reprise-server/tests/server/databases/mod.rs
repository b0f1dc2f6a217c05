mod fixture;
mod on_postgres;
mod releases;
mod story;
mod transfer;

use reprise_server::{Config, Server};

/// Why a server does not start on a database.
async fn refusal(database: &str) -> String {
    let listen = "127.0.0.1:0".parse().unwrap();
    let config = Config { database: database.into(), listen, ..Config::default() };
    Server::bind(config).await.err().expect("it started").to_string()
}

/// Runs what must not be called from an async task.
fn aside<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}
