//! The handheld's story: it pairs, gets tickets, plays, sends its run and prints its rank.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
    mem,
    net::TcpStream,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use xshell::Shell;

use super::{build_image, process::Log, reprise, rig::Rig};
use {Fault::*, Moment::*};

#[derive(Debug, Clone, Copy)]
enum Moment {
    /// The line goes dead after this many more bytes.
    AfterBytes(usize),
    /// The flash has been seen to change this often, so a batch is most likely half written.
    AfterWrites(usize),
    /// The device has printed this many lines that start so.
    Printed(usize, &'static str),
}

#[derive(Debug, Clone, Copy)]
enum Fault {
    PowerCut,
    /// The line is dead until the next power cut.
    LinkCut,
    /// The phone's port closes, and opens again.
    Unplugged,
    PhoneRestart,
}

/// While it formats, pairs, asks, plays, sends, and waits for its verdict.
const FAULTS: &[(Moment, Fault)] = &[
    (AfterWrites(1), PowerCut),
    (AfterBytes(150), PowerCut),
    (AfterBytes(500), Unplugged),
    (AfterBytes(900), PowerCut),
    (AfterWrites(2), PowerCut),
    (Printed(1, "asking"), PowerCut),
    (AfterWrites(2), PowerCut),
    (Printed(1, "playing"), PowerCut),
    (Printed(1, "playing"), PhoneRestart),
    (Printed(2, "playing"), LinkCut),
    (Printed(1, "finished"), PowerCut),
    (AfterBytes(700), PowerCut),
    (AfterBytes(900), Unplugged),
    (AfterWrites(2), PowerCut),
    (AfterWrites(3), PowerCut),
];

pub fn show(sh: &Shell) -> Result<()> {
    let reprise = reprise(sh)?;
    tell(sh, &reprise, &build_image(sh, &reprise, "handheld")?, &[])
}

pub fn test(sh: &Shell) -> Result<()> {
    let reprise = reprise(sh)?;
    let image = build_image(sh, &reprise, "handheld")?;
    tell(sh, &reprise, &image, &[])?;
    tell(sh, &reprise, &image, FAULTS)
}

fn tell(sh: &Shell, reprise: &Path, image: &Path, faults: &[(Moment, Fault)]) -> Result<()> {
    let rig = Rig::new(sh, reprise)?;
    let (console, phones) = (Log::shown_as("handheld"), Log::shown_as("phone"));
    let (_server, url) = rig.start_server()?;
    let start_phone = || rig.start_phone(&["--server", &url], &phones);
    let mut phone = start_phone()?;
    phone.wait_until("the phone's player", || phones.has("playing as"))?;
    let mut device = rig.power_on(image, &console)?;

    for &(moment, fault) in faults {
        let mut has_come = watch_for(moment, &rig, &console);
        device.wait_until(&format!("{moment:?}"), || has_come() || console.has("ranked"))?;
        if console.has("ranked") {
            break;
        }
        println!("fault: {fault:?} at {moment:?}");
        match fault {
            PowerCut => {
                drop(device);
                rig.cable.mend();
                device = rig.power_on(image, &console)?;
            }
            LinkCut => rig.cable.cut_after(0),
            Unplugged => {
                rig.cable.unplug_phone();
                rig.cable.mend();
            }
            PhoneRestart => {
                drop(phone);
                phone = start_phone()?;
            }
        }
    }
    rig.cable.mend();
    device.wait_until("a rank", || console.has("ranked"))?;
    check(&console, &get(&url, "/v1/games/asteroids/boards/main")?)
}

fn watch_for(moment: Moment, rig: &Rig, console: &Log) -> impl FnMut() -> bool {
    let (mut flash, mut writes) = (rig.flash(), 0);
    if let AfterBytes(bytes) = moment {
        rig.cable.cut_after(bytes);
    }
    move || match moment {
        AfterBytes(_) => rig.cable.is_cut(),
        Printed(count, start) => console.after(start).len() >= count,
        AfterWrites(count) => {
            writes += usize::from(mem::replace(&mut flash, rig.flash()) != flash);
            writes >= count
        }
    }
}

fn check(console: &Log, board: &str) -> Result<()> {
    let played = console.after("playing ");
    ensure!(BTreeSet::from_iter(&played).len() == played.len(), "a ticket was played twice");
    let finished = console.after("finished ");
    let [finished] = &finished[..] else { bail!("a finished run was lost: {finished:?}") };
    let (ticket, score) = finished.split_once(" with ").context("the run has no score")?;
    ensure!(console.has(&format!("ranked {ticket} at 1")), "the run is not the first");

    let fields = [format!(r#""value":{score},"#), format!(r#""run":"{ticket}""#)];
    let is_alone = board.matches(r#""rank":"#).count() == 1;
    ensure!(is_alone && fields.iter().all(|it| board.contains(it)), "the board is {board}");
    println!("server: {board}");
    Ok(())
}

fn get(url: &str, path: &str) -> Result<String> {
    let host = url.trim_start_matches("http://").trim_end_matches('/');
    let (mut socket, mut response) = (TcpStream::connect(host)?, String::new());
    socket.write_all(format!("GET {path} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes())?;
    socket.read_to_string(&mut response)?;
    Ok(response.split_once("\r\n\r\n").context("the server's answer has no body")?.1.into())
}
