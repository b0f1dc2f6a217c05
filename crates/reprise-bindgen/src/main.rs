//! UniFFI's generator, at the version that `reprise-ffi` is built with. `cargo xtask bindings`
//! runs it.

use anyhow::{Result, bail};
use uniffi_bindgen::bindings::{GenerateOptions, TargetLanguage, generate};

/// From the checkout's root, where xtask runs. One target folder may serve several checkouts.
const CONFIG: &str = "crates/reprise-bindgen/uniffi.toml";

fn main() -> Result<()> {
    let [library, folder] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        bail!("usage: reprise-bindgen LIBRARY FOLDER");
    };
    for (language, name) in [
        (TargetLanguage::Python, "python"),
        (TargetLanguage::Kotlin, "kotlin"),
        (TargetLanguage::Swift, "swift"),
    ] {
        generate(GenerateOptions {
            languages: vec![language],
            source: library.into(),
            out_dir: format!("{folder}/{name}").into(),
            config_override: Some(CONFIG.into()),
            ..GenerateOptions::default()
        })?;
    }
    Ok(())
}
