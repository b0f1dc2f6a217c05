//! The macros that embed these folders do not tell cargo to watch them.

fn main() {
    println!("cargo::rerun-if-changed=generated");
    println!("cargo::rerun-if-changed=migrations");
}
