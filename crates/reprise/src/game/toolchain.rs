//! What to install, when a build fails for want of a tool.

use std::{path::Path, process::Command};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const RUST: &str =
    "install Rust from https://rustup.rs, then run `rustup target add wasm32-unknown-unknown`";
const LLVM: &str = "install clang and lld: `apt install clang lld`, `dnf install clang lld`, or \
                    `brew install llvm lld` with its bin folder first on the PATH";
const NODE: &str = "install Node.js with npm from https://nodejs.org";
const ASSEMBLYSCRIPT: &str = "run `npm install` in the game's folder to get AssemblyScript; npm \
                              comes with Node.js, from https://nodejs.org";

/// Where a program that was not found comes from.
pub fn source(program: &str) -> &'static str {
    match family(program) {
        "cargo" | "rustc" => RUST,
        "clang" | "clang++" | "wasm-ld" => LLVM,
        "node" | "npm" | "npx" => NODE,
        "asc" => ASSEMBLYSCRIPT,
        _ => "install it, and put it on the PATH",
    }
}

/// Asks a compiler that has failed whether it lacks a part. `command` is a program as the build
/// would start it.
pub fn missing_part(
    program: &str,
    arguments: &[String],
    command: impl Fn(&str) -> Command,
) -> Option<String> {
    let ask = |program: &str, question: &[&str]| {
        let output = command(program).args(question).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let lacks = |program: &str| ask(program, &["--version"]).is_none();
    match family(program) {
        name @ ("cargo" | "rustc") => {
            let mut words = arguments.iter().flat_map(|it| it.split('='));
            let target = words.find(|it| it.starts_with("wasm32-")).unwrap_or(WASM_TARGET);
            let rustc = if name == "rustc" { program } else { "rustc" };
            let library = ask(rustc, &["--print", "target-libdir", "--target", target])?;
            (!Path::new(&library).is_dir()).then(|| {
                format!("Rust lacks the {target} target; run `rustup target add {target}`")
            })
        }
        "clang" | "clang++" => {
            if !ask(program, &["--print-targets"])?.contains("wasm32") {
                return Some(format!("this {program} cannot make WebAssembly; {LLVM}"));
            }
            let linker = ask(program, &["--target=wasm32", "-print-prog-name=wasm-ld"])?;
            lacks(&linker).then(|| format!("the linker wasm-ld was not found; {LLVM}"))
        }
        "asc" | "npm" | "npx" if lacks("node") => Some(format!("node was not found; {NODE}")),
        _ => None,
    }
}

/// `/usr/bin/clang-19` is `clang`.
fn family(program: &str) -> &str {
    let name = Path::new(program).file_stem().and_then(|it| it.to_str()).unwrap_or(program);
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-')
}
