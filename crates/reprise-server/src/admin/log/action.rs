use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What the operator did. It is stored as this JSON, so a variant is never renamed or removed.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schema(as = OperatorAction)]
pub(crate) enum Action {
    Publish {
        game: String,
        version: String,
    },
    /// New boards began, with the version that was published just before.
    NewSeason {
        game: String,
        season: u32,
    },
    RollBack {
        game: String,
        version: String,
    },
    Retire {
        game: String,
        version: String,
    },
    Wipe {
        game: String,
        board: String,
        /// Its start.
        #[schema(value_type = String, format = DateTime)]
        period: Timestamp,
        /// How many it had.
        entries: u64,
    },
    Review,
    Approve,
    Hide,
    Restore,
    Ban,
    Unban,
    Rename,
    NewToken,
    NewReceiptKey {
        /// Its `kid`.
        key: String,
    },
    AddApp {
        app: String,
    },
    NewAppKey {
        app: String,
    },
    SetAppQuota {
        app: String,
    },
    RemoveApp {
        app: String,
    },
}
