//! The folder that is one person: a store, its key, their names for others, and the files that they
//! were sent.

use std::{
    env,
    fs::{self, DirBuilder, File, OpenOptions},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use reprise_client::StoreKey;

pub struct Home(PathBuf);

impl Home {
    pub fn open(chosen: Option<PathBuf>) -> Result<Self> {
        let usual = || Some(env::home_dir()?.join(".reprise-chat"));
        let folder = chosen.or_else(usual).context("choose a folder with --home")?;
        create_private_folder(&folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self(folder))
    }

    /// The home itself may be one that others can read.
    pub fn make_store(&self) -> Result<PathBuf> {
        let folder = self.store();
        create_private_folder(&folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }

    fn store(&self) -> PathBuf {
        self.0.join("store")
    }

    pub fn names(&self) -> PathBuf {
        self.0.join("names")
    }

    /// A key is made only with a new store: no other would open an old one.
    pub fn key(&self, chosen: Option<PathBuf>) -> Result<StoreKey> {
        let path = chosen.unwrap_or_else(|| self.0.join("key"));
        let key = if path.exists() || self.store().exists() { read_key } else { create_key };
        key(&path).with_context(|| format!("cannot use the key file {}", path.display()))
    }

    /// A new, empty file for one that has arrived. It takes no other's place.
    pub fn place_for(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.0.join("files");
        create_private_folder(&folder)?;
        let (mut path, mut copies) = (folder.join(name), 1u64);
        loop {
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => copies += 1,
                created => return created.map(|_| path),
            }
            path = folder.join(format!("{copies}-{name}"));
        }
    }
}

fn read_key(path: &Path) -> Result<StoreKey> {
    let mut bytes = [0; 32];
    let decoded = hex::decode_to_slice(fs::read(path)?.trim_ascii(), &mut bytes);
    ensure!(decoded.is_ok(), "it must hold 64 hexadecimal digits");
    Ok(StoreKey::from_bytes(bytes))
}

fn create_key(path: &Path) -> Result<StoreKey> {
    let key = StoreKey::generate()?;
    let mut file = private_file().create_new(true).open(path)?;
    file.write_all(format!("{}\n", hex::encode(key.as_bytes())).as_bytes())?;
    file.sync_all()?;
    #[cfg(unix)]
    File::open(std::path::absolute(path)?.with_file_name(""))?.sync_all()?;
    Ok(key)
}

/// For writing a file that only its owner can read.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
