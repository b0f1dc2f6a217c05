use std::process::ExitCode;

use anyhow::Result;
use reprise_server::{Reason, ReceiptKey, ReceiptKeys};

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
    /// List the keys that have signed receipts, newest first
    List,
    /// Sign receipts with a new key, and delete the old one's secret; old receipts stay valid
    Rotate {
        /// Why, for the operator's log
        #[arg(long)]
        reason: Option<Reason>,
    },
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<ExitCode> {
    let keys = ReceiptKeys::open(&args.database.config()?)?;
    match args.command {
        Command::List => {
            for ReceiptKey { id, created_at, signs } in keys.list().await? {
                let role = if signs { "signs" } else { "checks old receipts" };
                println!("{id}  {created_at:.0}  {role}");
            }
        }
        Command::Rotate { reason } => {
            let id = keys.rotate(reason.unwrap_or_default()).await?;
            println!("Within a second, every server signs receipts with the key {id}");
        }
    }
    Ok(ExitCode::SUCCESS)
}
