//! The ways to the same player from another device: a password, a recovery code, a studio's login.

mod hasher;
mod password;
mod password_routes;
mod proof;
mod recovery_code;
mod recovery_routes;
mod studio;
mod studio_routes;
mod subjects;

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub(crate) use hasher::Hasher;
pub(super) use proof::Proof;
pub use studio::{Studio, StudioError};
pub(super) use subjects::remember_ban;

use super::PlayerId;
use crate::{
    app::Routes,
    store::{Sql, StoreResult},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(password_routes::set_password))
        .routes(routes!(password_routes::sign_in_with_password))
        .routes(routes!(recovery_routes::replace_recovery_code))
        .routes(routes!(recovery_routes::sign_in_with_recovery_code))
        .routes(routes!(studio_routes::link_studio_login))
        .routes(routes!(studio_routes::sign_in_with_studio))
}

#[derive(Serialize, ToSchema)]
pub(super) struct WaysIn {
    /// The login name, if the player has a password.
    #[schema(required)]
    login: Option<String>,
    has_recovery_code: bool,
    /// The issuers whose logins lead to this player.
    studios: Vec<String>,
}

impl WaysIn {
    pub fn of(sql: &Sql, player: PlayerId) -> StoreResult<Self> {
        Ok(Self {
            login: password::of(sql, player)?.map(|stored| stored.login),
            has_recovery_code: recovery_code::hash_of(sql, player)?.is_some(),
            studios: subjects::issuers_of(sql, player)?,
        })
    }
}
