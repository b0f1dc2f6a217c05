//! Two CMSDK UARTs: the first leads to the phone, and the second is the console.

#![allow(unsafe_code)]

use core::{cell::RefCell, convert::Infallible, fmt};

use cortex_m::{
    interrupt::{self, InterruptNumber, Mutex},
    peripheral::NVIC,
};
use cortex_m_rt::exception;
use embedded_io::{ErrorType, Read, ReadReady, Write};
use heapless::Deque;

const PHONE: Uart = Uart(0x4000_4000);
const CONSOLE: Uart = Uart(0x4000_5000);
/// 115,200 baud.
const DIVIDER: u32 = 217;
/// Two frames. When it is full the emulator holds the line, where a real one would lose bytes.
const BUFFER_BYTES: usize = 1_024;

const SENDING: u32 = 1;
const RECEIVING: u32 = 2;
const INTERRUPT_ON_RECEIVING: u32 = 8;

static RECEIVED: Mutex<RefCell<Deque<u8, BUFFER_BYTES>>> = Mutex::new(RefCell::new(Deque::new()));

#[derive(Clone, Copy)]
struct Uart(usize);

#[derive(Clone, Copy)]
enum Register {
    Data = 0x00,
    State = 0x04,
    Control = 0x08,
    Interrupts = 0x0c,
    Divider = 0x10,
}

impl Uart {
    fn get(self, register: Register) -> u32 {
        // SAFETY: both UARTs are at these addresses on this board.
        unsafe { ((self.0 + register as usize) as *const u32).read_volatile() }
    }

    fn set(self, register: Register, value: u32) {
        // SAFETY: as above, and no register of theirs can reach memory.
        unsafe { ((self.0 + register as usize) as *mut u32).write_volatile(value) }
    }

    fn send(self, bytes: &[u8]) {
        for &byte in bytes {
            while self.get(Register::State) & SENDING != 0 {}
            self.set(Register::Data, byte.into());
        }
    }
}

#[derive(Clone, Copy)]
struct PhoneReceived;

// SAFETY: it is the number of the first UART's interrupt on receiving.
unsafe impl InterruptNumber for PhoneReceived {
    fn number(self) -> u16 {
        0
    }
}

/// The stream to the phone.
#[derive(Debug)]
pub struct Port(());

/// Where the firmware prints.
#[derive(Debug)]
pub struct Console;

pub fn start() -> Port {
    for (uart, control) in [(PHONE, RECEIVING | INTERRUPT_ON_RECEIVING), (CONSOLE, 0)] {
        uart.set(Register::Divider, DIVIDER);
        uart.set(Register::Control, SENDING | control);
    }
    // The emulator offers its first byte once the data register has been read.
    PHONE.get(Register::Data);
    // SAFETY: no critical section here works by masking this interrupt alone.
    unsafe { NVIC::unmask(PhoneReceived) };
    Port(())
}

pub fn has_bytes() -> bool {
    with_received(|bytes| !bytes.is_empty())
}

/// First takes the byte that is waiting in the UART, if there is room for it.
fn with_received<T>(then: impl FnOnce(&mut Deque<u8, BUFFER_BYTES>) -> T) -> T {
    interrupt::free(|section| {
        let bytes = &mut *RECEIVED.borrow(section).borrow_mut();
        if !bytes.is_full() && PHONE.get(Register::State) & RECEIVING != 0 {
            bytes.push_back(PHONE.get(Register::Data) as u8).ok();
        }
        then(bytes)
    })
}

// SAFETY: the one interrupt that is unmasked comes here, and it can be masked.
#[exception]
unsafe fn DefaultHandler(_: i16) {
    PHONE.set(Register::Interrupts, RECEIVING);
    with_received(|_| ());
}

impl ErrorType for Port {
    type Error = Infallible;
}

impl ReadReady for Port {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(has_bytes())
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        let Some(first) = buffer.first_mut() else { return Ok(0) };
        loop {
            if let Some(byte) = with_received(Deque::pop_front) {
                *first = byte;
                return Ok(1);
            }
        }
    }
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        PHONE.send(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        CONSOLE.send(text.as_bytes());
        Ok(())
    }
}
