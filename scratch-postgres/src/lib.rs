//! A throwaway PostgreSQL server on loopback, for tests and benchmarks.

use std::{
    env,
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    net::{Ipv4Addr, TcpListener},
    ops::Range,
    os::unix::{self, fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;
const POLL: Duration = Duration::from_millis(20);
const START_TIMEOUT: Duration = Duration::from_secs(300);
/// Below those that the system hands out, one of which could be taken while the server is stopped.
const PORTS: Range<u16> = 15_000..32_000;

/// It is stopped and deleted when dropped.
pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    /// Whom to run as, if not ourselves.
    user: Option<u32>,
    port: u16,
    process: Option<Child>,
}

impl Postgres {
    /// Starts one with the programs in `$POSTGRES_BIN`. `settings` are lines of `postgresql.conf`.
    pub fn start(settings: &str) -> Result<Self> {
        let programs =
            env::var_os("POSTGRES_BIN").context("set POSTGRES_BIN to initdb's folder")?;
        let mut postgres = Self::create(programs.as_ref(), &env::temp_dir(), settings)?;
        postgres.resume()?;
        Ok(postgres)
    }

    /// Makes one in a new folder inside `parent`, and leaves it stopped.
    pub fn create(programs: &Path, parent: &Path, settings: &str) -> Result<Self> {
        let folder = TempDir::new_in(parent)?;
        let user = (fs::metadata(&folder)?.uid() == 0).then_some(NOBODY);
        unix::fs::chown(&folder, user, user)?;
        let port = free_port()?;
        let postgres = Self { programs: programs.into(), folder, user, port, process: None };
        let options = "--username=reprise --auth=trust --encoding=UTF8 --locale=C --no-sync";
        run(postgres.command("initdb").args(options.split(' ')))?;
        let place = "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''";
        postgres.write("postgresql.auto.conf", format!("{place}\nport = {port}\n{settings}\n"))?;
        Ok(postgres)
    }

    /// Puts a file that only the server can read in its data folder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.data().join(name);
        fs::write(&path, contents)?;
        fs::set_permissions(&path, unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(unix::fs::chown(path, self.user, self.user)?)
    }

    /// Starts it, and waits until it has recovered and answers.
    pub fn resume(&mut self) -> Result<()> {
        let log = self.folder.path().join("log");
        let output = File::options().create(true).append(true).open(&log)?;
        let server = self.command("postgres").stdout(Stdio::null()).stderr(output).spawn()?;
        let mut probe = self.command("pg_isready");
        let server = self.process.insert(server);
        let deadline = Instant::now() + START_TIMEOUT;
        while run(&mut probe).is_err() {
            ensure!(Instant::now() < deadline, "PostgreSQL is still not ready");
            if server.try_wait()?.is_some() {
                self.process = None;
                bail!("PostgreSQL did not start:\n{}", fs::read_to_string(log)?);
            }
            thread::sleep(POLL);
        }
        Ok(())
    }

    /// Stops it with no checkpoint, so that the next start recovers from the log.
    pub fn crash(&mut self) -> Result<()> {
        self.stop_as("immediate")
    }

    /// Stops it as an operator does.
    pub fn stop(&mut self) -> Result<()> {
        self.stop_as("fast")
    }

    /// Makes an empty database, and returns its URL.
    pub fn create_database(&self, name: &str) -> Result<String> {
        run(self.command("createdb").arg(name))?;
        Ok(self.url(name))
    }

    /// The URL of a database. `postgres` is there from the start.
    pub fn url(&self, database: &str) -> String {
        format!("postgres://reprise@127.0.0.1:{}/{database}", self.port)
    }

    /// The id of the process that all its others descend from, while it runs.
    pub fn id(&self) -> Option<u32> {
        self.process.as_ref().map(Child::id)
    }

    fn stop_as(&mut self, mode: &str) -> Result<()> {
        if let Some(mut server) = self.process.take()
            && server.try_wait()?.is_none()
        {
            run(self.command("pg_ctl").args(["stop", "--no-wait", "--mode", mode]))?;
            server.wait()?;
        }
        Ok(())
    }

    fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.current_dir(&self.folder).env_clear().env("PGDATA", self.data());
        command.env("PGHOST", "127.0.0.1").env("PGPORT", self.port.to_string());
        command.env("PGUSER", "reprise").env("PGDATABASE", "postgres");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.crash();
    }
}

fn free_port() -> Result<u16> {
    let first = RandomState::new().hash_one(()) as usize % PORTS.len();
    let mut ports = PORTS.cycle().skip(first).take(PORTS.len());
    ports
        .find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
        .context("no port is free")
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
