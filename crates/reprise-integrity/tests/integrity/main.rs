#![allow(missing_docs, clippy::unwrap_used)]

mod copies;
mod hands;
mod run;
mod witness;
