//! Mosquitto at QoS 2. Its persistence, as it comes, saves a snapshot every half hour and at exit;
//! nothing is synced for a message, and its clients keep theirs in memory.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use rumqttc::{Client, Connection, Event, MqttOptions, Packet, QoS};

use super::{BATCH, PAYLOAD};
use crate::process::{self, Running};

const TOPIC: &str = "bench";

/// From the first publish until the subscriber has every message and the publisher every PUBCOMP.
pub fn messages_per_second(messages: usize) -> Result<f64> {
    let folder = process::folder_on_disk()?;
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let config = folder.path().join("mosquitto.conf");
    fs::write(
        &config,
        format!(
            "listener {port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n\
             persistence true\npersistence_location {}/\n\
             max_inflight_messages {BATCH}\nmax_queued_messages {messages}\n",
            folder.path().display()
        ),
    )?;
    let mosquitto = std::env::var_os("MOSQUITTO").context("run `cargo xtask bench courier`")?;
    let _broker =
        Running::start(Command::new(mosquitto).arg("-c").arg(config).stderr(Stdio::null()))?;
    let is_up = |_| {
        thread::sleep(Duration::from_millis(20));
        TcpStream::connect(("127.0.0.1", port)).ok()
    };
    (0..500).find_map(is_up).context("Mosquitto did not start")?;

    let (subscriber, mut inbound) = connect("subscriber", port);
    subscriber.subscribe(TOPIC, QoS::ExactlyOnce)?;
    await_packets(&mut inbound, 1, |packet| matches!(packet, Packet::SubAck(_)))?;
    let (publisher, mut outbound) = connect("publisher", port);

    let start = Instant::now();
    thread::scope(|scope| {
        let publish = || {
            (0..messages)
                .try_for_each(|_| publisher.publish(TOPIC, QoS::ExactlyOnce, false, PAYLOAD))
        };
        scope.spawn(move || publish().is_ok());
        let received = scope.spawn(|| {
            await_packets(&mut inbound, messages, |packet| matches!(packet, Packet::Publish(_)))
        });
        await_packets(&mut outbound, messages, |packet| matches!(packet, Packet::PubComp(_)))?;
        received.join().map_err(|_| anyhow!("the subscriber panicked"))?
    })?;
    Ok(messages as f64 / start.elapsed().as_secs_f64())
}

fn connect(name: &str, port: u16) -> (Client, Connection) {
    let mut options = MqttOptions::new(name, "127.0.0.1", port);
    options.set_clean_session(false).set_inflight(BATCH as u16);
    let (client, mut connection) = Client::new(options, 10 * BATCH);
    connection.eventloop.network_options.set_tcp_nodelay(true);
    (client, connection)
}

fn await_packets(
    connection: &mut Connection,
    count: usize,
    wanted: fn(&Packet) -> bool,
) -> Result<()> {
    let mut seen = 0;
    while seen < count {
        let event = connection.recv().map_err(|_| anyhow!("the client is gone"))??;
        seen += usize::from(matches!(event, Event::Incoming(packet) if wanted(&packet)));
    }
    Ok(())
}
