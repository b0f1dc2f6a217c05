//! A small file system of our own, which can really be filled.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use tempfile::TempDir;

/// It is unmounted when dropped.
pub struct Disk(TempDir);

impl Disk {
    pub fn mount(kib: u64) -> Result<Self> {
        let (folder, options) = (TempDir::new()?, format!("size={kib}k,mode=1777"));
        let mut mount = Command::new("mount");
        let mounted = mount.args(["-t", "tmpfs", "-o", &options, "chaos"]).arg(folder.path());
        let output = mounted.output()?;
        ensure!(
            output.status.success(),
            "cannot mount a tmpfs to fill, which takes root, and in a container CAP_SYS_ADMIN: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Takes all the room that there is just now.
    pub fn fill(&self) -> Result<()> {
        let mut filler = File::options().create(true).append(true).open(self.filler())?;
        let zeros = vec![0; 1 << 20];
        loop {
            match filler.write_all(&zeros) {
                Err(error) if error.kind() == ErrorKind::StorageFull => return Ok(()),
                written => written?,
            }
        }
    }

    pub fn make_room(&self) -> Result<()> {
        Ok(fs::remove_file(self.filler())?)
    }

    fn filler(&self) -> PathBuf {
        self.path().join("filler")
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let unmounted = Command::new("umount").arg("--lazy").arg(self.path()).status();
        if !unmounted.is_ok_and(|status| status.success()) {
            eprintln!("cannot unmount {}", self.path().display());
        }
    }
}
