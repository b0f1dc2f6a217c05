//! What C cannot bring about. It takes only these modules, so that it does not link wasmtime.

#![allow(clippy::unwrap_used, dead_code, unsafe_code)]

#[path = "../src/failure.rs"]
mod failure;
#[path = "../src/floats.rs"]
mod floats;
mod header {
    include!(concat!(env!("OUT_DIR"), "/constants.rs"));
}

use std::ffi::CStr;

use failure::{Failure, free, guard, reprise_error};

fn last_error() -> String {
    // SAFETY: it is never NULL, and is copied before the next call.
    unsafe { CStr::from_ptr(reprise_error()) }.to_str().unwrap().into()
}

#[test]
fn a_panic_becomes_a_status_and_a_text() {
    assert_eq!(guard(|| panic!("out of luck")), header::INTERNAL);
    assert_eq!(last_error(), "Reprise has a bug: out of luck");
}

#[test]
fn a_panic_while_freeing_stays_inside() {
    struct Brittle(u8);
    impl Drop for Brittle {
        fn drop(&mut self) {
            panic!("broke at {}", self.0);
        }
    }
    free(Some(Box::new(Brittle(7))));
    assert_eq!(last_error(), "Reprise has a bug: broke at 7");
}

#[test]
fn a_nul_does_not_cut_a_text_short() {
    assert_eq!(guard(|| Err(Failure::invalid("a\0b"))), header::INVALID_INPUT);
    assert_eq!(last_error(), "a\u{fffd}b");
}
