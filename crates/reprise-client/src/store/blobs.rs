//! A folder with a file for each blob.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{BlobId, BlobWrite, Draft, StoreError, sync_folder};

const DRAFT_EXTENSION: &str = "draft";

#[derive(Debug)]
pub(super) struct Blobs {
    folder: PathBuf,
}

impl Blobs {
    /// Clears away the drafts of an owner that was killed.
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == DRAFT_EXTENSION) {
                fs::remove_file(path)?;
            }
        }
        Ok(Self { folder })
    }

    /// Syncs each file once, however many of the writes are to it.
    pub fn write(&self, writes: &[BlobWrite]) -> io::Result<()> {
        let (mut files, mut created) = (BTreeMap::new(), false);
        for BlobWrite { blob, offset, bytes } in writes {
            let file = match files.entry(blob) {
                Entry::Occupied(open) => open.into_mut(),
                Entry::Vacant(place) => {
                    let path = self.path(*blob);
                    created |= !path.exists();
                    place.insert(open_or_create(&path)?)
                }
            };
            file.seek(SeekFrom::Start(*offset))?;
            file.write_all(bytes)?;
        }
        files.values().try_for_each(File::sync_data)?;
        if created { sync_folder(&self.folder) } else { Ok(()) }
    }

    pub fn reader(&self, blob: BlobId) -> io::Result<File> {
        File::open(self.path(blob))
    }

    pub fn read(&self, blob: BlobId, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (self.reader(blob)?, vec![0; len]);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// One that cannot be deleted now is left to the next sweep.
    pub fn delete(&self, blob: BlobId) {
        fs::remove_file(self.path(blob)).ok();
    }

    pub fn keep_only(&self, wanted: &BTreeSet<BlobId>) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name();
            let blob = name.to_str().and_then(|name| u64::from_str_radix(name, 16).ok());
            if let Some(stray) = blob.map(BlobId).filter(|blob| !wanted.contains(blob)) {
                self.delete(stray);
            }
        }
        Ok(())
    }

    pub fn draft(&self, blob: BlobId) -> io::Result<FileDraft> {
        let path = self.path(blob).with_extension(DRAFT_EXTENSION);
        Ok(FileDraft { file: File::create_new(&path)?, path, folder: self.folder.clone() })
    }

    fn path(&self, BlobId(number): BlobId) -> PathBuf {
        self.folder.join(format!("{number:016x}"))
    }
}

pub(super) struct FileDraft {
    file: File,
    path: PathBuf,
    folder: PathBuf,
}

impl Write for FileDraft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.sync_data()
    }
}

impl Draft for FileDraft {
    fn publish(self: Box<Self>) -> Result<(), StoreError> {
        fs::rename(&self.path, self.path.with_extension(""))?;
        Ok(sync_folder(&self.folder)?)
    }
}

impl Drop for FileDraft {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

pub(super) fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}
