//! What a replay cannot see. The checks are in `reprise-integrity`; here are the stamps' route, the
//! counts and the index that the signals read, and the flags that they leave.

mod copies;
mod draws;
mod review;
mod stamp_route;
mod sweep;

use utoipa_axum::routes;

pub(crate) use draws::Drawer;
pub(crate) use review::{Findings, review};
pub(crate) use sweep::sweep_forever;

use crate::{app::Routes, config::Millis};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(stamp_route::issue_stamp))
}

fn day_of(instant: Millis) -> i64 {
    instant.div_euclid(86_400_000)
}

/// A run that was begun before midnight still finds its counts.
fn first_day_kept(now: Millis) -> i64 {
    day_of(now) - 1
}
