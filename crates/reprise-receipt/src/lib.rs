//! A receipt is a server's signed word that it verified a run: a JSON Web Signature, with Ed25519.
//!
//! A server signs with its [`SecretKey`]. Anyone who has its [`PublicKeys`] can
//! [`check`](PublicKeys::check) a replay file's receipt against a replay of their own.

mod check;
mod keys;
mod receipt;

pub use check::{ReceiptError, Replayed};
pub use keys::{Jwk, KeyError, PublicKey, PublicKeys, SecretKey};
pub use receipt::Receipt;
