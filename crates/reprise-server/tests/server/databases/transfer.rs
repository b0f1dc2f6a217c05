use std::{fs, path::PathBuf};

use reprise_server::{
    Config, ReceiptKeys,
    transfer::{Stage, back_up, move_database, restore},
};
use reqwest::Method;
use tempfile::TempDir;

use super::{aside, refusal, story::Story};
use crate::util::{Reply, Scratch, TestApp, until};

fn backed_up(app: &TestApp) -> (TempDir, PathBuf) {
    let (folder, database) = (TempDir::new().unwrap(), &app.config.database);
    let file = folder.path().join("sauvegarde d'été");
    aside(|| back_up(database, &file, |_| {})).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    (folder, file)
}

fn data(scratch: &Scratch) -> Vec<String> {
    let mut rows = scratch.database.dump();
    rows.retain(|row| !row.starts_with("refinery_") && !row.starts_with("sqlite_"));
    rows
}

#[tokio::test]
async fn everything_survives_a_backup_a_restore_and_a_move_there_and_back() {
    let (app, story) = Story::on(Scratch::new()).await;
    let (_folder, file) = backed_up(&app);
    let bytes = fs::read(&file).unwrap();
    let [restored, there, back] = [Scratch::new(), Scratch::on(None), Scratch::new()];
    aside(|| restore(&file, &restored.url, |_| {})).unwrap();
    // PostgreSQL takes a moment to see that a connection has gone.
    until(async || match aside(|| move_database(&restored.url, &there.url, |_| {})) {
        Err(error) if error.to_string().contains("stop every server") => false,
        moved => moved.unwrap() > 0,
    })
    .await;
    let rows = aside(|| move_database(&there.url, &back.url, |_| {})).unwrap();

    assert!(fs::read(&file).unwrap() == bytes);
    assert_eq!((data(&back), rows), (data(&restored), data(&there).len() as u64 - 1));
    story.goes_on(back).await;
}

#[tokio::test]
async fn a_backup_is_of_one_moment_and_keeps_no_server_from_writing() {
    let (app, ada) = TestApp::with_player().await;
    ada.play(&app, &[5]).await.expect(201);
    let (folder, database) = (TempDir::new().unwrap(), app.config.database.clone());
    let (file, restored) = (folder.path().join("backup"), Scratch::new());
    let (begun, has_begun) = tokio::sync::oneshot::channel();
    let (go_on, may_go_on) = std::sync::mpsc::channel::<()>();
    let (mut begun, to) = (Some(begun), file.clone());
    let backup = std::thread::spawn(move || {
        back_up(&database, &to, |_| {
            begun.take().map(|begun| begun.send(()));
            let _ = may_go_on.recv();
        })
    });
    has_begun.await.unwrap();
    ada.play(&app, &[9]).await.expect(201);
    drop(go_on);
    backup.join().unwrap().unwrap();

    aside(|| restore(&file, &restored.url, |_| {})).unwrap();
    assert_eq!(restored.database.count("runs"), 1);
    assert_eq!(TestApp::reopen(restored).await.board("main").await, ["1 Ada 5"]);
}

#[tokio::test]
async fn the_id_of_a_deleted_player_is_not_given_again_after_a_restore() {
    let (app, _) = TestApp::with_player().await;
    let leaver = app.player("Bob").await;
    Reply::to(leaver.request(&app, Method::DELETE, "/v1/players/me")).await.expect(204);
    let ((_folder, file), restored) = (backed_up(&app), Scratch::new());
    aside(|| restore(&file, &restored.url, |_| {})).unwrap();

    let app = TestApp::reopen(restored).await;
    app.player("Cy").await;
    assert_eq!(app.database().values::<i64>("SELECT id FROM players ORDER BY id"), [1, 3]);
}

#[tokio::test]
async fn a_copy_that_reads_back_differently_is_not_kept() {
    let (app, _) = TestApp::with_player().await;
    let ((_folder, file), target) = (backed_up(&app), Scratch::new());
    drop(TestApp::reopen(target.clone()).await);
    let database = &target.database;
    database.execute("DELETE FROM server_keys");
    database.after_inserts("tokens", "TRUE", "UPDATE players SET name = 'Adb'");

    let mut last = Stage::Copying;
    let failed = aside(|| restore(&file, &target.url, |progress| last = progress.stage));
    assert!(failed.unwrap_err().to_string().contains("the copy of players differs"));
    assert_eq!((last, database.count("players")), (Stage::Checking, 0));
}

#[tokio::test]
async fn nothing_is_overwritten_and_nothing_is_left_behind() {
    let (app, _) = TestApp::with_player().await;
    let ((folder, file), new) = (backed_up(&app), Scratch::new());
    let (used, before) = (app.config.database.as_str(), app.dump());
    let (cut, text) = (folder.path().join("cut"), folder.path().join("text"));
    let (bytes, changed) = (fs::read(&file).unwrap(), folder.path().join("changed"));
    let name = bytes.windows(3).position(|it| it == b"Ada").unwrap();
    fs::write(&changed, [&bytes[..name], b"O", &bytes[name + 1..]].concat()).unwrap();
    fs::write(&cut, &bytes[..bytes.len() / 2]).unwrap();
    fs::write(&text, "scores").unwrap();

    let refusals = aside(|| {
        [
            (back_up(used, &file, |_| {}), "already exists"),
            (back_up(&new.url, &folder.path().join("none"), |_| {}), "there is no database"),
            (restore(&file, used, |_| {}), "give a new database"),
            (restore(&cut, &new.url, |_| {}), "cut short"),
            (restore(&changed, &new.url, |_| {}), "it is damaged"),
            (restore(&text, &new.url, |_| {}), "is not what `reprise backup` writes"),
            (move_database(used, &new.url, |_| {}), "stop every server"),
        ]
    });
    for (refused, words) in refusals {
        let said = refused.unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
    assert!(app.dump() == before && fs::read(&file).unwrap() == bytes);
}

#[tokio::test]
async fn a_backup_that_is_given_as_a_database_is_refused_and_stays_whole() {
    let (_folder, file) = backed_up(&TestApp::with_player().await.0);
    let (database, bytes) = (file.to_str().unwrap(), fs::read(&file).unwrap());
    let config = Config { database: database.into(), ..Config::default() };
    for said in [refusal(database).await, ReceiptKeys::open(&config).err().unwrap().to_string()] {
        assert!(said.contains("it is a backup"), "{said}");
    }
    assert!(fs::read(&file).unwrap() == bytes);
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_a_backup() {
    use std::os::unix::fs::PermissionsExt;

    let (_folder, file) = backed_up(&TestApp::with_player().await.0);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
