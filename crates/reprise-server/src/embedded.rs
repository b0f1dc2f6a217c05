//! The files that `cargo xtask generate` builds, so that `cargo` alone runs the product.

use std::{ffi::OsStr, io};

use include_dir::{Dir, include_dir};
use reprise_replay::{FileError, Package};

pub(crate) static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/generated/site");
pub(crate) static WORKBENCH: Dir = include_dir!("$CARGO_MANIFEST_DIR/generated/workbench");
static GAMES: Dir = include_dir!("$CARGO_MANIFEST_DIR/generated/games");

/// The games that a server has when it is given none.
pub fn bundled_games() -> Result<Vec<Package>, FileError> {
    let load = |folder: &Dir| {
        Package::load_with(&folder.path().join("game.toml"), |path| {
            GAMES.get_file(path).map(|file| file.contents()).ok_or(io::ErrorKind::NotFound.into())
        })
    };
    GAMES.dirs().map(load).collect()
}

/// The name and the bytes of each file of a bundled game.
pub fn bundled_files(game: &str) -> Option<Vec<(&'static OsStr, &'static [u8])>> {
    let folder = GAMES.dirs().find(|folder| folder.path() == game)?;
    folder.files().map(|file| Some((file.path().file_name()?, file.contents()))).collect()
}
