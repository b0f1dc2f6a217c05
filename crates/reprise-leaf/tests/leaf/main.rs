//! The leaf, its flash and its link.

mod flash;
mod formats;
mod serial;
