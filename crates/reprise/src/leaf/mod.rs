mod phone;

use std::{
    fs::File,
    io::{Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, anyhow};
use chacha20::ChaCha20Rng;
use qrcode::{
    QrCode,
    render::{svg, unicode::Dense1x2},
};
use reprise_leaf::{Secrets, rand_core::SeedableRng};

use crate::chat::private_file;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a new device's identity and pairing secret, as a file for its firmware
    Secrets {
        /// Where to write them; it must not exist
        file: PathBuf,
    },
    /// Print a device's label, as a QR code and as text; whoever has it can pair
    Label {
        /// The device's secrets
        file: PathBuf,
        /// Also write the QR code here, for printing; it must not exist
        #[arg(long, value_name = "FILE")]
        svg: Option<PathBuf>,
    },
    /// Be a device's phone: pair with it, print its messages, and take its runs to a server
    Phone(Box<phone::Args>),
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Secrets { file } => make_secrets(&file)?,
        Command::Label { file, svg } => print_label(&file, svg.as_deref())?,
        Command::Phone(args) => phone::run(*args)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn make_secrets(file: &Path) -> Result<()> {
    let mut seed = [0; _];
    getrandom::fill(&mut seed).map_err(|error| anyhow!("cannot draw a random number: {error}"))?;
    let secrets = Secrets::generate(&mut ChaCha20Rng::from_seed(seed));
    write_new(file, &secrets.to_bytes())?;
    println!("{}", secrets.label().address());
    Ok(())
}

fn print_label(file: &Path, svg: Option<&Path>) -> Result<()> {
    let label = read_secrets(file).with_context(|| format!("cannot read {}", file.display()))?;
    let label = label.label().to_string();
    // Capitals take a QR code's denser alphabet.
    let code = QrCode::new(label.to_ascii_uppercase()).map_err(anyhow::Error::msg)?;
    if let Some(svg) = svg {
        write_new(svg, code.render::<svg::Color>().build().as_bytes())?;
    }
    // Most terminals write light on dark.
    let mut blocks = code.render();
    println!("{}", blocks.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build());
    println!("{label}");
    Ok(())
}

fn read_secrets(file: &Path) -> Result<Secrets> {
    let mut bytes = Vec::new();
    File::open(file)?.take(Secrets::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Secrets::from_bytes(&bytes)?)
}

fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = private_file().create_new(true).open(path);
    let written = file.and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
