//! A `postgres://` URL: where the database is, and how the way to it is secured.

use std::{fmt, net::IpAddr, sync::Arc, time::Duration};

use percent_encoding::percent_decode_str;
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tokio::time::timeout;
use tokio_postgres::{
    Client, Config, Socket,
    config::{Host, SslMode, TargetSessionAttrs},
    tls::MakeTlsConnect,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::store::{StoreError, StoreResult};

/// For each host, unless the URL has `connect_timeout`.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_PORT: u16 = 5432;

pub(super) type Stream = <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream;

pub(in crate::store) struct Address {
    /// One for each host, in the order of trying.
    configs: Vec<Config>,
    tls: MakeRustlsConnect,
}

impl Address {
    /// Takes what follows the scheme.
    pub fn parse(url: &str) -> StoreResult<Self> {
        // The driver knows neither `sslrootcert` nor the modes that verify.
        let (place, query) = url.split_once('?').unwrap_or((url, ""));
        if place.matches('@').count() > 1 || query.contains('@') {
            // The driver would take part of a password for the host, which messages show.
            return Err(StoreError::new("in a name or a password, write @ as %40 and ? as %3F"));
        }
        let (mut mode, mut root_file, mut others) = (None, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => root_file = Some(percent_decode_str(value)),
                _ => others.push(pair),
            }
        }
        let mut configs = one_for_each_host(place, &others.join("&"))?;
        let is_secured = match mode {
            None => root_file.is_some() || !configs.iter().all(is_local),
            Some("disable") => false,
            Some("require" | "verify-ca" | "verify-full") => true,
            Some(_) => return Err(StoreError::new("sslmode must be verify-full or disable")),
        };
        let roots = match root_file.map(|file| file.decode_utf8_lossy()).as_deref() {
            _ if !is_secured => RootCertStore::empty(),
            None | Some("system") => trusting(rustls_native_certs::load_native_certs().certs),
            Some(file) => trusting(certificates_in(file)?),
        };
        for config in &mut configs {
            config.ssl_mode(if is_secured { SslMode::Require } else { SslMode::Disable });
            // A standby would give old ranks, and deny tickets that it has yet to hear of.
            config.target_session_attrs(TargetSessionAttrs::ReadWrite);
            config.application_name("reprise");
        }
        Ok(Self { configs, tls: connector(roots)? })
    }

    pub(super) async fn connect(
        &self,
    ) -> StoreResult<(Client, tokio_postgres::Connection<Socket, Stream>)> {
        let mut failure = StoreError::new("it does not answer");
        for config in &self.configs {
            // The driver's own limit ends once TCP has connected.
            let patience = *config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
            match timeout(patience, config.connect(self.tls.clone())).await {
                Ok(Ok(connected)) => return Ok(connected),
                Ok(Err(refused)) => failure = refused.into(),
                Err(_silent) => {}
            }
        }
        Err(failure)
    }
}

/// Given several hosts, the driver would wait for ever on one that is frozen.
fn one_for_each_host(place: &str, query: &str) -> StoreResult<Vec<Config>> {
    let (user, rest) = place.split_at(place.find('@').map_or(0, |at| at + 1));
    let (hosts, name) = rest.split_once('/').unwrap_or((rest, ""));
    let parse = |host| Ok(format!("postgres://{user}{host}/{name}?{query}").parse()?);
    hosts.split(',').map(parse).collect()
}

fn is_local(config: &Config) -> bool {
    let is_loopback = |name: &str| name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let is_here = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || is_loopback(name),
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_here) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn certificates_in(file: &str) -> StoreResult<Vec<CertificateDer<'static>>> {
    let failed = |cause: &dyn fmt::Display| StoreError::new(format!("sslrootcert {file}: {cause}"));
    let found =
        CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let found = found.map_err(|error| failed(&error))?;
    if found.is_empty() { Err(failed(&"it holds no PEM certificate")) } else { Ok(found) }
}

fn trusting(certificates: Vec<CertificateDer>) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    roots
}

fn connector(roots: RootCertStore) -> StoreResult<MakeRustlsConnect> {
    #[allow(deprecated, reason = "it lacks only a post-quantum key exchange")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ClientConfig::builder_with_provider(ring).with_safe_default_protocol_versions();
    let tls = tls.map_err(StoreError::new)?.with_root_certificates(roots).with_no_client_auth();
    Ok(MakeRustlsConnect::new(tls))
}

/// The first host and the database's name.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let config = &self.configs[0];
        let host = match config.get_hosts().first() {
            Some(Host::Tcp(name)) => name,
            _ => "",
        };
        let port = config.get_ports().first().unwrap_or(&DEFAULT_PORT);
        write!(formatter, "postgres://{host}:{port}/{}", config.get_dbname().unwrap_or(""))
    }
}
