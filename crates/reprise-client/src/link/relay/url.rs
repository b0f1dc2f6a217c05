//! Where a server's WebSocket is, from the URL that the app gave.

use std::io;

use rustls::pki_types::ServerName;
use tungstenite::http::Uri;

#[derive(Debug, Clone)]
pub(crate) struct Location {
    /// `host:port`: what is dialled, and what a login is signed for.
    pub name: String,
    /// Whom the certificate must be for, if there is to be one.
    pub(super) tls: Option<ServerName<'static>>,
    pub(super) url: String,
}

impl Location {
    /// `endpoint` is added to the path, unless it is there.
    pub fn parse(url: &str, endpoint: &str) -> io::Result<Self> {
        let invalid = |why| io::Error::new(io::ErrorKind::InvalidInput, why);
        let uri: Uri = url.parse().map_err(|_| invalid("it is not a URL"))?;
        let (scheme, default_port) = match uri.scheme_str().map(str::to_lowercase).as_deref() {
            Some("ws" | "http") => ("ws", 80),
            Some("wss" | "https") => ("wss", 443),
            _ => return Err(invalid("it must begin with https://, wss://, http:// or ws://")),
        };
        let authority = uri.authority().map_or("", |authority| authority.as_str()).to_lowercase();
        if authority.contains('@') || uri.query().is_some() {
            return Err(invalid("it must have no user name and no query"));
        }
        let host = uri.host().unwrap_or_default().to_lowercase();
        let bare_host = host.trim_matches(['[', ']']).to_owned();
        let server =
            ServerName::try_from(bare_host).map_err(|_| invalid("its host is not valid"))?;
        let port = if authority == host { Some(default_port) } else { uri.port_u16() };
        let name = format!("{host}:{}", port.ok_or_else(|| invalid("its port is not valid"))?);

        let path = uri.path().trim_end_matches('/');
        let base = path.strip_suffix(endpoint).unwrap_or(path);
        let url = format!("{scheme}://{name}{base}{endpoint}");
        Ok(Self { name, tls: (scheme == "wss").then_some(server), url })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_address_and_its_relays_are_the_same_place() {
        for (given, url) in [
            ("https://Example.org", "wss://example.org:443/v1/relay"),
            ("wss://example.org/games/", "wss://example.org:443/games/v1/relay"),
            ("http://127.0.0.1:8080/", "ws://127.0.0.1:8080/v1/relay"),
            ("ws://[::1]/v1/relay", "ws://[::1]:80/v1/relay"),
        ] {
            let location = Location::parse(given, "/v1/relay").unwrap();
            assert_eq!(location.url, url);
            assert_eq!(Some(&*location.name), url.split('/').nth(2));
            assert_eq!(location.tls.is_some(), url.starts_with("wss"));
        }
    }

    #[test]
    fn a_url_that_is_taken_names_the_same_place_when_it_is_read_again() {
        for given in mutants::of_text("https://Example.org:8080/games/v1/relay", 2_000) {
            let Ok(location) = Location::parse(&given, "/v1/relay") else { continue };
            let again = Location::parse(&location.url, "/v1/relay").map(|again| again.name);
            assert_eq!(again.ok(), Some(location.name), "{given}");
        }
    }

    #[test]
    fn what_could_never_work_is_refused_with_its_cause() {
        for (given, cause) in [
            ("", "not a URL"),
            ("example.org:443", "must begin with"),
            ("ftp://example.org", "must begin with"),
            ("https://alice:secret@example.org", "no user name"),
            ("https://example.org:99999", "port"),
            ("https://:443", "host"),
        ] {
            let error = Location::parse(given, "/v1/relay").unwrap_err().to_string();
            assert!(error.contains(cause), "{given}: {error}");
        }
    }
}
