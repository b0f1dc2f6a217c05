//! Discovery, in a network namespace that has only its loopback, so that no multicast leaves.

use std::{env, fs, io::Read, net::TcpStream, process::Command};

use mdns_sd::{ServiceDaemon, ServiceEvent};
use reprise_client::{Notice, link::Nearby};

use crate::support::*;

const INSIDE: &str = "IN_A_NAMESPACE_OF_ITS_OWN";

/// Outside, it runs the test again inside.
fn is_inside(test: &str) -> bool {
    let inside = env::var_os(INSIDE).is_some();
    if !inside {
        let output = Command::new("unshare")
            .args([
                "--map-root-user",
                "--net",
                "sh",
                "-c",
                r#"ip link set lo up && exec "$@""#,
                "-",
            ])
            .arg(env::current_exe().unwrap())
            .args(["--exact", &format!("nearby::{test}")])
            .envs([(INSIDE, "yes"), ("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")])
            .output()
            .unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
    }
    inside
}

/// Both ends of each are listed, with the state 01.
fn connections() -> usize {
    let sockets = fs::read_to_string("/proc/net/tcp").unwrap();
    sockets.lines().filter(|line| line.split_whitespace().nth(3) == Some("01")).count() / 2
}

#[test]
fn each_pair_has_one_connection_until_one_of_them_stops() {
    if !is_inside("each_pair_has_one_connection_until_one_of_them_stops") {
        return;
    }
    let clients = [alice(), bob(), carol()].map(in_memory);
    let tasks = clients.each_ref().map(|client| client.find_nearby().unwrap());
    for (from, to) in [(0, bob()), (1, carol()), (2, alice())] {
        assert_delivered(&clients[from], &send_numbers(&clients[from], to, 1));
    }
    assert_eq!(connections(), 3);

    tasks[2].stop();
    let gone = Notice::Reachable { peer: carol(), reachable: false };
    await_notice(&clients[0], |notice| (notice == gone).then_some(()));
    assert_eq!(connections(), 1);
}

#[test]
fn nothing_is_announced_until_asked_and_then_nothing_that_lasts() {
    if !is_inside("nothing_is_announced_until_asked_and_then_nothing_that_lasts") {
        return;
    }
    let client = in_memory(alice());
    assert_eq!(fs::read_to_string("/proc/net/udp").unwrap().lines().count(), 1);

    let _tasks = [(); 2].map(|()| client.find_nearby().unwrap());
    let search = ServiceDaemon::new().unwrap().browse("_reprise._tcp.local.").unwrap();
    let mut hosts = Vec::new();
    while hosts.len() < 2 {
        if let ServiceEvent::ServiceResolved(service) = search.recv_timeout(PATIENCE).unwrap() {
            let (name, _) = service.fullname.split_once('.').unwrap();
            assert!(service.host == format!("{name}.local.") && service.txt_properties.is_empty());
            assert!(!alice().peer().to_string().contains(name));
            hosts.push(service.host);
            hosts.dedup();
        }
    }
}

#[test]
fn one_ip_address_is_accepted_only_up_to_its_share() {
    if !is_inside("one_ip_address_is_accepted_only_up_to_its_share") {
        return;
    }
    let (client, mut options) = (in_memory(alice()), Nearby::default());
    (options.port, options.tcp.hello_timeout) = (7400, PATIENCE);
    client.find_nearby_with(options).unwrap();

    let streams = [(); 10].map(|()| TcpStream::connect("127.0.0.1:7400").unwrap());
    let greeted = streams.iter().flat_map(|mut stream| stream.read_exact(&mut [0]));
    assert_eq!(greeted.count(), 8);
}
