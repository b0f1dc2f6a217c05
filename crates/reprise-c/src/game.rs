use std::{path::Path, sync::Arc};

use reprise_client::games;
use reprise_replay::{Manifest, Package, Sandbox};

use crate::{
    client::RepriseClient,
    failure::{Failure, Result, free, guard},
    header::{FULL, MAX_RUNS, RepriseGameInfo},
    pointers::{Out, Text, array, emptied, required},
    strings::Strings,
};

pub struct RepriseGame {
    pub described: games::Game,
    pub compiled: Arc<reprise_replay::Game>,
    /// Each run holds a clone.
    seats: Arc<()>,
    strings: Strings,
}

/// A run's claim on one of the sandbox's slots.
pub struct Seat {
    _counted: Arc<()>,
}

impl RepriseGame {
    fn new(manifest: &Manifest, module: &[u8]) -> Result<Box<Self>> {
        let compiled = Arc::new(Sandbox::new(MAX_RUNS as u16)?.compile(manifest, module)?);
        let described = games::Game::shipped(manifest, module)?;
        Ok(Box::new(Self {
            described,
            compiled,
            seats: Arc::default(),
            strings: Strings::default(),
        }))
    }

    pub fn seat(&self) -> Result<Seat> {
        let seat = Seat { _counted: self.seats.clone() };
        if Arc::strong_count(&self.seats) - 1 > MAX_RUNS as usize {
            return Err(Failure::new(
                FULL,
                format!("the game has {MAX_RUNS} runs; free one first"),
            ));
        }
        Ok(seat)
    }
}

/// # Safety
/// `module` is NULL, or has `module_length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reprise_game_load(
    manifest: Text<'_>,
    module: *const u8,
    module_length: u32,
    game: Out<'_, Option<Box<RepriseGame>>>,
) -> i32 {
    guard(|| {
        let game = emptied(game, "game")?;
        let (path, manifest) = (Path::new("game.toml"), manifest.required("manifest")?.as_bytes());
        // SAFETY: the caller vouches for it, and it is not kept.
        let module = unsafe { array(module, module_length, "module") }?;
        // The module also stands in for a view, which nothing here uses.
        let package =
            Package::load_with(path, |it| Ok(if it == path { manifest } else { module }))?;
        *game = Some(RepriseGame::new(&package.manifest, &package.module)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_game_fetch(
    client: Option<&RepriseClient>,
    name: Text<'_>,
    version: Text<'_>,
    game: Out<'_, Option<Box<RepriseGame>>>,
) -> i32 {
    guard(|| {
        let game = emptied(game, "game")?;
        let (games, name) = (&required(client, "client")?.games, name.required("name")?);
        let described = match version.optional("version")? {
            Some(version) => games.game_version(name, version)?,
            None => games.game(name)?,
        };
        let (manifest, module) = games.files(&described)?;
        *game = Some(RepriseGame::new(&manifest, &module)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_game_free(game: Option<Box<RepriseGame>>) {
    free(game);
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_game_info(
    game: Option<&RepriseGame>,
    info: Out<'_, RepriseGameInfo>,
) -> i32 {
    guard(|| {
        let RepriseGame { described, strings, .. } = required(game, "game")?;
        required(info, "info")?.write(RepriseGameInfo {
            name: strings.lend(&described.name),
            version: strings.lend(&described.version),
            tick_rate: described.tick_rate.unwrap_or(0),
            input_bits: described.input_bits.get().into(),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_game_stock_up(
    client: Option<&RepriseClient>,
    game: Option<&RepriseGame>,
    tickets: Out<'_, u32>,
) -> i32 {
    guard(|| {
        let (client, game) = (required(client, "client")?, required(game, "game")?);
        required(tickets, "tickets")?.write(client.games.stock_up(&game.described)? as u32);
        Ok(())
    })
}
