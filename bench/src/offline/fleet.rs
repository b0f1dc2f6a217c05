//! The processes that hold the devices.

use std::{
    io::{BufRead, BufReader, PipeWriter, Write},
    net::SocketAddr,
    path::Path,
    process::Command,
    sync::mpsc,
    thread,
};

use anyhow::Result;

use super::{
    DEVICES,
    device::{Order, Plan},
};
use crate::process::Running;

pub const PROCESSES: usize = 8;

/// Some devices in one process. Dropping it is a SIGKILL.
pub struct Crew {
    orders: PipeWriter,
    /// A line for each order that every device has carried out.
    pub done: mpsc::Receiver<()>,
    _process: Running,
}

impl Crew {
    pub fn start(folder: &Path, network: SocketAddr, index: usize) -> Result<Self> {
        let devices = index * DEVICES / PROCESSES..(index + 1) * DEVICES / PROCESSES;
        let plan = Plan { folder: folder.into(), url: format!("http://{network}"), devices };
        let ((input, orders), (report, done)) = (std::io::pipe()?, mpsc::channel());
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["offline-devices", &serde_json::to_string(&plan)?]).stdin(input);
        let mut process = Running::start(&mut command)?;
        let lines = BufReader::new(process.take_output()?).lines();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|_| report.send(())));
        Ok(Self { orders, done, _process: process })
    }

    pub fn start_all(folder: &Path, network: SocketAddr) -> Result<Vec<Self>> {
        (0..PROCESSES).map(|index| Self::start(folder, network, index)).collect()
    }

    pub fn order(&mut self, order: Order) -> Result<()> {
        Ok(writeln!(self.orders, "{}", serde_json::to_string(&order)?)?)
    }
}

/// Returns once every device has carried it out.
pub fn order_all(fleet: &mut [Crew], order: Order) -> Result<()> {
    fleet.iter_mut().try_for_each(|crew| crew.order(order))?;
    Ok(fleet.iter().try_for_each(|crew| crew.done.recv())?)
}
