//! The server behind nginx, each with its file from `deploy`.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_client::{Client, Config, Notice, link::Relay};
use reprise_replay::Package;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::util::{Serving, reprise, vector};

const SITE: &str = include_str!("../../../../deploy/nginx.conf");
const SETTINGS: &str = include_str!("../../../../deploy/reprise.toml");
/// What Debian's own file would set, but within the test's folder.
const AROUND: &str = "daemon off; master_process off; pid nginx.pid; events {}
    http {
        client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
        uwsgi_temp_path .; scgi_temp_path .;
        include site.conf;
    }";
const DIGEST_OF_NOTHING: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
/// Far longer than anything here takes; it turns a hang into a failure.
const BOUND: Duration = Duration::from_mins(10);

struct Deployment {
    nginx: Child,
    _server: Serving,
    port: u16,
    certificate: String,
    folder: TempDir,
}

impl Deployment {
    /// Another test may take the port that was found free, and then it starts again.
    fn new() -> Self {
        (0..5).find_map(|_| Self::try_start()).expect("nginx does not start")
    }

    fn try_start() -> Option<Self> {
        let folder = TempDir::new().unwrap();
        let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let settings = SETTINGS
            .replace("/var/lib/reprise/", "")
            .replace(":8080", ":0")
            .replace(":9464", ":0")
            .replace("scores.example:443", &format!("127.0.0.1:{port}"));
        write("reprise.toml", &(settings + "[rates]\nnew_players = { burst = 1, per_minute = 1 }"));
        let serve = ["serve", "--config", "reprise.toml", "--game", &vector("walker.toml")];
        let server = Serving::start(&mut reprise(folder.path(), &serve));

        let own = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        write("fullchain.pem", &own.cert.pem());
        write("privkey.pem", &own.signing_key.serialize_pem());
        let site = SITE
            .replace("127.0.0.1:8080", server.url.trim_start_matches("http://"))
            .replace("listen 443", &format!("listen 127.0.0.1:{port}"))
            // A loaded machine may take longer over the largest game, in a debug build.
            .replace("proxy_read_timeout 120s", "proxy_read_timeout 10m")
            .replace("/etc/ssl/reprise/", "");
        write("site.conf", &site);
        write("nginx.conf", AROUND);
        let nginx = start_nginx(folder.path())?;
        Some(Self { nginx, _server: server, port, certificate: own.cert.pem(), folder })
    }

    fn curl(&self, path: &str) -> Command {
        let mut curl = Command::new("curl");
        curl.current_dir(self.folder.path())
            .args(["--disable", "--silent", "--show-error", "--noproxy", "*"])
            .args(["--cacert", "fullchain.pem", "--max-time", &BOUND.as_secs().to_string()])
            .arg(format!("https://127.0.0.1:{}{path}", self.port));
        curl
    }

    fn call(&self, method_and_path: &str, flags: &[&str], body: Value) -> Value {
        let (method, path) = method_and_path.split_once(' ').unwrap();
        fs::write(self.folder.path().join("body"), body.to_string()).unwrap();
        let mut curl = self.curl(path);
        curl.args(["--request", method, "--header", "content-type: application/json"]);
        let output = curl.args(["--data-binary", "@body"]).args(flags).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        serde_json::from_str(&printed).expect(&printed)
    }
}

/// It writes its id once it listens.
fn start_nginx(folder: &Path) -> Option<Child> {
    let mut nginx = Command::new(env::var_os("NGINX_BIN").unwrap_or("nginx".into()))
        .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
        .arg(folder)
        .spawn()
        .expect("put nginx on the PATH or in NGINX_BIN, or run `cargo xtask test`");
    while nginx.try_wait().unwrap().is_none() {
        if folder.join("nginx.pid").exists() {
            return Some(nginx);
        }
        thread::sleep(Duration::from_millis(5));
    }
    None
}

impl Drop for Deployment {
    fn drop(&mut self) {
        let _ = self.nginx.kill().and_then(|()| self.nginx.wait());
    }
}

#[test]
fn each_client_is_limited_by_its_own_address_whatever_it_says() {
    let site = Deployment::new();
    let sign_up = |from, claimed| {
        let header = format!("x-forwarded-for: {claimed}");
        site.call("POST /v1/players", &["--interface", from, "--header", &header], json!({}))
    };
    assert!(sign_up("127.0.0.2", "192.0.2.1")["token"].is_string());
    assert!(sign_up("127.0.0.3", "192.0.2.1")["token"].is_string());
    // Several, since a slow machine may see the allowance come back once.
    let others = ["192.0.2.2", "192.0.2.3", "192.0.2.4"];
    assert!(others.iter().any(|it| sign_up("127.0.0.2", it)["code"] == "rate_limited"));
}

#[test]
fn a_live_board_tells_of_a_run() {
    let site = Deployment::new();
    let mut watch = site.curl("/v1/games/walker/boards/main/live");
    let mut watch = watch.arg("--no-buffer").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut changes = lines.filter(|line| line.contains("changed"));
    assert!(changes.next().is_some());

    let player = site.call("POST /v1/players", &[], json!({}));
    let token = ["--oauth2-bearer", player["token"].as_str().unwrap()];
    let ticket = site.call("POST /v1/games/walker/tickets", &token, json!({}));
    let path = format!("PUT /v1/tickets/{}/run", ticket["id"].as_str().unwrap());
    let run = json!({ "frames": 0, "tape": "", "sha256": DIGEST_OF_NOTHING });
    assert_eq!(site.call(&path, &token, run)["frames"], 0);
    assert!(changes.next().is_some());
    watch.kill().and_then(|()| watch.wait()).unwrap();
}

#[test]
fn a_device_reaches_the_relay_and_the_server_over_websockets() {
    let site = Deployment::new();
    let url = format!("https://127.0.0.1:{}", site.port);
    let mut trusting = Relay::default();
    trusting.extra_roots = Some(site.certificate.clone());
    let device = Client::in_memory(Config::default()).unwrap();
    let sees = |is_it: fn(&Notice) -> bool| {
        assert!(std::iter::from_fn(|| device.notice(BOUND).unwrap()).take(50).any(|it| is_it(&it)));
    };
    let _relay = device.use_relay_with(&url, trusting.clone()).unwrap();
    sees(|notice| matches!(notice, Notice::RelayReady { .. }));
    let _server = device.use_server_with(&url, trusting).unwrap();
    sees(|notice| matches!(notice, Notice::ServerReady { .. }));
}

#[test]
fn the_largest_game_is_published() {
    let site = Deployment::new();
    let token = reprise(site.folder.path(), &["token"]).output().unwrap().stdout;
    let Package { mut manifest, mut module, .. } = Package::load(vector("walker.toml")).unwrap();
    manifest.name = "large".into();
    // A custom section with no name, 4 KiB short of 16 MiB.
    module.extend([0, 0x80, 0xe0, 0xff, 0x07]);
    module.resize(module.len() + (16 << 20) - 4_096, 0);
    let (module, view) = (BASE64_STANDARD.encode(module), "ICAg".repeat((16 << 20) / 3));
    let upload = json!({ "manifest": manifest, "module": module, "view": view });
    let token = ["--oauth2-bearer", str::from_utf8(&token).unwrap().trim()];
    let release = site.call("POST /v1/admin/games", &token, upload);
    assert_eq!(release["game"], "large", "{release}");
}
