//! Machines that are network namespaces, in a user namespace of the test's own. Nothing in them can
//! reach the real network, and it takes no privilege to make them.

use std::{
    io::Read,
    process::{Child, Command, Stdio},
};

/// A namespace lasts as long as a process in it. This one ends with the test, however that ends.
pub struct Machine(Child);

/// A network of two machines, which begins unplugged.
pub struct Cable<'a> {
    name: String,
    ends: [&'a Machine; 2],
}

pub fn machines<const N: usize>() -> [Machine; N] {
    let owner = Machine::start(Command::new("unshare").args(["--map-root-user", "--net"]));
    [(); N].map(|()| {
        let machine = Machine::start(owner.command("unshare").arg("--net"));
        machine.ip("link set lo up");
        machine
    })
}

impl Machine {
    fn start(unshare: &mut Command) -> Self {
        let holder = unshare.args(["sh", "-c", "echo && exec cat"]);
        let holder = holder.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut holder = holder.expect("this test needs unshare and nsenter, from util-linux");
        let inside = holder.stdout.as_mut().unwrap().read_exact(&mut [0]);
        inside.expect("this test needs the right to make user namespaces");
        Self(holder)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
        command.args(["--user", "--net", "--preserve-credentials", "--target"]);
        command.arg(self.0.id().to_string()).arg(program);
        command
    }

    /// `subnet` must differ from that of any other cable.
    pub fn cable_to<'a>(&'a self, other: &'a Self, subnet: u8) -> Cable<'a> {
        let (name, ends) = (format!("cable{subnet}"), [self, other]);
        self.ip(&format!("link add {name} type veth peer name {name} netns {}", other.0.id()));
        for (end, host) in ends.into_iter().zip(1..) {
            end.ip(&format!("address add 10.0.{subnet}.{host}/24 dev {name}"));
        }
        Cable { name, ends }
    }

    fn ip(&self, arguments: &str) {
        let status = self.command("ip").args(arguments.split(' ')).status().unwrap();
        assert!(status.success(), "ip {arguments}: {status}; is iproute2 installed?");
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}

impl Cable<'_> {
    pub fn plug_in(&self) {
        self.ends.iter().for_each(|end| end.ip(&format!("link set {} up", self.name)));
    }

    pub fn unplug(&self) {
        self.ends.iter().for_each(|end| end.ip(&format!("link set {} down", self.name)));
    }
}
