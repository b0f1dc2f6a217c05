//! Tells an edit from what a build wrote, so that none is missed and no build calls for the next
//! for ever. It does no I/O.

use std::{collections::BTreeMap, path::PathBuf};

use super::files::{Stamp, Stamps};

/// A file that changes during this many builds in a row is taken to be written by them.
const WRITTEN_BY_BUILDS: u32 = 3;

/// Files that were read after a build, as they were then; `None` for one that was missing.
pub type Read = BTreeMap<PathBuf, Option<Stamp>>;

#[derive(Default)]
pub struct Changes {
    /// The files as the last build had them.
    built_from: Stamps,
    /// During how many builds in a row each file has changed.
    streaks: BTreeMap<PathBuf, u32>,
}

impl Changes {
    pub fn note_build(&mut self, before: Stamps, after: &Stamps, read: Read, succeeded: bool) {
        let differs = |path: &&PathBuf| before.get(*path) != after.get(*path);
        let mut streaks = BTreeMap::new();
        for path in before.keys().chain(after.keys()).filter(differs) {
            streaks
                .insert(path.clone(), self.streaks.get(path).map_or(1, |it| it.saturating_add(1)));
        }
        let written = streaks.iter().filter(|&(_, &streak)| streak >= WRITTEN_BY_BUILDS);
        let written = written.map(|(path, _)| (path.clone(), after.get(path).copied()));

        self.built_from = before;
        for (path, stamp) in written.chain(read) {
            match stamp {
                Some(stamp) => self.built_from.insert(path, stamp),
                None => self.built_from.remove(&path),
            };
        }
        // One that failed may not have come as far as writing a file.
        if succeeded {
            self.streaks.clear();
        }
        self.streaks.extend(streaks);
    }

    pub fn call_for_build(&self, now: &Stamps) -> bool {
        self.built_from != *now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(sizes: &[(&str, u64)]) -> Stamps {
        sizes.iter().map(|&(path, bytes)| (path.into(), Stamp { modified: None, bytes })).collect()
    }

    #[test]
    fn the_module_that_a_build_wrote_calls_for_no_other_and_an_edit_meanwhile_does() {
        for (source, is_edited) in [(1, false), (2, true)] {
            let after = files(&[("game.c", source), ("game.wasm", 9)]);
            let read = Read::from([("game.wasm".into(), Some(Stamp { modified: None, bytes: 9 }))]);
            let mut changes = Changes::default();
            changes.note_build(files(&[("game.c", 1)]), &after, read, true);
            assert_eq!(changes.call_for_build(&after), is_edited);
        }
    }

    #[test]
    fn a_file_that_every_build_writes_stops_calling_for_more() {
        let mut changes = Changes::default();
        let calls = [0, 1, 2, 3].map(|build| {
            let after = files(&[("log", build + 1)]);
            changes.note_build(files(&[("log", build)]), &after, Read::new(), true);
            changes.call_for_build(&after)
        });
        assert_eq!(calls, [true, true, false, false]);
        assert!(changes.call_for_build(&files(&[("log", 99)])), "an edit between builds counts");
    }
}
