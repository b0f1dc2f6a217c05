//! Somebody at a keyboard.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use crate::util::reprise;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Person {
    pub address: String,
    pub process: Child,
    name: String,
    folder: PathBuf,
    screen: Receiver<String>,
    /// Shown, and not yet what any `sees` was waiting for.
    unread: Vec<String>,
}

impl Person {
    /// Their home is `name`, in `folder`.
    pub fn start(folder: &Path, name: &str, options: &[&str]) -> Self {
        Self::start_with(reprise(folder, &[]), folder, name, options)
    }

    pub fn start_with(mut reprise: Command, folder: &Path, name: &str, options: &[&str]) -> Self {
        reprise.current_dir(folder).args(["chat", "--home", name]).args(options);
        let mut process = reprise.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (show, screen)) = (process.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| show.send(line))
        });
        let (name, folder) = (name.into(), folder.into());
        let mut person =
            Self { address: String::new(), process, name, folder, screen, unread: Vec::new() };
        person.address = person.sees("* you are ");
        person
    }

    pub fn types(&mut self, line: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Gives the other their name, and writes to them from now on.
    pub fn turns_to(&mut self, other: &Self) {
        self.types(&format!("/to {} {}", other.address, other.name));
        self.sees(&format!("* writing to {}", other.name));
    }

    /// Waits for a line with these words, and returns what follows them.
    #[track_caller]
    pub fn sees(&mut self, words: &str) -> String {
        let until = Instant::now() + PATIENCE;
        loop {
            if let Some(at) = self.unread.iter().position(|line| line.contains(words)) {
                return self.unread.remove(at).split_once(words).unwrap().1.into();
            }
            let Ok(line) = self.screen.recv_timeout(until - Instant::now()) else {
                panic!("{} never saw {words:?}", self.name);
            };
            println!("{:>6} | {line}", self.name);
            self.unread.push(line);
        }
    }

    pub fn has_seen(&mut self, words: &str) -> bool {
        self.unread.extend(self.screen.try_iter());
        self.unread.iter().any(|line| line.contains(words))
    }

    /// Waits for a file, and returns its bytes.
    #[track_caller]
    pub fn receives_a_file(&mut self) -> Vec<u8> {
        let path = self.sees(" bytes, saved as ");
        fs::read(self.folder.join(path)).unwrap()
    }

    #[track_caller]
    pub fn quits(mut self) {
        self.types("/quit");
        assert!(self.process.wait().unwrap().success());
    }
}

impl Drop for Person {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
