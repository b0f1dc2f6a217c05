//! `reprise chat`, by each of the ways that a message can take.

mod direct;
#[cfg(target_os = "linux")]
mod nearby;
#[cfg(target_os = "linux")]
mod network;
mod person;
mod relay;

use std::{fs, path::Path};

/// In a message and in a file. Nobody in between may come to hold it.
const SECRET: &str = "the key is under the mat";

/// Writes `map.txt`, which takes several chunks.
fn write_map(folder: &Path) -> Vec<u8> {
    let map = SECRET.repeat(10_000).into_bytes();
    fs::write(folder.join("map.txt"), &map).unwrap();
    map
}

#[track_caller]
fn assert_holds_no_secret(path: &Path) {
    if path.is_dir() {
        fs::read_dir(path)
            .unwrap()
            .for_each(|entry| assert_holds_no_secret(&entry.unwrap().path()));
    } else {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        assert!(!text.contains(SECRET) && !text.contains("map.txt"), "{}", path.display());
    }
}
