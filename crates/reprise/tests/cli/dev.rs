//! `web/test/dev.test.ts` has the page's side.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    process::Command,
    time::Duration,
};

use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise, vector};

#[test]
fn a_stop_ends_the_build_under_way_and_leaves_no_file() {
    // The inner shell stands for a compiler. It ends with its folder, should nothing end it sooner.
    let manifest = r#"name = 'a'
        module = 'a.wasm'
        input_bits = 1
        stats = ['score']
        build = ['/bin/sh', '-c', "(echo begun; while [ -e game.toml ]; do /bin/sleep 1; done) & wait"]"#;
    for signal in ["INT", "TERM", "HUP"] {
        let (game, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        fs::write(game.path().join("game.toml"), manifest).unwrap();
        let mut dev =
            Serving::start(reprise(game.path(), &["game", "dev"]).env("TMPDIR", temporary.path()));
        let (mut stderr, mut said) =
            (BufReader::new(dev.process.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut said).unwrap();
        assert_eq!(said, "begun\n");
        assert_eq!(fs::read_dir(&temporary).unwrap().count(), 1);

        let stop = format!("kill -{signal} {}", dev.process.id());
        assert!(Command::new("sh").args(["-c", &stop]).status().unwrap().success());
        assert!(dev.process.wait().unwrap().success());
        stderr.read_to_string(&mut said).unwrap();
        assert_eq!(said, "begun\n");
        assert_eq!([&temporary, &game].map(|it| fs::read_dir(it).unwrap().count()), [0, 1]);
    }
}

#[test]
fn a_build_is_over_when_its_command_is_though_a_daemon_holds_its_output() {
    // The daemon gives up after a minute, so that a wait for it is a failure and not a hang.
    let manifest = r#"name = 'a'
        module = 'a.wasm'
        input_bits = 1
        stats = ['score']
        build = ['/bin/sh', '-c', """
            (n=0; while [ -e game.toml ] && [ $((n += 1)) -lt 60 ]; do /bin/sleep 1; done; echo late) &
            exit 3"""]"#;
    let (game, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    fs::write(game.path().join("game.toml"), manifest).unwrap();
    let mut dev =
        Serving::start(reprise(game.path(), &["game", "dev"]).env("TMPDIR", temporary.path()));
    let mut said = String::new();
    BufReader::new(dev.process.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert_eq!(said, "error: the build failed: /bin/sh ended with exit status: 3\n");
}

#[tokio::test]
async fn the_page_has_the_first_64_kib_of_a_failed_builds_output_and_the_terminal_has_all() {
    // It goes on until all has been read, since the rest is awaited only for a second.
    let manifest = r#"name = 'a'
        module = 'a.wasm'
        input_bits = 1
        stats = ['score']
        build = ['/bin/sh', '-c', """
            /bin/cat $TMPDIR/unread; while [ -e $TMPDIR/unread ]; do /bin/sleep 0.1; done
            exit 3"""]"#;
    let (game, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (start, unread) = ("a".repeat(64 << 10), temporary.path().join("unread"));
    fs::write(game.path().join("game.toml"), manifest).unwrap();
    fs::write(&unread, format!("{start}\n")).unwrap();
    let mut dev =
        Serving::start(reprise(game.path(), &["game", "dev"]).env("TMPDIR", temporary.path()));
    let mut said = String::new();
    BufReader::new(dev.process.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert_eq!(said.strip_prefix(&start), Some("\n"));

    fs::remove_file(unread).unwrap();
    let failure = async {
        loop {
            if let Some(failure) = dev.get("/workbench/status").await["failure"].as_str() {
                break failure.to_owned();
            }
        }
    };
    let failure = tokio::time::timeout(Duration::from_mins(1), failure).await.unwrap();
    let error = "error: the build failed: /bin/sh ended with exit status: 3";
    assert_eq!(failure.strip_prefix(&start), Some(error));
}

#[test]
fn a_folder_with_no_game_is_refused() {
    let folder = TempDir::new().unwrap();
    assert_fails_saying(&mut reprise(folder.path(), &["game", "dev"]), "`reprise game new`");
}

#[test]
fn a_folder_of_too_many_files_is_refused() {
    let folder = TempDir::new().unwrap();
    let manifest = fs::read_to_string(vector("walker.toml")).unwrap();
    fs::write(folder.path().join("game.toml"), format!("build = ['/bin/true']\n{manifest}"))
        .unwrap();
    for number in 0..20_000 {
        fs::File::create(folder.path().join(format!("{number}.c"))).unwrap();
    }
    let mut dev = reprise(folder.path(), &["game", "dev", "--listen=127.0.0.1:0"]);
    assert_fails_saying(&mut dev, "more than 20000 files");
}
