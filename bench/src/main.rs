//! The benchmarks behind `cargo xtask bench NAME`, which builds what they need.

mod limits;
mod process;
mod replay;
mod report;
mod submit;

fn main() -> anyhow::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("limits") => limits::run(),
        Some("replay") => replay::run(),
        Some("submit") => submit::run(),
        _ => anyhow::bail!("name a benchmark: limits, replay or submit"),
    }
}
