mod export;
mod wipe;

use utoipa_axum::routes;

use crate::app::Routes;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export::export_period)).routes(routes!(wipe::wipe_period))
}
