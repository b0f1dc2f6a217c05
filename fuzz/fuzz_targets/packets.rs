//! Whatever arrives on a link, a courier does not panic, stays within its caps, keeps its indexes
//! true and can read back what it stored.

#![no_main]

mod node;

use std::iter;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use reprise_courier::MessageId;

use node::{Node, Setup};

const VERSION: u8 = 1;
const FRAGMENT: u8 = 0x80 | VERSION;
const LAST_FRAGMENT: u8 = 0xc0 | VERSION;
const LEAST_FRAGMENT_BYTES: usize = 14;

#[derive(Debug, Arbitrary)]
enum Step<'a> {
    Raw(&'a [u8]),
    Whole(Body<'a>),
    /// `order` picks which fragments arrive first, any number of times. Then they all do.
    Fragmented {
        body: Body<'a>,
        extra_bytes: u8,
        order: &'a [u8],
    },
    Wait {
        millis: u32,
    },
    ConfirmAll,
    Restart,
}

/// A frame without its version and checksum.
#[derive(Debug, Arbitrary)]
enum Body<'a> {
    Any(&'a [u8]),
    /// With the number of a message that the courier has sent, which would be hard to guess.
    Numbered {
        kind: u8,
        message: u8,
        rest: &'a [u8],
    },
}

fuzz_target!(|input: (Setup, Vec<Step<'_>>)| {
    let (setup, steps) = input;
    let mut node = Node::new(setup);
    for step in steps {
        match step {
            Step::Raw(packet) => node.receive(packet),
            Step::Whole(body) => node.receive(&frame(body, &node.sent)),
            Step::Fragmented { body, extra_bytes, order } => {
                let all = fragments(&frame(body, &node.sent), extra_bytes.into());
                let early = order.iter().map(|&at| &all[usize::from(at) % all.len()]);
                early.chain(&all).for_each(|packet| node.receive(packet));
            }
            Step::Wait { millis } => node.wait(millis),
            Step::ConfirmAll => node.confirm_all(),
            Step::Restart => node.restart(),
        }
        node.check();
    }
});

fn frame(body: Body, sent: &[MessageId]) -> Vec<u8> {
    let mut frame = vec![VERSION];
    match body {
        Body::Any(bytes) => frame.extend(bytes),
        Body::Numbered { kind, message, rest } => {
            let id = sent[usize::from(message) % sent.len()].to_bytes();
            let (lane, epoch, seq) = (id[32], &id[33..37], id[44]);
            frame.extend([kind % 4, lane].iter().chain(epoch.iter().rev()));
            frame.extend(iter::once(&seq).chain(rest));
        }
    }
    frame.extend(crc32fast::hash(&frame).to_le_bytes());
    frame
}

fn fragments(frame: &[u8], extra_bytes: usize) -> Vec<Vec<u8>> {
    let pieces = frame.chunks(LEAST_FRAGMENT_BYTES + extra_bytes);
    let (count, tag) = (pieces.len(), &frame[frame.len() - 2..]);
    let fragment = |(index, piece): (usize, &[u8])| {
        let kind = if index + 1 == count { LAST_FRAGMENT } else { FRAGMENT };
        [&[kind], tag, &index.to_le_bytes()[..3], piece].concat()
    };
    pieces.enumerate().map(fragment).collect()
}
