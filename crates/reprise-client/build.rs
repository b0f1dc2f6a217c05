//! The macro that embeds this folder does not tell cargo to watch it.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
}
