//! One new device on a cable, and the programs around it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, TempDir, cmd};

use super::{
    cable::Cable,
    process::{Log, Process},
};
use crate::tools;

const FLASH_BYTES: usize = 64 << 10;

pub struct Rig<'a> {
    pub cable: Cable,
    sh: &'a Shell,
    qemu: PathBuf,
    reprise: &'a Path,
    folder: TempDir,
}

impl<'a> Rig<'a> {
    pub fn new(sh: &'a Shell, reprise: &'a Path) -> Result<Self> {
        let (cable, qemu, folder) = (Cable::new()?, tools::qemu(sh)?, sh.create_temp_dir()?);
        let rig = Self { cable, sh, qemu, reprise, folder };
        sh.write_file(rig.path("flash.bin"), vec![0xff; FLASH_BYTES])?;
        rig.reprise().args(["leaf", "secrets"]).arg(rig.path("secrets.bin")).read()?;
        Ok(rig)
    }

    /// Also returns its URL.
    pub fn start_server(&self) -> Result<(Process, String)> {
        let serve = self.reprise().args(["serve", "--listen", "127.0.0.1:0", "--database"]);
        let (serve, log) = (serve.arg(self.path("reprise.db")), Log::default());
        let server = Process::start(serve.env("RUST_LOG", "warn"), &log)?;
        server.wait_until("the server to start", || log.has(""))?;
        let url = log.after("")[0].rsplit(' ').next().map(String::from);
        Ok((server, url.context("the server gave no URL")?))
    }

    pub fn start_phone(&self, options: &[&str], log: &Log) -> Result<Process> {
        let printed =
            self.reprise().args(["leaf", "label"]).arg(self.path("secrets.bin")).read()?;
        let label = printed.lines().last().context("no label was printed")?;
        let port = self.cable.phone_end.to_string();
        let phone = self.reprise().args(["leaf", "phone", label, "--port", &port]).args(options);
        Process::start(phone.arg("--home").arg(self.path("phone")), log)
    }

    /// Dropping what it returns is a power cut.
    pub fn power_on(&self, image: &Path, console: &Log) -> Result<Process> {
        let mut qemu = Command::new(&self.qemu);
        qemu.current_dir(self.folder.path())
            .args(["-machine", "mps2-an386", "-display", "none", "-monitor", "none"])
            .args(["-semihosting-config", "enable=on,target=native"])
            .args(["-serial", &format!("tcp:{},nodelay=on", self.cable.device_end)])
            .args(["-serial", "stdio", "-kernel"])
            .arg(image);
        Process::start(qemu, console)
    }

    pub fn flash(&self) -> Vec<u8> {
        fs::read(self.path("flash.bin")).unwrap_or_default()
    }

    fn reprise(&self) -> Cmd<'a> {
        let &Self { sh, reprise, .. } = self;
        cmd!(sh, "{reprise}").env_clear().quiet()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}
