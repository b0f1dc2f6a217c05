//! The `transfer` example as two processes, each killed again and again. `SEED` repeats a plan.

#[allow(dead_code)]
#[path = "../../examples/transfer.rs"]
mod transfer;

use std::{
    collections::HashSet,
    env, fs,
    io::{BufRead, BufReader},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread::{self, JoinHandle},
};

use sha2::{Digest, Sha256};

use crate::support::*;

const MESSAGES: usize = 300;
const FILE_BYTES: usize = 50_000_000;
const SIGKILL: i32 = 9;
const ARGUMENTS: &str = "TRANSFER_ARGUMENTS";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Sender,
    Receiver,
}

/// The victim dies when either process prints `word` and a number that has reached `at`.
#[derive(Debug)]
struct Kill {
    victim: Role,
    word: &'static str,
    at: usize,
}

/// Cargo builds examples for only some ways of running tests, so this program plays the example.
#[test]
#[ignore = "it is the process that the test below starts"]
fn example() {
    let Ok(arguments) = env::var(ARGUMENTS) else { return };
    println!();
    transfer::run(&arguments.lines().map(String::from).collect::<Vec<_>>()).unwrap();
}

#[test]
fn every_message_and_the_file_arrive_once_whichever_end_is_killed() {
    let seed = env::var("SEED").map_or_else(|_| fastrand::u64(..), |seed| seed.parse().unwrap());
    println!("SEED={seed}");
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let original = noise(FILE_BYTES);
    fs::write(path("original"), &original).unwrap();

    let landed = run(folder.path(), plan(seed));

    println!("landed: {landed:?}");
    for victim in [Role::Sender, Role::Receiver] {
        let count = |word| landed.iter().filter(|k| (k.victim, k.word) == (victim, word)).count();
        assert!(count("percent") >= 1, "the {victim:?} was never killed in mid-transfer");
        assert!(count("queued") + count("received") + count("settled") >= 3);
    }
    let (file, messages): (Vec<_>, Vec<_>) = read_log(&path("Receiver/received.log"))
        .into_iter()
        .map(|(_, text)| text)
        .partition(|text| text == "file");
    assert_eq!((file.len(), messages), (1, numbers(MESSAGES)));
    assert_eq!(Sha256::digest(fs::read(path("Receiver/file")).unwrap()), Sha256::digest(original));

    let last_logged = read_log(&path("Receiver/received.log")).pop().map(|(id, _)| id);
    let settled = read_log(&path("Sender/settled.log"));
    assert_eq!(settled.len(), MESSAGES + 1);
    for (own, secret) in [("Sender", transfer::SENDER), ("Receiver", transfer::RECEIVER)] {
        let client = transfer::open(&path(own), secret).unwrap();
        // The receiver's last kill may have come between logging a message and confirming it.
        if let Some(last) = client.receive(NO_WAIT).unwrap() {
            assert_eq!(Some(hex::encode(last.id.to_bytes())), last_logged);
            client.confirm(last.id).unwrap();
        }
        assert_idle(&client);
        assert_eq!(blob_count(&path(own).join("store")), 0);
    }
}

fn plan(seed: u64) -> Vec<Kill> {
    let (mut rng, mut plan) = (fastrand::Rng::with_seed(seed), Vec::new());
    let most = MESSAGES * 9 / 10;
    for (word, end) in [("queued", most), ("received", most), ("settled", most), ("percent", 90)] {
        for victim in [Role::Sender, Role::Receiver].repeat(3) {
            plan.push(Kill { victim, word, at: rng.usize(1..end) });
        }
    }
    plan.sort_by_key(|kill| kill.at);
    plan
}

/// Returns the kills that found their victim alive and, if meant for mid-transfer, the file unsent.
fn run(folder: &Path, mut plan: Vec<Kill>) -> Vec<Kill> {
    let (say, lines) = mpsc::channel();
    let start = |role, address: &str| Process::start(role, folder, address, say.clone());
    let receiver = start(Role::Receiver, "127.0.0.1:0");
    let mut said = std::iter::repeat_with(|| lines.recv_timeout(PATIENCE).expect("no progress"));
    let address = said.find_map(|(_, line)| Some(line.strip_prefix("listening ")?.to_owned()));
    let address = address.unwrap();
    let mut processes = [start(Role::Sender, &address), receiver];

    let (mut landed, mut confirmed, mut percent) = (Vec::new(), HashSet::new(), 0);
    let mut sender_done = false;
    for (role, line) in said {
        assert!(!line.starts_with("test result: FAILED"), "the {role:?} failed");
        let (word, what) = line.split_once(' ').unwrap_or_default();
        match word {
            "confirmed" => assert!(confirmed.insert((role, what.to_owned()))),
            // The example's log would hide this.
            "received" | "settled" => {
                assert!(!confirmed.contains(&(role, what.to_owned())), "{line} after confirming");
            }
            "percent" => {
                let before = std::mem::replace(&mut percent, what.parse().unwrap());
                assert!(percent >= before, "the file started again, from {before}%");
            }
            _ => {}
        }
        let reached = |kill: &Kill| kill.word == word && what.parse().is_ok_and(|n| kill.at <= n);
        if let Some(kill) = plan.iter().position(reached).map(|at| plan.remove(at)) {
            let victim = &mut processes[kill.victim as usize];
            let was_alive = victim.kill();
            let too_late = word == "percent" && folder.join("Receiver/file").exists();
            *victim = start(kill.victim, &address);
            landed.extend((was_alive && !too_late).then_some(kill));
        }
        if line.starts_with("test result: ok") {
            for (key, outcome) in read_log(&folder.join("Sender/settled.log")) {
                assert!(outcome.starts_with("Delivered"), "{key}: {outcome}");
            }
            sender_done = true;
        }
        if sender_done && read_log(&folder.join("Receiver/received.log")).len() > MESSAGES {
            break;
        }
    }
    landed
}

fn read_log(path: &Path) -> Vec<(String, String)> {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    lines.map(|(name, what)| (name.into(), what.into())).collect()
}

struct Process {
    child: Child,
    listener: Option<JoinHandle<()>>,
}

impl Process {
    fn start(role: Role, folder: &Path, address: &str, say: mpsc::Sender<(Role, String)>) -> Self {
        let (own, file) = (folder.join(format!("{role:?}")), folder.join("original"));
        let (own, file) = (own.display(), file.display());
        let arguments = match role {
            Role::Sender => format!("send\n{own}\n{address}\n{MESSAGES}\n{file}"),
            Role::Receiver => format!("receive\n{own}\n{address}"),
        };
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", "killed::example", "--ignored", "--nocapture", "--color=never"])
            .env(ARGUMENTS, arguments)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let listener = thread::spawn(move || {
            output.lines().map_while(Result::ok).for_each(|line| drop(say.send((role, line))));
        });
        Self { child, listener: Some(listener) }
    }

    /// Returns whether it was still running. All that it printed has been passed on by then.
    fn kill(&mut self) -> bool {
        self.child.kill().unwrap();
        let status = self.child.wait().unwrap();
        self.listener.take().map(JoinHandle::join);
        assert!(status.success() || status.signal() == Some(SIGKILL), "{status}");
        !status.success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
