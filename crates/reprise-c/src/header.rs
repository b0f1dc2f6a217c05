//! `reprise.h`, as `build.rs` reads it. A mismatched type here is a disagreement with the header.

#![allow(clippy::type_complexity)]

use crate::{client::*, failure::*, game::*, page::*, pointers::*, run::*, verdict::*};

include!(concat!(env!("OUT_DIR"), "/constants.rs"));
include!(concat!(env!("OUT_DIR"), "/items.rs"));

#[unsafe(no_mangle)]
extern "C" fn reprise_abi_version() -> i32 {
    ABI_VERSION
}
