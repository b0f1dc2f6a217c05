//! Turns a statement for one set of parameters into one for many, with an array for each parameter.
//! Most of what a small statement costs is starting it, and getting it there and back.

use tokio_postgres::types::Type;

use crate::store::{StoreError, StoreResult};

/// Each row that it returns ends with the number of its set, from 1.
pub(super) fn for_arrays(query: &str, types: &[Type]) -> StoreResult<String> {
    let numbered = || types.iter().zip(1..);
    let arrays: Vec<_> = numbered().map(|(kind, n)| format!("${n}::{}[]", kind.name())).collect();
    let columns: String = numbered().map(|(_, n)| format!("p{n}, ")).collect();
    let given = format!("unnest({}) WITH ORDINALITY given({columns}nth)", arrays.join(", "));
    let rewritten = over(&given, &query.replace('$', "given.p"));
    rewritten.ok_or_else(|| StoreError::new(format!("cannot be run for many at once: {query}")))
}

fn over(given: &str, query: &str) -> Option<String> {
    Some(match query.split_whitespace().next()? {
        // OFFSET keeps the planner from joining in another order.
        "SELECT" => format!("SELECT found.*, nth FROM {given}, LATERAL ({query} OFFSET 0) found"),
        "INSERT" => {
            let (into, rest) = query.split_once("VALUES (")?;
            let (values, ending) = rest.split_once(')')?;
            format!("{into}SELECT {values} FROM {given}{ending}")
        }
        "UPDATE" => {
            let (change, rest) = query.split_once("WHERE")?;
            let nth = if rest.contains("RETURNING") { ", nth" } else { "" };
            format!("{change}FROM {given} WHERE{rest}{nth}")
        }
        _ => return None,
    })
}
