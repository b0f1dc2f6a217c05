//! MLS, on mls-rs.

mod device;
mod group;
mod key_package;
mod keyring;
mod rules;
mod shelf;
mod tray;
mod tree;

pub use device::Device;
pub use group::{Commit, Group, Heading};
pub use key_package::KeyPackage;
pub use keyring::{Keyring, PrivateKeyPackage};
pub use shelf::{Retention, SavedGroup};
