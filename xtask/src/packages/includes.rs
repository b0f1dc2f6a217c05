//! Finds the files that a source embeds, by reading it as text.

use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

const FROM_FILE: [&str; 4] = ["include!(", "include_bytes!(", "include_str!(", "#[path"];
const FROM_CRATE: [&str; 2] = ["include_dir!(", "embed_migrations!("];
const CRATE_FOLDER: &str = "CARGO_MANIFEST_DIR";
/// Such an item runs the manual's examples, and no build of a package has it.
const ONLY_IN_DOCTESTS: &str = "#[cfg(doctest)]";

/// What `file` includes that is not `packaged`. Of a path that is put together, it judges the start.
pub fn outside<'a>(file: &Path, source: &'a str, packaged: &BTreeSet<&Path>) -> Vec<&'a str> {
    let (folder, root) = (file.parent().unwrap_or(file), Path::new(""));
    let ways = FROM_FILE.map(|it| (it, folder)).into_iter().chain(FROM_CRATE.map(|it| (it, root)));
    let mut strays = Vec::new();
    for (way, base) in ways {
        for (at, _) in source.match_indices(way).filter(|&(at, _)| is_built(&source[..at])) {
            let call = source[at..].split(';').next().unwrap_or_default();
            let mut literals = call.split('"').skip(1).step_by(2);
            let (base, path) = match literals.next() {
                None | Some("OUT_DIR") => continue,
                Some(CRATE_FOLDER) => (root, literals.next().unwrap_or_default()),
                Some(path) => (base, path.strip_prefix("$CARGO_MANIFEST_DIR").unwrap_or(path)),
            };
            let start = if base == root { path.trim_start_matches('/') } else { path };
            let is_packaged = |it: PathBuf| packaged.iter().any(|file| file.starts_with(&it));
            if !within_crate(&base.join(start)).is_some_and(is_packaged) {
                strays.push(path);
            }
        }
    }
    strays
}

/// Whether what follows `before` is neither in a comment nor in an item for doctests.
fn is_built(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let item = before.rsplit([';', '}']).next().unwrap_or_default();
    !line.starts_with("//") && !item.contains(ONLY_IN_DOCTESTS)
}

fn within_crate(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strays(source: &str) -> Vec<&str> {
        let packaged = ["src/game/new.rs", "templates/c/game.c"].map(Path::new).into();
        outside(Path::new("src/game/new.rs"), source, &packaged)
    }

    #[test]
    fn what_the_archive_has_is_let_through() {
        let source = r#"
            include_str!("../../templates/c/game.c");
            include_bytes!(concat!("../../templates/", $file));
            include_dir!("$CARGO_MANIFEST_DIR/templates");
            include!(concat!(env!("OUT_DIR"), "/items.rs"));
            // include_str!("../../../gone");
            #[cfg(doctest)]
            #[doc = include_str!("../../../../docs/games.md")]
            struct Manual;"#;
        assert_eq!(strays(source), [""; 0]);
    }

    #[test]
    fn what_leaves_the_crate_or_its_archive_is_named() {
        for (source, stray) in [
            (r#"include_str!("../../../../docs/games.md")"#, "../../../../docs/games.md"),
            ("include_bytes!(\n    \"../../tests/a.bin\"\n)", "../../tests/a.bin"),
            (r#"include_str!("/templates/c/game.c")"#, "/templates/c/game.c"),
            (r#"include_dir!("$CARGO_MANIFEST_DIR/../templates")"#, "/../templates"),
            (r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../x"))"#, "/../x"),
            (r#"#[cfg(doctest)] struct A; #[path = "../../../b.rs"] mod b;"#, "../../../b.rs"),
        ] {
            assert_eq!(strays(source), [stray]);
        }
    }
}
