use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{
    Fault, FileError,
    manifest::{Manifest, ManifestFile},
    read_toml,
};

/// A simulation without its art is far smaller, and compiling takes seconds for each MiB.
const MAX_MODULE_MIB: u64 = 16;
/// Room for a view that carries its sprites and sounds as data URLs.
const MAX_VIEW_MIB: u64 = 16;
/// As JSON, with its defaults written out.
const MAX_MANIFEST_MIB: u64 = 2;

/// A manifest and the files that it names: all that there is to publish.
#[derive(Debug, Clone)]
pub struct Package {
    /// The manifest.
    pub manifest: Manifest,
    /// The WebAssembly module, not yet checked.
    pub module: Vec<u8>,
    /// The script that draws the game in a browser.
    pub view: Option<Vec<u8>>,
}

impl Package {
    /// Reads a `game.toml` and the files that it names from the disk.
    pub fn load(manifest_path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(manifest_path.as_ref(), |path| File::open(path))
    }

    /// Like [`load`](Self::load), for files that live somewhere else.
    pub fn load_with<R: Read>(
        manifest_path: &Path,
        open: impl Fn(&Path) -> io::Result<R>,
    ) -> Result<Self, FileError> {
        let folder = manifest_path.parent().unwrap_or(Path::new(""));
        let read = |key, name: &Path, most_mib| {
            let path = folder.join(name);
            let bytes = open(&path).and_then(|file| read_up_to(file, most_mib));
            bytes.map_err(|cause| Fault::at(key, format!("{}: {cause}", path.display())))
        };
        read_toml(manifest_path, open(manifest_path), |file: ManifestFile| {
            let (module, view) = (file.module.clone(), file.view.clone());
            Ok(Self {
                manifest: file.resolve()?,
                module: read("module", &module, MAX_MODULE_MIB)?,
                view: view.map(|view| read("view", &view, MAX_VIEW_MIB)).transpose()?,
            })
        })
    }

    /// The program and arguments in a `game.toml`'s `build`. The module need not exist yet.
    pub fn build_command(manifest_path: &Path) -> Result<Option<Vec<String>>, FileError> {
        read_toml(manifest_path, File::open(manifest_path), |mut file: ManifestFile| {
            let command = file.build.take();
            file.resolve().map(|_| command)
        })
    }

    /// For one that was not read from files: the fault that loading would have named.
    pub fn validate(&self) -> Result<(), String> {
        self.manifest.validate()?;
        let manifest = serde_json::json!(self.manifest).to_string();
        let view = self.view.as_deref().unwrap_or_default();
        for (part, bytes, most_mib) in [
            ("manifest", manifest.len(), MAX_MANIFEST_MIB),
            ("module", self.module.len(), MAX_MODULE_MIB),
            ("view", view.len(), MAX_VIEW_MIB),
        ] {
            if bytes as u64 > most_mib << 20 {
                return Err(format!("the {part} is larger than the limit of {most_mib} MiB"));
            }
        }
        Ok(())
    }

    /// See [`Manifest::version`].
    pub fn version(&self) -> String {
        self.manifest.version(&self.module)
    }
}

pub(crate) fn read_up_to(file: impl Read, most_mib: u64) -> io::Result<Vec<u8>> {
    let most = most_mib << 20;
    let mut bytes = Vec::new();
    if file.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        let cause = format!("the file is larger than the limit of {most_mib} MiB");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}
