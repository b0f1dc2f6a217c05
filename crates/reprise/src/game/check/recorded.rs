//! Tapes from replay files, and to them.

use std::{
    fs::{self, File},
    io, mem,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_game::tape::Tape;
use reprise_replay::{Checkpoint, Manifest, ReplayFile, Seed, Submission};
use serde_json::json;

use super::{finding::Finding, take::Take};
use crate::harmless;

/// Marks a file that a check saved. Its stats are those of a fault, which may since be mended.
const FINDING_LABEL: &str = "finding";

pub fn files(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in named {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let list = || fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect();
        let listed: io::Result<Vec<_>> = list();
        let mut listed = listed.with_context(|| path.display().to_string())?;
        listed.retain(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")));
        ensure!(!listed.is_empty(), "{} has no .json files to replay", path.display());
        listed.sort();
        files.extend(listed);
    }
    Ok(files)
}

/// Of another version's run, only the inputs are of use.
pub fn read(path: &Path, manifest: &Manifest, version: &str) -> Result<Take> {
    let mut file = ReplayFile::read(File::open(path)?)?;
    let is_comparable = file.version.as_ref().is_none_or(|played| played == version)
        && !file.labels.contains_key(FINDING_LABEL);
    let names_its_version = file.version.is_some();
    let (seed, mut claims) = (file.seed.0, mem::take(&mut file.checkpoints));
    let mut run = file.into_submission();
    if !is_comparable {
        (run.claimed, claims) = (None, Vec::new());
    } else if names_its_version {
        // With no stats, it still claims that the game lasted as long as its tape.
        run.claimed.get_or_insert_default();
    }
    let frames = run.clone().check(manifest)?.frames();
    Checkpoint::validate(&claims, manifest, frames)?;

    let Submission { tape, claimed, .. } = run;
    claims.extend(claimed.map(|stats| Checkpoint { frames, stats }));
    let bytes = BASE64_STANDARD.decode(tape).context("the tape is not canonical base64")?;
    let inputs = Tape::new(manifest.input_bits, frames, &bytes)?.inputs();
    let mut take = Take::new(path.display().to_string(), seed, manifest.input_bits, inputs);
    take.claims = claims;
    Ok(take)
}

/// The files that findings of one kind may go in, in order. They pass over any that is the user's.
pub fn places(folder: &Path, code: &str) -> impl Iterator<Item = PathBuf> {
    let paths = (1u32..).map(move |nth| match nth {
        1 => folder.join(format!("{code}.json")),
        _ => folder.join(format!("{code}-{nth}.json")),
    });
    paths.filter(|path| {
        let read = || File::open(path).and_then(ReplayFile::read);
        !path.exists() || read().is_ok_and(|file| file.labels.contains_key(FINDING_LABEL))
    })
}

/// Writes the file that an honest player who met the fault would have sent.
pub fn save(finding: &Finding, game: &str, version: &str, path: &Path) -> io::Result<()> {
    let Finding { take, claimed, .. } = finding;
    let mut file = json!({
        "format": ReplayFile::FORMAT,
        "game": game,
        "version": version,
        FINDING_LABEL: finding.kind.code(),
        "seed": Seed(take.seed),
        "frames": take.frames(),
        "tape": BASE64_STANDARD.encode(take.bytes()),
    });
    if let Some(stats) = claimed {
        file["stats"] = json!(stats);
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, harmless::json(&file) + "\n")
}
