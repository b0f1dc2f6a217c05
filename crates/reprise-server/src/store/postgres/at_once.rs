//! Turns a statement for one set of parameters into one for many, with an array for each parameter.
//! Most of what a small statement costs is starting it, and getting it there and back.

use tokio_postgres::types::Type;

use crate::store::{StoreError, StoreResult};

/// It takes a `SELECT`, an `INSERT` that returns nothing, or an `UPDATE` of at most one row. Each
/// row that the result returns ends with the number of its set, from 1.
pub(super) fn for_arrays(query: &str, types: &[Type]) -> StoreResult<String> {
    let numbered = || types.iter().zip(1..);
    let arrays: Vec<_> = numbered().map(|(kind, n)| format!("${n}::{}[]", kind.name())).collect();
    let columns: String = numbered().map(|(_, n)| format!("p{n}, ")).collect();
    let given = format!("unnest({}) WITH ORDINALITY given({columns}nth)", arrays.join(", "));
    let rewritten = over(&given, &query.replace('$', "given.p"));
    rewritten.ok_or_else(|| StoreError::new(format!("cannot be run for many at once: {query}")))
}

/// The rows are found in a subquery that the planner cannot turn into a join. Otherwise it would
/// walk a table that is small when it plans, and keep that plan as the table grows.
fn over(given: &str, query: &str) -> Option<String> {
    let mut words = query.split_whitespace();
    Some(match words.next()? {
        "SELECT" => format!("SELECT found.*, nth FROM {given}, LATERAL ({query} OFFSET 0) found"),
        "INSERT" if !query.contains("RETURNING") => {
            let (into, rest) = query.split_once("VALUES (")?;
            let (values, ending) = rest.split_once(')')?;
            format!("{into}SELECT {values} FROM {given}{ending}")
        }
        "UPDATE" => {
            let (table, (change, rest)) = (words.next()?, query.split_once("WHERE")?);
            let (key, ending) = match rest.split_once("RETURNING") {
                Some((key, columns)) => (key, format!(" RETURNING{columns}, nth")),
                None => (rest, String::new()),
            };
            format!(
                "{change}FROM {given} WHERE ctid = (SELECT ctid FROM {table} WHERE{key}){ending}"
            )
        }
        _ => return None,
    })
}
