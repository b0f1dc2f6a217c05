//! Tells an edit from what a build wrote, so that none is missed and no build calls for the next
//! for ever. It does no I/O.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use super::files::{Stamp, Stamps};

/// A file that changes during this many builds in a row is taken to be written by them.
const WRITTEN_BY_BUILDS: u32 = 3;
/// The same for one that has also changed between builds. An editor may save as one types, but a
/// build's output too may be written meanwhile, from another terminal.
const WRITTEN_THOUGH_EDITED: u32 = 30;

/// Files that were read after a build, as they were then; `None` for one that was missing.
pub type Read = BTreeMap<PathBuf, Option<Stamp>>;

#[derive(Default)]
pub struct Changes {
    /// The files as the last build had them.
    built_from: Stamps,
    /// During how many builds in a row each file has changed.
    streaks: BTreeMap<PathBuf, u32>,
    /// The files as the last build left them.
    left: Stamps,
    /// Those that have been changed, and not just made or deleted, while no build ran.
    edited: BTreeSet<PathBuf>,
}

impl Changes {
    pub fn note_build(&mut self, before: Stamps, after: &Stamps, read: Read, succeeded: bool) {
        for (path, stamp) in &before {
            if self.left.get(path).is_some_and(|left| left != stamp) {
                self.edited.insert(path.clone());
            }
        }
        self.left.clone_from(after);

        let differs = |path: &&PathBuf| before.get(*path) != after.get(*path);
        let mut streaks = BTreeMap::new();
        for path in before.keys().chain(after.keys()).filter(differs) {
            streaks
                .insert(path.clone(), self.streaks.get(path).map_or(1, |it| it.saturating_add(1)));
        }
        let written = streaks.iter().filter(|&(path, &streak)| {
            let is_edited = self.edited.contains(path);
            streak >= if is_edited { WRITTEN_THOUGH_EDITED } else { WRITTEN_BY_BUILDS }
        });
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

    /// Whether each build calls for another, if a file that was just saved changes during them all.
    fn calls_after_a_save(builds: u64) -> Vec<bool> {
        let (mut changes, first) = (Changes::default(), files(&[("game.c", 0)]));
        changes.note_build(first.clone(), &first, Read::new(), true);
        let call = |build| {
            let after = files(&[("game.c", build + 1)]);
            changes.note_build(files(&[("game.c", build)]), &after, Read::new(), true);
            changes.call_for_build(&after)
        };
        (1..=builds).map(call).collect()
    }

    #[test]
    fn an_editor_that_saves_as_one_types_is_followed_through_many_builds_but_not_for_ever() {
        assert_eq!(calls_after_a_save(10), [true; 10]);
        assert_eq!(calls_after_a_save(100).last(), Some(&false));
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
