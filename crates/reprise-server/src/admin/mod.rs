//! The operator's API. Every handler takes `Operator`, and every change is logged in its own
//! transaction. A call that changes nothing succeeds and logs nothing, so any may be sent again.

mod boards;
mod games;
mod log;
mod paging;
mod players;
mod publishing;
mod runs;

pub use log::Reason;
pub(crate) use log::{Action, Occasion, last_action};

use crate::app::Routes;

pub(crate) fn routes() -> Routes {
    games::routes()
        .merge(publishing::routes())
        .merge(boards::routes())
        .merge(runs::routes())
        .merge(players::routes())
        .merge(log::routes())
}
