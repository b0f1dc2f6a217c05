//! Which files a game is made from, and when each was last changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Metadata},
    path::{self, Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Result, ensure};
use tokio::task::spawn_blocking;
use walkdir::{DirEntry, WalkDir};

/// Looking at this many takes a few tens of milliseconds, several times a second.
const MAX_ENTRIES: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub modified: Option<SystemTime>,
    pub bytes: u64,
}

pub type Stamps = BTreeMap<PathBuf, Stamp>;

#[derive(Clone)]
pub struct Files {
    folder: PathBuf,
    /// Those that the manifest names, which may be anywhere.
    named: BTreeSet<PathBuf>,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(Metadata::is_file)?;
        Some(Self { modified: file.modified().ok(), bytes: file.len() })
    }
}

impl Files {
    pub fn around(manifest: &Path) -> Result<Self> {
        let manifest = path::absolute(manifest)?;
        Ok(Self { folder: manifest.with_file_name(""), named: BTreeSet::from([manifest]) })
    }

    pub fn also_watch<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        self.named.extend(paths.cloned());
    }

    /// It polls, since a file system's events are lost on shared and mounted folders.
    pub async fn look(&self) -> Result<Stamps> {
        let files = self.clone();
        spawn_blocking(move || files.stamps()).await?
    }

    fn stamps(self) -> Result<Stamps> {
        let walk = WalkDir::new(&self.folder).follow_links(true).min_depth(1).into_iter();
        let found = walk.filter_entry(|entry| !is_ignored(entry)).flatten();
        let found: Vec<_> = found.take(MAX_ENTRIES + 1).map(DirEntry::into_path).collect();
        ensure!(
            found.len() <= MAX_ENTRIES,
            "{} has more than {MAX_ENTRIES} files to watch; give the game a folder of its own",
            self.folder.display()
        );
        let stamp = |path: PathBuf| Stamp::of(&path).map(|stamp| (path, stamp));
        Ok(found.into_iter().chain(self.named).filter_map(stamp).collect())
    }
}

/// What editors, package managers, compilers and a server keep for themselves.
fn is_ignored(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with(['.', '#'])
        || ["~", ".db", ".db-wal", ".db-shm"].iter().any(|end| name.ends_with(end))
        || matches!(&*name, "target" | "node_modules")
        || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists()
}
