use std::process::ExitCode;

use anyhow::Result;

use crate::settings::Database;

#[tokio::main(flavor = "current_thread")]
pub async fn run(database: Database) -> Result<ExitCode> {
    println!("{}", reprise_server::replace_operator_token(&database.config()?).await?);
    Ok(ExitCode::SUCCESS)
}
