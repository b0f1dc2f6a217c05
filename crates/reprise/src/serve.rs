use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use reprise_replay::Package;
use reprise_server::{RelayConfig, Server};
use tracing_subscriber::EnvFilter;

use crate::settings::{LogFormat, Settings};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,

    /// A TOML file with any of these settings; flags and variables win over it
    #[arg(long, env = "REPRISE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<ExitCode> {
    let settings = args.settings.over(args.config.as_deref())?;
    start_logging(settings.log_format.unwrap_or(LogFormat::Text));
    let packages = load_games(&settings.games)?;

    let mut config = settings.config()?;
    for game in config.origins.keys() {
        if packages.iter().all(|package| package.manifest.name != *game) {
            tracing::warn!(game, "[origins] names a game that is not published at this start");
        }
    }
    fit_to_open_files(&mut config.relay);
    let server = Server::bind(config).await?;
    for package in packages {
        let game = package.manifest.name.clone();
        let published = if settings.games.is_empty() {
            server.publish_bundled(package).await
        } else {
            server.publish(package).await
        };
        published.with_context(|| format!("cannot publish {game}"))?;
    }

    server.check_webhooks().await?;

    let stop = stop_signal()?;
    let token = server.first_operator_token().await?;
    println!("Reprise is ready at http://{}", server.address());
    if let Some(address) = server.metrics_address() {
        println!("Metrics are at http://{address}/metrics");
    }
    if let Some(token) = token {
        println!("The token for /console.html, shown this once, is {token}");
    }
    server
        .run(async {
            stop.await;
            tracing::info!("stopping, once the requests under way are answered");
        })
        .await;
    Ok(ExitCode::SUCCESS)
}

fn load_games(manifests: &[PathBuf]) -> Result<Vec<Package>> {
    if manifests.is_empty() {
        return Ok(reprise_server::bundled_games()?);
    }
    Ok(manifests.iter().map(Package::load).collect::<Result<_, _>>()?)
}

/// Takes all the open files that the system allows, and keeps a quarter of them from the relay,
/// whose connections last and would otherwise leave none for the API.
fn fit_to_open_files(relay: &mut RelayConfig) {
    let Ok(open_files) = rlimit::increase_nofile_limit(u64::MAX) else { return };
    let connections = u32::try_from(open_files / 4 * 3).unwrap_or(u32::MAX);
    if relay.enabled && connections < relay.connections {
        tracing::info!(open_files, connections, "the limit on open files bounds the relay");
        relay.connections = connections;
    }
}

fn start_logging(format: LogFormat) {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "warn,reprise=info".into());
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false);
    match format {
        LogFormat::Text => logs.init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
}

/// Listens from the moment that it is called, so that no signal after "ready" is missed.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
