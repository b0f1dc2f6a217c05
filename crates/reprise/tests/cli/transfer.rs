use std::{fs, path::Path};

use scratch_postgres::Postgres;

use crate::{
    audit::world::World,
    util::{Serving, assert_fails_saying, reprise},
};

const MANUAL: &str = include_str!("../../../../docs/databases.md");
const MANUALS_URL: &str = "postgres://reprise@db.example/reprise";

/// Runs the manual's one line that starts so, and returns its exit code and what it printed.
fn follow(folder: &Path, start: &str, url: &str) -> (i32, String) {
    let line =
        MANUAL.lines().find(|line| line.starts_with(start)).unwrap().replace(MANUALS_URL, url);
    let args: Vec<_> = line.split_whitespace().skip(1).collect();
    let output = reprise(folder, &args).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stderr, output.stdout].concat()).unwrap(),
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn a_live_backup_is_restored_moved_to_postgres_and_served_with_the_same_boards_and_keys() {
    let (world, postgres) = (World::new().await, Postgres::start("fsync = off").unwrap());
    let (folder, url) = (world.folder.path(), postgres.url("postgres"));
    fs::write(folder.join("reprise.toml"), "database = 'test.db'").unwrap();
    let (exit, said) = follow(folder, "reprise backup", "");
    assert!(
        exit == 0 && said.contains("Copying: ") && said.contains("Wrote and checked"),
        "{said}"
    );

    for command in ["reprise restore", "reprise move"] {
        let (exit, said) = follow(folder, command, &url);
        assert!(exit == 0 && said.contains("Passed: 4 entries, 0 wrong, 5 runs proved"), "{said}");
        let (exit, said) = follow(folder, command, &url);
        assert!(exit == 2 && said.contains("give a new database"), "{said}");
    }

    let serve = ["serve", "--listen", "127.0.0.1:0", "--game", "game.toml", "--database", &url];
    let moved = Serving::start(&mut reprise(folder, &serve));
    for path in ["/v1/server", "/v1/games/echo/boards/main", "/v1/games/echo/boards/total"] {
        let before = world.api.call(reqwest::Method::GET, path, "", ().into()).await;
        assert_eq!(moved.get(path).await, before);
    }
    let back = ["move", "--database", &url, "--to", "back.db"];
    assert_fails_saying(&mut reprise(folder, &back), "stop every server");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_audit_after_a_restore_names_an_entry_that_its_run_does_not_bear_out() {
    let world = World::new().await;
    world.tamper("UPDATE runs SET tape = (SELECT tape FROM runs WHERE id = 5) WHERE id = 1");
    let folder = world.folder.path();
    fs::write(folder.join("reprise.toml"), "database = 'test.db'").unwrap();
    follow(folder, "reprise backup", "");
    let (exit, said) = follow(folder, "reprise restore", "");
    assert!(exit == 1 && said.contains("Wrong: rank 1, \"Ann\""), "{said}");
}
