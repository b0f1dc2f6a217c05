use std::process::ExitCode;

use anyhow::{Context, Result};
use reprise_server::{AppQuota, TelemetryApp, TelemetryApps};

use crate::settings::Database;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    database: Database,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add an app, and print the key that it uploads with
    Add {
        app: String,
        #[command(flatten)]
        quota: QuotaFlags,
    },
    /// List the apps and their quotas
    List,
    /// Change an app's quota
    Quota {
        app: String,
        #[command(flatten)]
        quota: QuotaFlags,
    },
    /// Print a new key for an app; the old one stops working
    Rekey { app: String },
    /// Delete an app, and all that it uploaded
    Remove { app: String },
}

#[derive(clap::Args)]
struct QuotaFlags {
    /// Rows kept in a day; past it only counts are kept [a new app's default: 1000000]
    #[arg(long, value_name = "N")]
    daily_rows: Option<u32>,

    /// Batches taken in a day; past it devices wait [a new app's default: 100000]
    #[arg(long, value_name = "N")]
    daily_batches: Option<u32>,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<ExitCode> {
    let apps = TelemetryApps::open(&args.database.config()?)?;
    match args.command {
        Command::Add { app, quota } => {
            let default = AppQuota::default();
            let quota = AppQuota {
                daily_rows: quota.daily_rows.unwrap_or(default.daily_rows),
                daily_batches: quota.daily_batches.unwrap_or(default.daily_batches),
            };
            println!("{}", apps.add(&app, quota).await.context(format!("cannot add {app:?}"))?);
        }
        Command::List => {
            for TelemetryApp { name, quota, .. } in apps.list().await? {
                let AppQuota { daily_rows, daily_batches } = quota;
                println!("{name}: {daily_rows} rows and {daily_batches} batches a day");
            }
        }
        Command::Quota { app, quota } => {
            apps.set_quota(app, quota.daily_rows, quota.daily_batches).await?;
        }
        Command::Rekey { app } => println!("{}", apps.replace_key(app).await?),
        Command::Remove { app } => apps.remove(app).await?,
    }
    Ok(ExitCode::SUCCESS)
}
