use std::{
    env,
    io::{BufRead, BufReader, Read},
    path::Path,
    process::{Child, ChildStdout, Command, Output, Stdio},
};

use serde_json::Value;

pub fn vector(file: &str) -> String {
    format!("{}/../../vectors/{file}", env!("CARGO_MANIFEST_DIR"))
}

/// The binary, in `folder`, free of the settings of whoever runs the tests.
pub fn reprise(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reprise"));
    command.current_dir(folder).env_clear().args(args);
    command
}

/// Like [`reprise`], with the compilers that `cargo xtask test` lists in `GAME_COMPILERS` first on
/// its path, and then the checkout's `asc`.
pub fn reprise_with_compilers(folder: &Path, args: &[&str]) -> Command {
    let folders = |name| env::var_os(name).map_or(vec![], |it| env::split_paths(&it).collect());
    let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules/.bin");
    let path = [folders("GAME_COMPILERS"), vec![packages], folders("PATH")].concat();
    let mut command = reprise(folder, args);
    command.env("PATH", env::join_paths(path).unwrap());
    // Rustup finds its toolchains by these.
    command.envs(env::vars_os().filter(|(name, _)| name == "HOME" || name == "RUSTUP_HOME"));
    command
}

#[track_caller]
pub fn assert_fails_saying(command: &mut Command, words: &str) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(2) && stderr.contains(words), "{status}: {stderr}");
}

pub struct Serving {
    pub process: Child,
    pub url: String,
    stdout: BufReader<ChildStdout>,
}

impl Serving {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut ready = String::new();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        stdout.read_line(&mut ready).unwrap();
        let url = ready.split_whitespace().last().expect("the server did not start").into();
        Self { process, url, stdout }
    }

    /// Kills it, and returns what it printed after its first line.
    pub fn stop(&mut self) -> String {
        let mut printed = String::new();
        self.process.kill().unwrap();
        self.stdout.read_to_string(&mut printed).unwrap();
        printed
    }

    pub async fn call(&self, method_and_path: &str, token: &str, body: Value) -> Value {
        let (method, path) = method_and_path.split_once(' ').unwrap();
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let request = client.request(method.parse().unwrap(), format!("{}{path}", self.url));
        let reply = request.bearer_auth(token).json(&body).send().await.unwrap();
        reply.error_for_status().unwrap().json().await.unwrap()
    }

    pub async fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), "", Value::Null).await
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
