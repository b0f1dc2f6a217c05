//! The benchmarks behind `cargo xtask bench NAME`, which builds what they need.

mod replay;
mod report;

fn main() -> anyhow::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("replay") => replay::run(),
        _ => anyhow::bail!("name a benchmark: replay"),
    }
}
