//! Whatever a relay says to two nodes, neither panics, reads anything but what the other sent, or
//! is told that a message was delivered which was not.

#![no_main]

mod device;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use reprise_node::hop::{Hop, NotHeld};
use reprise_seal::{Envelope, Identity};

use device::Device;

#[derive(Debug, Arbitrary)]
enum Step<'a> {
    Raw(&'a [u8]),
    Challenge,
    Stock {
        one_time: u32,
        last_resort: Option<Bytes<'a>>,
    },
    Claimed(Option<Bytes<'a>>),
    /// As if from the other node.
    Mail(Bytes<'a>),
    /// A relay can have an identity of its own, and so make an envelope that opens.
    OwnMail(&'a [u8]),
    /// To one of the node's deposits, counted from the last.
    Answer {
        deposit: u8,
        took: bool,
    },
    Send,
    Wait {
        seconds: u32,
    },
    Reconnect,
    Restart,
}

#[derive(Debug, Arbitrary)]
enum Bytes<'a> {
    Any(&'a [u8]),
    /// A packet or a key package that either node gave it, counted from the last.
    Given {
        which: u8,
        flips: Vec<(u16, u8)>,
    },
}

fuzz_target!(|steps: Vec<(bool, Step<'_>)>| {
    let [alice, bob, relay] = [1, 2, 3].map(|n| Identity::from_secret([n; 32]));
    let mut devices = [Device::new(&alice, &bob), Device::new(&bob, &alice)];
    let mut given = Vec::new();
    for (at_bob, step) in steps {
        devices.iter_mut().for_each(|device| given.append(&mut device.given));
        let device = &mut devices[usize::from(at_bob)];
        match step {
            Step::Raw(packet) => device.receive(packet),
            Step::Challenge => device.hear(Hop::Challenge([0; 32])),
            Step::Stock { one_time, last_resort } => {
                let package = last_resort.map(|bytes| bytes.among(&given));
                device.hear(Hop::Stock { one_time, last_resort: package.as_deref() });
            }
            Step::Claimed(package) => {
                let package = package.map(|bytes| bytes.among(&given));
                device.hear(Hop::Claimed { of: device.peer, package: package.as_deref() });
            }
            Step::Mail(bytes) => {
                device.hear(Hop::Mail { tag: 0, from: device.peer, packet: &bytes.among(&given) });
            }
            Step::OwnMail(letter) => {
                let packet = &Envelope::between(&relay, device.node.address()).wrap(letter);
                device.hear(Hop::Mail { tag: 0, from: relay.address(), packet });
            }
            Step::Answer { deposit, took } => {
                let tag = device.last_tag.wrapping_sub(deposit.into());
                let refusal = Hop::Refused { tag, why: NotHeld::MailboxFull };
                device.hear(if took { Hop::Took { tag } } else { refusal });
            }
            Step::Send => device.send(),
            Step::Wait { seconds } => devices.iter_mut().for_each(|device| device.wait(seconds)),
            Step::Reconnect => device.connect(),
            Step::Restart => device.restart(),
        }
        let [alice, bob] = &devices;
        alice.check_against(bob);
        bob.check_against(alice);
    }
});

impl Bytes<'_> {
    fn among(self, given: &[Vec<u8>]) -> Vec<u8> {
        match self {
            Self::Any(bytes) => bytes.into(),
            Self::Given { which, flips } => {
                let mut bytes = given.iter().rev().nth(which.into()).cloned().unwrap_or_default();
                for (at, bits) in flips {
                    bytes.get_mut(usize::from(at)).into_iter().for_each(|byte| *byte ^= bits);
                }
                bytes
            }
        }
    }
}
