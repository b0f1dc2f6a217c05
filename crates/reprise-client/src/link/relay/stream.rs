//! A connection, with TLS or without, that one thread reads while another writes.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::TcpStream,
    sync::Arc,
};

use parking_lot::Mutex;
use rustls::{
    ClientConfig, ClientConnection, RootCertStore,
    pki_types::{CertificateDer, ServerName, pem::PemObject},
};

#[derive(Debug)]
pub(super) struct Stream<'a> {
    socket: &'a TcpStream,
    /// Never held while waiting for the socket.
    tls: Option<Mutex<ClientConnection>>,
}

/// The reading thread's side. Once muted it discards what it writes, which is the WebSocket's own
/// pongs: waiting to write would stop it reading, and the relay may be waiting for just that.
#[derive(Debug)]
pub(super) struct Reading<'a> {
    pub stream: &'a Stream<'a>,
    pub muted: bool,
}

/// Trusts the public web's authorities, and the certificates in `extra_roots`, which are PEM.
pub(super) fn tls_config(extra_roots: Option<&str>) -> io::Result<Arc<ClientConfig>> {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    if let Some(pem) = extra_roots {
        let certificates: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
        let (added, unusable) = roots.add_parsable_certificates(certificates.unwrap_or_default());
        if added == 0 || unusable > 0 {
            let why = "the roots to trust must be certificates in PEM";
            return Err(io::Error::new(ErrorKind::InvalidInput, why));
        }
    }
    let provider = reprise_http::ciphers();
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = builder.map_err(io::Error::other)?.with_root_certificates(roots);
    Ok(Arc::new(config.with_no_client_auth()))
}

impl<'a> Stream<'a> {
    pub fn plain(socket: &'a TcpStream) -> Self {
        Self { socket, tls: None }
    }

    pub fn secure(
        mut socket: &'a TcpStream,
        config: Arc<ClientConfig>,
        server: ServerName<'static>,
    ) -> io::Result<Self> {
        let mut tls = ClientConnection::new(config, server).map_err(io::Error::other)?;
        tls.set_buffer_limit(None);
        while tls.is_handshaking() {
            tls.complete_io(&mut socket)?;
        }
        Ok(Self { socket, tls: Some(Mutex::new(tls)) })
    }
}

impl Read for &Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut socket = self.socket;
        let Some(tls) = &self.tls else { return socket.read(buffer) };
        loop {
            match tls.lock().reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                read => return read,
            }
            socket.peek(&mut [0])?;
            let mut tls = tls.lock();
            tls.read_tls(&mut socket)?;
            tls.process_new_packets().map_err(io::Error::other)?;
        }
    }
}

impl Write for &Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut socket = self.socket;
        match &self.tls {
            Some(tls) => {
                let records = encrypt(&mut tls.lock(), bytes)?;
                socket.write_all(&records)?;
            }
            None => socket.write_all(bytes)?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Reading<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer)
    }
}

impl Write for Reading<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.muted { Ok(bytes.len()) } else { self.stream.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn encrypt(tls: &mut ClientConnection, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut records = Vec::new();
    tls.writer().write_all(bytes)?;
    while tls.wants_write() {
        tls.write_tls(&mut records)?;
    }
    Ok(records)
}
