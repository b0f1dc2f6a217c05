//! Who may reach the server, and as whom: `--trusted-proxy`, and the file's `[[studios]]`.

use std::{
    fs,
    net::IpAddr,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result};
use ipnet::IpNet;
use reprise_server::Studio;
use serde::Deserialize;

/// One address, or a network of them.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Proxy(pub IpNet);

impl FromStr for Proxy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let single = text.trim().parse::<IpAddr>().map(|address| address.to_canonical().into());
        let network = single.or_else(|_| text.trim().parse());
        network.map(Self).map_err(|_| format!("{text:?} is not an IP address or a CIDR network"))
    }
}

impl TryFrom<String> for Proxy {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StudioSettings {
    issuer: String,
    audiences: Vec<String>,
    algorithm: String,
    key_file: PathBuf,
}

impl StudioSettings {
    pub fn resolve_in(&mut self, folder: &Path) {
        self.key_file = folder.join(&self.key_file);
    }

    pub fn load(&self) -> Result<Studio> {
        let Self { issuer, audiences, algorithm, key_file } = self;
        let load = || -> Result<Studio> {
            Ok(Studio::new(issuer, audiences, algorithm, &fs::read_to_string(key_file)?)?)
        };
        load().with_context(|| format!("the studio {issuer:?}, with {}", key_file.display()))
    }
}
