//! Reads the schema, so that no table of a player's can be forgotten by export or by deletion.

use std::collections::BTreeSet;

use rusqlite::Connection;

use crate::util::{Scratch, TestApp, echo};

const EXPORT: &str = include_str!("../../../src/players/export/sections.rs");

/// docs/privacy.md says why.
const NOT_EXPORTED: &[&str] = &[
    "entries",
    "sketches",
    "sketch_marks",
    "courier_records",
    "courier_queue",
    "courier_ways",
    "courier_replies",
];

/// `boards::reconsider` empties these first, since ranks must be counted as they go.
const EMPTIED_FIRST: [&str; 1] = ["entries"];

struct Reference {
    table: String,
    column: String,
    parent: String,
    cascades: bool,
}

/// SQLite's. `schemas_agree` holds PostgreSQL's to it.
async fn schema() -> (TestApp, Connection) {
    let (app, _) = TestApp::on(Scratch::on(None), vec![echo("")], |_| {}).await;
    let database = Connection::open(&app.config.database).unwrap();
    (app, database)
}

/// Every column that is a foreign key, or that is named like one to a player, a ticket or a run.
fn references(database: &Connection) -> Vec<Reference> {
    let query = r#"
        SELECT t.name, c.name, coalesce(f."table", replace(c.name, '_id', 's')),
               f.on_delete IS 'CASCADE'
        FROM sqlite_schema t JOIN pragma_table_info(t.name) c
        LEFT JOIN pragma_foreign_key_list(t.name) f ON f."from" = c.name
        WHERE t.type = 'table'
          AND (f."table" IS NOT NULL OR c.name IN ('player_id', 'ticket_id', 'run_id'))"#;
    let read = |row: &rusqlite::Row| {
        let (table, column, parent, cascades) = row.try_into()?;
        Ok(Reference { table, column, parent, cascades })
    };
    database.prepare(query).unwrap().query_map([], read).unwrap().map(Result::unwrap).collect()
}

/// `players`, and every table that leads to it.
fn tables_of_players(references: &[Reference]) -> BTreeSet<&str> {
    let mut tables = BTreeSet::from(["players"]);
    while let Some(next) =
        references.iter().find(|it| tables.contains(&*it.parent) && !tables.contains(&*it.table))
    {
        tables.insert(&next.table);
    }
    tables
}

pub async fn rows_of_players(app: &TestApp) -> i64 {
    let references = references(&schema().await.1);
    tables_of_players(&references).into_iter().map(|table| app.database().count(table)).sum()
}

#[tokio::test]
async fn every_table_of_a_players_is_deleted_with_them_and_without_a_scan() {
    let (_app, database) = schema().await;
    let references = references(&database);
    let tables = tables_of_players(&references);
    let mut faults = Vec::new();
    for Reference { table, column, parent, cascades } in &references {
        if !tables.contains(&**parent) || EMPTIED_FIRST.contains(&&**table) {
            continue;
        }
        if !cascades {
            faults.push(format!("{table}.{column} needs REFERENCES {parent} ON DELETE CASCADE"));
        }
        let query = format!("EXPLAIN QUERY PLAN SELECT 1 FROM {table} WHERE {column} = 1");
        let plan: String = database.query_row(&query, [], |row| row.get(3)).unwrap();
        if !plan.starts_with("SEARCH") {
            faults.push(format!("{table}.{column} needs an index"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[tokio::test]
async fn every_table_of_a_players_is_exported_or_the_manual_says_that_it_is_not() {
    let references = references(&schema().await.1);
    let words: Vec<_> = EXPORT.split_whitespace().collect();
    let read = words.windows(2).filter(|pair| matches!(pair[0], "FROM" | "JOIN"));
    let mut covered: BTreeSet<_> = read.map(|pair| pair[1]).collect();
    for table in NOT_EXPORTED {
        let manual = include_str!("../../../../../docs/privacy.md");
        assert!(manual.contains(&format!("`{table}`")), "docs/privacy.md must name {table}");
        covered.insert(table);
    }
    let forgotten: Vec<_> = tables_of_players(&references).difference(&covered).copied().collect();
    assert!(forgotten.is_empty(), "players/export/sections.rs does not read {forgotten:?}");
}
