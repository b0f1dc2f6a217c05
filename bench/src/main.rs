//! The benchmarks behind `cargo xtask bench NAME` and `cargo xtask chaos`, which build what they
//! need.

mod boards;
mod chaos;
mod cluster;
mod courier;
mod database;
mod http;
mod limits;
mod node;
mod offline;
mod process;
mod relay;
mod replay;
mod report;
mod seal;
mod signals;
mod submit;
mod telemetry;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("boards") => boards::run(),
        Some("chaos") => chaos::run(&arguments[1..]),
        Some("cluster") => cluster::run(),
        Some("courier") => courier::run(),
        Some("courier-role") => courier::play_role(&arguments[1..]),
        Some("limits") => limits::run(),
        Some("offline") => offline::run(),
        Some("offline-devices") => offline::host_devices(&arguments[1..].concat()),
        Some("replay") => replay::run(),
        Some("seal") => seal::run(),
        Some("signals") => signals::run(),
        Some("submit") => submit::run(),
        Some("telemetry") => telemetry::run(),
        _ => anyhow::bail!(
            "name a benchmark: boards, cluster, courier, limits, offline, replay, seal, signals, \
             submit or telemetry"
        ),
    }
}
