//! What a device saw, in a file of its own. A line is one write, which a SIGKILL cannot tear.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Line {
    Player(String),
    /// The submit returned.
    Submitted {
        ticket: String,
    },
    /// `wave` is `None` unless the run was accepted.
    Verdict {
        ticket: String,
        message: String,
        wave: Option<i64>,
    },
    Confirmed {
        ticket: String,
    },
}

pub struct Journal(File);

impl Journal {
    pub fn open(folder: &Path, device: usize) -> Result<Self> {
        Ok(Self(File::options().append(true).create(true).open(path(folder, device))?))
    }

    pub fn write(&mut self, line: &Line) -> Result<()> {
        Ok(self.0.write_all((serde_json::to_string(line)? + "\n").as_bytes())?)
    }
}

pub fn read(folder: &Path, device: usize) -> Result<Vec<Line>> {
    let text = fs::read_to_string(path(folder, device))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn path(folder: &Path, device: usize) -> PathBuf {
    folder.join(format!("{device}.journal"))
}
