//! `docs/limits.md`, held against the binary and against the other tests.

mod capped;
mod cases;
mod connections;
mod games;
mod page;

use std::panic::{AssertUnwindSafe, catch_unwind};

use capped::Capped;

#[test]
fn just_past_each_limit_it_refuses_and_goes_on_within_its_memory_and_time() {
    let server = Capped::start();
    let mut failed = Vec::<&str>::new();
    for (row, case) in cases::ALL {
        failed.extend(catch_unwind(AssertUnwindSafe(|| case(&server))).is_err().then_some(*row));
        assert_eq!(server.stranger().get("/healthz").status, 200, "after {row}");
    }
    assert!(failed.is_empty(), "{failed:?}");
}
