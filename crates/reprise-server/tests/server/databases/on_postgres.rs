//! What only PostgreSQL has. Each test starts its own.

use std::{
    collections::BTreeSet,
    fs,
    net::TcpListener,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use reprise_server::{Config, Registry, Server};
use reqwest::Method;
use scratch_postgres::Postgres;
use tempfile::TempDir;

use super::refusal;
use crate::{
    boards::live::{has_changed, watch},
    relay::device::{ALICE, BOB, CAROL, Device, address},
    util::{Database, Reply, Run, Scratch, TestApp, TestPlayer, echo, until},
};

const HOUR: Duration = Duration::from_hours(1);
const LISTENERS: &str = "pg_stat_activity WHERE query LIKE 'SELECT pg_notify%'";

fn start(settings: &str) -> (Postgres, Arc<Scratch>) {
    let postgres = Postgres::start(&format!("fsync = off\n{settings}")).unwrap();
    let scratch = Scratch::at(postgres.url("postgres"));
    (postgres, scratch)
}

/// Its timers are too slow to bring any news.
async fn serve(scratch: Arc<Scratch>) -> (TestApp, TestPlayer) {
    let adjust = |config: &mut Config| {
        (config.boards.least_wait, config.boards.longest_wait) = (Duration::ZERO, HOUR);
        config.relay.ping_interval = HOUR;
    };
    TestApp::on(scratch, vec![echo("")], adjust).await
}

#[test]
fn servers_that_start_together_migrate_once_and_share_keys_and_games() {
    let (_postgres, scratch) = start("");
    let listen = "127.0.0.1:0".parse().unwrap();
    let config = Config { database: scratch.url.clone(), listen, ..Config::default() };
    let start = async || {
        let server = Server::bind(config.clone()).await.unwrap();
        server.publish(echo("")).await.unwrap();
        server.first_operator_token().await.unwrap()
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let tokens = thread::scope(|scope| {
        [(); 5].map(|()| scope.spawn(|| runtime.block_on(start()))).map(|it| it.join().unwrap())
    });
    assert_eq!(tokens.iter().flatten().count(), 1);
    assert_eq!(
        ["server_keys", "versions", "boards"].map(|it| scratch.database.count(it)),
        [3, 1, 1]
    );
}

#[tokio::test]
async fn mail_and_live_boards_cross_servers_and_a_missed_notification_is_made_up_for() {
    let (_postgres, scratch) = start("");
    let (app, ada) = serve(scratch).await;
    let (twin, database) = (app.twin().await, app.database());
    until(async || database.count(LISTENERS) == 2).await;
    let mut carol = Device::log_in(&app, CAROL).await;
    carol.expect_nothing().await;
    let (mut alice, mut bob) =
        (Device::log_in(&twin, ALICE).await, Device::log_in(&app, BOB).await);
    let mut board = watch(&app).await;
    bob.expect_nothing().await;

    alice.deposit(BOB, b"rung").await.unwrap();
    assert_eq!(bob.take().await, b"rung");
    ada.play(&twin, &[5]).await.expect(201);
    assert!(has_changed(&mut board).await);

    // Mail that nobody rings for, to a device that has long been idle.
    let [to, from] = [CAROL, ALICE].map(|who| database.blob(&address(who).to_bytes()));
    database.execute(&format!(
        "INSERT INTO relay_mail (recipient, sender, sha256, arrived_at, expires_at, packet)
         VALUES ({to}, {from}, {to}, 0, 9e15, 'missed')"
    ));
    database.execute(&format!("SELECT pg_terminate_backend(pid) FROM {LISTENERS}"));
    assert_eq!(carol.take().await, b"missed");
}

#[tokio::test]
async fn an_outage_is_answered_with_503_and_the_first_request_after_it_succeeds() {
    let (mut postgres, scratch) = start("");
    let (app, ada) = serve(scratch).await;
    let (ticket, run) = (ada.ticket(&app, "echo").await, Run::of(&[5]));
    postgres.crash().unwrap();
    ada.submit(&app, &ticket, &run).await.expect_problem(503, "unavailable");
    app.sign_up(serde_json::json!({})).await.expect_problem(503, "unavailable");
    postgres.resume().unwrap();
    ada.submit(&app, &ticket, &run).await.expect(201);

    // No request meets this one, so the connections that it broke are still kept.
    postgres.stop().and_then(|()| postgres.resume()).unwrap();
    ada.play(&app, &[6]).await.expect(201);
    assert_eq!(app.board("main").await, ["1 Ada 6"]);
}

#[tokio::test]
async fn a_write_is_durable_and_alone_whatever_the_databases_defaults() {
    let (_postgres, scratch) =
        start("synchronous_commit = off\ndefault_transaction_isolation = 'serializable'");
    let (app, _) = serve(scratch).await;
    app.database().after_inserts(
        "players",
        "TRUE",
        "UPDATE players SET name = concat_ws(', ', current_setting('synchronous_commit'),
             current_setting('transaction_isolation'),
             current_setting('idle_in_transaction_session_timeout'),
             current_setting('statement_timeout'), current_setting('lock_timeout'),
             (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()))",
    );
    let bob = app.player("Bob").await;
    let read = Reply::to(bob.request(&app, Method::GET, "/v1/players/me")).await;
    assert!(read.text().contains("on, read committed, 10s, 50s, 15s, 1"), "{}", read.text());
}

#[tokio::test]
async fn tls_checks_the_certificate_and_the_name_and_no_message_shows_the_password() {
    let (mut postgres, _) = start("");
    let url = postgres.url("postgres").replace("reprise@", "reprise:hunter2@");
    let folder = TempDir::new().unwrap();
    let [(own, trusted), (_, stranger)] = ["own ca.pem", "other.pem"].map(|name| {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        fs::write(folder.path().join(name), made.cert.pem()).unwrap();
        let file = folder.path().join(name).display().to_string().replace(' ', "%20");
        (made, format!("{url}?sslrootcert={file}"))
    });
    let mut refusals = vec![(refusal(&trusted).await, "does not support TLS")];

    postgres.write("server.crt", own.cert.pem()).unwrap();
    postgres.write("server.key", own.signing_key.serialize_pem()).unwrap();
    postgres.write("postgresql.conf", "ssl = on").unwrap();
    postgres.write("pg_hba.conf", "hostssl all all 127.0.0.1/32 trust").unwrap();
    postgres.stop().and_then(|()| postgres.resume()).unwrap();
    let misnamed = format!("{}&hostaddr=127.0.0.1", trusted.replace("127.0.0.1", "localhost"));
    for (url, words) in [
        (url.clone(), "no encryption"),
        (stranger, "invalid peer certificate"),
        (format!("{url}?sslmode=require"), "invalid peer certificate"),
        (misnamed, "not valid for name"),
        (url.replace(":hunter2", ":a@hunter2"), "write @ as %40"),
        ("host=127.0.0.1 password=hunter2".into(), "as a postgres:// URL"),
        (format!("{url}?sslmode=prefer"), "sslmode must be"),
        (format!("{url}?sslrootcert=missing.pem"), "sslrootcert missing.pem"),
    ] {
        refusals.push((refusal(&url).await, words));
    }
    for (said, words) in refusals {
        assert!(said.contains(words) && !said.contains("hunter2"), "{words}: {said}");
    }
    let (app, ada) = serve(Scratch::at(trusted)).await;
    ada.play(&app, &[5]).await.expect(201);
}

#[tokio::test]
async fn a_role_needs_to_own_the_database_and_no_more() {
    let (postgres, scratch) = start("");
    scratch.database.execute("CREATE ROLE plain LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC");
    let url = |database| postgres.url(database).replace("reprise@", "plain@");
    let said = refusal(&url("postgres")).await;
    assert!(said.contains("the role must own the database"), "{said}");

    scratch.database.execute("CREATE DATABASE owned OWNER plain");
    let (app, ada) = serve(Scratch::at(url("owned"))).await;
    ada.play(&app, &[5]).await.expect(201);
}

#[tokio::test]
async fn a_host_that_is_frozen_is_passed_over() {
    let (postgres, frozen) = (start("").0, TcpListener::bind("127.0.0.1:0").unwrap());
    let first = format!("@{},", frozen.local_addr().unwrap());
    let database = postgres.url("postgres?connect_timeout=3").replace('@', &first);
    let said = Registry::open(&Config { database, ..Config::default() }).err().unwrap();
    assert!(said.to_string().contains("there is no database at"), "{said}");
}

#[tokio::test]
async fn schemas_agree() {
    let (_postgres, on_postgres) = start("");
    let on_sqlite = Scratch::on(None);
    for scratch in [&on_postgres, &on_sqlite] {
        TestApp::reopen(scratch.clone()).await;
    }
    let [ours, theirs] = [&on_postgres.database, &on_sqlite.database].map(schema);
    assert!(ours.len() > 300);
    assert_eq!(ours.symmetric_difference(&theirs).collect::<Vec<_>>(), [""; 0]);
}

/// Its columns, foreign keys, indexes and migrations.
fn schema(database: &Database) -> BTreeSet<String> {
    let on_sqlite = r#"
        SELECT t.name || '.' || c.name || iif(c."notnull" OR c.pk, ' not null', '')
        FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'
        UNION SELECT t.name || '.' || f."from" || ' to ' || f."table" || ' ' || f.on_delete
        FROM sqlite_schema t, pragma_foreign_key_list(t.name) f
        UNION SELECT t.name || iif(i."unique", ' unique ', ' index ')
            || (SELECT group_concat(name, ',' ORDER BY seqno) FROM pragma_index_info(i.name))
        FROM sqlite_schema t, pragma_index_list(t.name) i WHERE i.origin <> 'pk'"#;
    let on_postgres = "
        SELECT table_name || '.' || column_name || CASE is_nullable WHEN 'NO' THEN ' not null' ELSE '' END
        FROM information_schema.columns WHERE table_schema = 'public'
        UNION SELECT conrelid::regclass || '.' || attname || ' to ' || confrelid::regclass
            || CASE confdeltype WHEN 'c' THEN ' CASCADE' WHEN 'n' THEN ' SET NULL' ELSE ' NO ACTION' END
        FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
        WHERE contype = 'f'
        UNION SELECT indrelid::regclass || CASE WHEN indisunique THEN ' unique ' ELSE ' index ' END
            || (SELECT string_agg(attname, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = indexrelid)
        FROM pg_index JOIN pg_class t ON t.oid = indrelid
        WHERE relnamespace = 'public'::regnamespace AND NOT indisprimary";
    let mut parts = database.values::<String>(database.pick(on_sqlite, on_postgres));
    parts.extend(database.values("SELECT version || ' ' || name FROM refinery_schema_history"));
    parts
        .into_iter()
        .filter(|it| !it.starts_with("sqlite_") && !it.starts_with("refinery_"))
        .collect()
}

#[tokio::test]
async fn a_database_that_hangs_makes_a_server_unready_after_5_s() {
    const STUCK_PROBES: &str = "pg_stat_activity
        WHERE wait_event_type = 'Lock' AND query LIKE 'SELECT count(*) FROM games%'";
    let (_postgres, scratch) = start("");
    let (app, _) = serve(scratch.clone()).await;
    let holder = Database::at(&scratch.url);
    holder.execute("BEGIN; LOCK TABLE games");
    let probe = tokio::spawn(Reply::to(app.request(Method::GET, "/healthz")));
    until(async || app.database().count(STUCK_PROBES) == 1).await;

    // While a thread waits for that read, the clock moves no further by itself.
    tokio::time::pause();
    tokio::time::advance(Duration::from_millis(5_001)).await;
    let reply = probe.await.unwrap().expect_problem(503, "unavailable");
    tokio::time::resume();
    assert_eq!(reply.field("detail"), "the server's database does not answer");

    holder.execute("ROLLBACK");
    app.get("/healthz").await.expect(200);
}

#[tokio::test]
async fn few_requests_wait_in_the_database_and_the_others_give_up_after_15_s() {
    const ASKED: usize = 20;
    let (_postgres, scratch) = start("");
    let (app, _) = serve(scratch.clone()).await;
    let holder = Database::at(&scratch.url);
    holder.execute("BEGIN; LOCK TABLE boards, players");

    let crowd = async |path: &str, places: usize| {
        let mut asking: FuturesUnordered<_> = (0..ASKED).map(|_| app.get(path)).collect();
        let asked_at = Instant::now();
        for _ in places..ASKED {
            asking.next().await.unwrap().expect_problem(503, "unavailable");
            assert!(asked_at.elapsed() >= Duration::from_secs(15));
        }
    };
    let write =
        async { app.sign_up(serde_json::json!({})).await.expect_problem(503, "unavailable") };
    tokio::join!(
        crowd("/v1/games/echo/boards/main", 4),
        crowd("/v1/games/echo/boards/main/players/nobody", 8),
        write,
    );
    let connections = app.database().count("pg_stat_activity WHERE application_name = 'reprise'");
    assert!((12..=18).contains(&connections), "{connections}");

    holder.execute("ROLLBACK");
    app.get("/v1/games/echo/boards/main").await.expect(200);
}
