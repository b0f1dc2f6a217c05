//! Between a [`Game`] and what `reprise-replay` compiles.

use reprise_replay::Manifest;

use super::{Game, Games, Result, api::not_ours, catalog::unreadable};

impl Games {
    /// A version's whole manifest and its module, checked against its hash. They are fetched unless
    /// they are stored.
    pub fn files(&self, game: &Game) -> Result<(Manifest, Vec<u8>)> {
        let json = self.manifest(&game.edition(), None)?;
        let manifest: Manifest = serde_json::from_slice(&json).map_err(unreadable)?;
        let module = self.module(game)?;
        if manifest.version(&module) != game.version {
            return Err(not_ours("its module is not the one that the version names"));
        }
        Ok((manifest, module))
    }
}

impl Game {
    /// The version that an app ships with. It needs no server, even the first time.
    pub fn shipped(manifest: &Manifest, module: &[u8]) -> Result<Self> {
        let mut json = serde_json::to_value(manifest).map_err(unreadable)?;
        json["version"] = manifest.version(module).into();
        serde_json::from_value(json).map_err(unreadable)
    }
}
