//! The pipe, under a host whose disk, network and clock the test controls.

#![allow(clippy::unwrap_used)]

mod books;
mod ceiling;
mod counts;
mod device;
mod schema;
mod upload;
mod wire;
