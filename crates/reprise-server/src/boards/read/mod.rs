//! Reading boards.

mod archive;
mod cursor;
mod history;
mod live;
mod query;
mod routes;
mod standings;

use utoipa_axum::routes;

pub(crate) use cursor::Cursor;
pub(crate) use live::{Live, announce_renaming};
pub(crate) use query::{Chosen, LadderQuery, Named, not_found};
pub(crate) use standings::{Entry, Standings, standings};

use crate::app::Routes;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(routes::get_board))
        .routes(routes!(routes::get_entries))
        .routes(routes!(routes::get_entry))
        .routes(routes!(routes::get_around))
        .routes(routes!(archive::list_periods))
        .routes(routes!(history::get_history))
        .routes(routes!(history::get_summed_runs))
        .routes(routes!(live::watch_board))
}
