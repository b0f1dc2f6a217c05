//! The real binary, and its operator's commands.

use std::{
    ffi::OsString,
    process::Command,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::process::{self, Running};

pub struct Server {
    pub address: String,
    binary: OsString,
    _process: Running,
    folder: TempDir,
}

impl Server {
    pub fn start() -> Result<Self> {
        let binary =
            std::env::var_os("REPRISE_BIN").context("run `cargo xtask bench telemetry`")?;
        let (folder, mut serve) = (process::folder_on_disk()?, Command::new(&binary));
        serve.args(["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"]).current_dir(&folder);
        let mut process = Running::start(&mut serve)?;
        let ready = process.first_line()?;
        let (_, address) = ready.split_once("http://").context("the server did not start")?;
        Ok(Self { address: address.into(), binary, _process: process, folder })
    }

    /// Returns its key.
    pub fn add_app(&self, name: &str) -> Result<String> {
        self.command(&["telemetry", "add", name, "--daily-rows", "1000000000"])
    }

    /// The events that an app is known to have had, and the rows on its meter.
    pub fn events_and_rows(&self, app: &str) -> Result<(f64, f64)> {
        let url = format!("http://{}/v1/telemetry/apps/{app}?hours=720", self.address);
        let bearer = format!("Bearer {}", self.command(&["token"])?);
        let request = ureq::get(url).header("authorization", bearer).config().proxy(None).build();
        let report: Value = serde_json::from_reader(request.call()?.body_mut().as_reader())?;
        let sum = |list: &str, field: &str| {
            report[list].as_array().into_iter().flatten().filter_map(|it| it[field].as_f64()).sum()
        };
        Ok((sum("series", "events"), sum("meter", "rows")))
    }

    fn command(&self, args: &[&str]) -> Result<String> {
        let output = Command::new(&self.binary).args(args).current_dir(&self.folder).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(str::from_utf8(&output.stdout)?.trim().into())
    }
}

/// The Unix time in seconds, a day ago.
pub fn yesterday() -> Result<u64> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() - 86_400)
}
