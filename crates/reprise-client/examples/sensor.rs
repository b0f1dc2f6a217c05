//! A thermometer and a phone, with a loopback socket for the cable between them.
//!
//! `thermometer` is all that firmware would be: it uses no more than `reprise-leaf` and the traits
//! of `embedded-io`.

use std::{
    error::Error,
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    thread,
    time::{Duration, Instant},
};

use chacha20::ChaCha20Rng;
use reprise_client::{
    Client, Label, Named,
    link::{LinkInfo, Serial},
};
use reprise_leaf::{
    Config, Leaf, Message, Secrets, SerialLink,
    flash::{FlashStore, SimulatedFlash},
    rand_core::SeedableRng,
};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const READINGS: i16 = 3;
const READ_EVERY: Duration = Duration::from_millis(100);
const WAIT: Duration = Duration::from_secs(60);

fn main() -> Result<()> {
    let secrets = Secrets::generate(&mut entropy()?);
    let label = secrets.label().to_string();
    println!("the label says {label}");

    let socket = TcpListener::bind("127.0.0.1:0")?;
    let uart = Uart(TcpStream::connect(socket.local_addr()?)?);
    thread::spawn(move || thermometer(secrets, uart).inspect_err(|error| eprintln!("{error}")));
    phone(&label.parse()?, socket.accept()?.0)
}

fn thermometer(secrets: Secrets, uart: Uart) -> Result<()> {
    let (store, link) = (FlashStore::open(SimulatedFlash::new(16))?, SerialLink::new(uart));
    let mut leaf = Leaf::start(&Config::default(), secrets, entropy()?, store, link)?;
    let (booted, mut taken, mut due) = (Instant::now(), 0, Duration::ZERO);
    loop {
        let (uptime, phone) = (booted.elapsed(), leaf.phones().next());
        if let Some(phone) = phone.filter(|_| taken < READINGS && uptime >= due) {
            let tenths_of_a_degree = 215 + taken;
            leaf.send(uptime, phone, Message::new(tenths_of_a_degree.to_be_bytes()))?;
            (taken, due) = (taken + 1, uptime + READ_EVERY);
        }
        for event in leaf.settled().collect::<Vec<_>>() {
            println!("thermometer: {:?}", event.outcome);
            leaf.confirm_settled(event.id)?;
        }
        // A chip would be woken by its UART instead.
        thread::sleep(leaf.poll(uptime)?.min(Duration::from_millis(5)));
    }
}

fn phone(label: &Label, cable: TcpStream) -> Result<()> {
    let phone = Client::in_memory(Default::default())?;
    let (peer, mtu) = (label.address().peer(), Serial::<TcpStream>::MTU);
    let link = phone.attach(LinkInfo { peer, mtu, cost: 1 })?;
    let (inward, mut reader) = (link.clone(), Serial::new(cable.try_clone()?));
    thread::spawn(move || while reader.receive().is_ok_and(|it| inward.deliver(it).is_ok()) {});
    let mut writer = Serial::new(cable);
    thread::spawn(move || while link.take(WAIT).is_ok_and(|it| writer.send(&it).is_ok()) {});

    phone.pair(label, WAIT)?;
    for _ in 0..READINGS {
        let reading = phone.receive(WAIT)?.ok_or("no reading came")?;
        let tenths = i16::from_be_bytes(reading.payload[..].try_into()?);
        println!("phone: {:.1} °C", f32::from(tenths) / 10.0);
        phone.confirm(reading.id)?;
    }
    Ok(())
}

/// A chip has a generator of its own.
fn entropy() -> Result<ChaCha20Rng> {
    let mut seed = [0; _];
    getrandom::fill(&mut seed).map_err(|error| error.to_string())?;
    Ok(ChaCha20Rng::from_seed(seed))
}

/// What a chip's HAL would give.
struct Uart(TcpStream);

type UartResult<T> = std::result::Result<T, embedded_io::ErrorKind>;

fn broken(_: io::Error) -> embedded_io::ErrorKind {
    embedded_io::ErrorKind::BrokenPipe
}

impl embedded_io::ErrorType for Uart {
    type Error = embedded_io::ErrorKind;
}

impl embedded_io::ReadReady for Uart {
    fn read_ready(&mut self) -> UartResult<bool> {
        self.0.set_nonblocking(true).map_err(broken)?;
        let is_ready = self.0.peek(&mut [0]).is_ok();
        self.0.set_nonblocking(false).map(|()| is_ready).map_err(broken)
    }
}

impl embedded_io::Read for Uart {
    fn read(&mut self, bytes: &mut [u8]) -> UartResult<usize> {
        self.0.read(bytes).map_err(broken)
    }
}

impl embedded_io::Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> UartResult<usize> {
        self.0.write(bytes).map_err(broken)
    }

    fn flush(&mut self) -> UartResult<()> {
        Ok(())
    }
}
