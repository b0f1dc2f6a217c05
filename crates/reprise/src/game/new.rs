//! Starts a game from one of the templates.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use reprise_replay::manifest::MAX_NAME_CHARS;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::write_new_files;

#[derive(clap::Args)]
pub struct Args {
    /// Where to put it; the folder's name becomes the game's
    folder: PathBuf,
    /// The language of its simulation
    #[arg(long, value_enum, default_value_t = Language::Rust)]
    lang: Language,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    Rust,
    C,
    Assemblyscript,
}

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../../templates/", $path))
    };
}

impl Language {
    /// Some are stored under other names, since Cargo and Git would obey them.
    fn files(self) -> Vec<(&'static str, &'static str)> {
        let mut files = match self {
            Self::Rust => vec![
                ("game.toml", template!("rust/game.toml")),
                (".gitignore", template!("rust/gitignore")),
                ("Cargo.toml", template!("rust/Cargo.toml.in")),
                ("src/lib.rs", template!("rust/src/lib.rs")),
                ("src/game.rs", template!("rust/src/game.rs")),
            ],
            Self::C => vec![
                ("game.toml", template!("c/game.toml")),
                (".gitignore", template!("c/gitignore")),
                ("game.c", template!("c/game.c")),
            ],
            Self::Assemblyscript => vec![
                ("game.toml", template!("assemblyscript/game.toml")),
                (".gitignore", template!("assemblyscript/gitignore")),
                ("package.json", template!("assemblyscript/package.json")),
                ("tsconfig.json", template!("assemblyscript/tsconfig.json")),
                ("game.ts", template!("assemblyscript/game.ts")),
            ],
        };
        files.push(("view.js", template!("view.js")));
        files
    }

    fn simulation(self) -> &'static str {
        match self {
            Self::Rust => "src/game.rs",
            Self::C => "game.c",
            Self::Assemblyscript => "game.ts",
        }
    }
}

pub fn run(Args { folder, lang }: &Args) -> Result<()> {
    let shown = folder.display().to_string();
    let resolved = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let resolved = resolved.with_context(|| format!("cannot make the folder {shown}"))?;
    let title = title(&resolved.file_name().unwrap_or_default().to_string_lossy());
    ensure!(!title.is_empty(), "{shown} has no name to give the game; choose another folder");
    let name = name(&title);

    // A string in JSON is one in TOML too.
    let quoted_title = serde_json::to_string(&title)?;
    let fill = |text: &str| text.replace("{name}", &name).replace("\"{title}\"", &quoted_title);
    let files = lang.files().into_iter().filter_map(|(path, text)| match path {
        // A repository that was made first keeps its own.
        ".gitignore" if folder.join(path).exists() => None,
        "game.toml" => Some((path, fill(text))),
        _ => Some((path, text.to_owned())),
    });
    write_new_files(folder, &files.collect::<Vec<_>>())?;

    println!(
        "Made the game {name}. Its simulation is {}, and its picture view.js.",
        lang.simulation()
    );
    println!("To play it, run this in {shown}:\n");
    if *lang == Language::Assemblyscript {
        println!("  npm install");
    }
    println!("  reprise game dev");
    Ok(())
}

fn title(folder_name: &str) -> String {
    folder_name.trim().chars().filter(|it| !it.is_control()).take(MAX_NAME_CHARS).collect()
}

/// What is left of a title in the letters that a game's name may have.
fn name(title: &str) -> String {
    let plain: String = title.nfd().filter(|it| !is_combining_mark(*it)).collect();
    let words = plain.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    if name.is_empty() { "game".into() } else { name }
}
