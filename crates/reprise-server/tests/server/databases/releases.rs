use reprise_server::transfer::back_up;
use tempfile::TempDir;

use super::{aside, refusal};
use crate::util::TestApp;

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused_by_name_and_left_alone() {
    let (app, _) = TestApp::with_player().await;
    app.database().execute(
        "UPDATE last_release SET name = '99.1.0';
         INSERT INTO refinery_schema_history SELECT 999, 'later', applied_on, checksum
         FROM refinery_schema_history WHERE version = 1",
    );
    let (before, folder, url) = (app.dump(), TempDir::new().unwrap(), &app.config.database);
    let backup = aside(|| back_up(url, &folder.path().join("backup"), |_| {}));
    for said in [refusal(url).await, backup.unwrap_err().to_string()] {
        assert!(said.contains("from a newer release, Reprise 99.1.0"), "{said}");
    }
    assert_eq!(app.dump(), before);
}

#[tokio::test]
async fn a_backup_does_not_migrate_the_database_that_it_is_to_protect() {
    let (app, _) = TestApp::with_player().await;
    app.database().execute("DELETE FROM refinery_schema_history WHERE version > 1");
    let (folder, url) = (TempDir::new().unwrap(), &app.config.database);
    let said = aside(|| back_up(url, &folder.path().join("backup"), |_| {})).unwrap_err();
    let release = format!("older release, Reprise {}", env!("CARGO_PKG_VERSION"));
    assert!(said.to_string().contains(&release), "{said}");
}
