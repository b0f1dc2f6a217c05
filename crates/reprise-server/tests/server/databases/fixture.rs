//! What each release stored must open in every later one. `fixtures/README.md` has the rules.

use std::{env, fs, path::PathBuf, process::Command};

use reprise_server::transfer::{back_up, restore};
use scratch_postgres::Postgres;
use tempfile::TempDir;

use super::{aside, story::Story};
use crate::util::Scratch;

const VERSIONS: [u32; 1] = [1];
/// A backup is a SQLite database, and then these.
const CHECKSUM_BYTES: usize = 48;

fn path(version: u32, kind: &str) -> PathBuf {
    format!("{}/../../fixtures/server/{version}.{kind}", env!("CARGO_MANIFEST_DIR")).into()
}

fn unpacked(version: u32, kind: &str) -> Vec<u8> {
    zstd::decode_all(&fs::read(path(version, kind)).unwrap()[..]).unwrap()
}

fn story(version: u32) -> Story {
    serde_json::from_slice(&fs::read(path(version, "json")).unwrap()).unwrap()
}

#[tokio::test]
async fn each_releases_database_opens_and_its_backup_restores() {
    if let Ok(version) = env::var("MAKE_FIXTURE") {
        make(version.parse().unwrap()).await;
    }
    for version in VERSIONS {
        let scratch = Scratch::new();
        if scratch.database.is_postgres() {
            let dump = String::from_utf8(unpacked(version, "postgres.zst")).unwrap();
            scratch.database.execute(&format!("{dump}; RESET ALL"));
        } else {
            let backup = unpacked(version, "sqlite.zst");
            fs::write(&scratch.url, &backup[..backup.len() - CHECKSUM_BYTES]).unwrap();
        }
        story(version).goes_on(scratch).await;

        let (folder, scratch) = (TempDir::new().unwrap(), Scratch::new());
        let file = folder.path().join("backup");
        fs::write(&file, unpacked(version, "sqlite.zst")).unwrap();
        aside(|| restore(&file, &scratch.url, |_| {})).unwrap();
        story(version).goes_on(scratch).await;
    }
}

async fn make(version: u32) {
    assert!(!path(version, "json").exists(), "a fixture is never changed");
    let (app, story) = Story::on(Scratch::on(None)).await;
    let (folder, postgres) = (TempDir::new().unwrap(), Postgres::start("").unwrap());
    let (file, from, to) =
        (folder.path().join("backup"), &app.config.database, postgres.url("postgres"));
    aside(|| back_up(from, &file, |_| {}).and_then(|_| restore(&file, &to, |_| {}))).unwrap();

    let pg_dump = PathBuf::from(env::var_os("POSTGRES_BIN").unwrap()).join("pg_dump");
    let dump = Command::new(pg_dump).args(["--inserts", "--no-owner", &to]).output().unwrap();
    let dump = String::from_utf8(dump.stdout).unwrap();
    // Lines that start with a backslash are for psql.
    let dump: Vec<_> = dump.lines().filter(|line| !line.starts_with('\\')).collect();
    for (kind, bytes) in
        [("sqlite.zst", fs::read(file).unwrap()), ("postgres.zst", dump.join("\n").into())]
    {
        fs::write(path(version, kind), zstd::encode_all(&bytes[..], 19).unwrap()).unwrap();
    }
    fs::write(path(version, "json"), serde_json::to_vec(&story).unwrap()).unwrap();
}
