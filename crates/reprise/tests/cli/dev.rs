//! `web/test/dev.test.ts` has the page's side.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    process::Command,
};

use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise};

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
        // It reads the build's output until every process of the build has closed it.
        assert!(dev.process.wait().unwrap().success());
        stderr.read_to_string(&mut said).unwrap();
        assert_eq!(said, "begun\n");
        assert_eq!([&temporary, &game].map(|it| fs::read_dir(it).unwrap().count()), [0, 1]);
    }
}

#[test]
fn a_folder_with_no_game_is_refused() {
    let folder = TempDir::new().unwrap();
    assert_fails_saying(&mut reprise(folder.path(), &["game", "dev"]), "`reprise game new`");
}
