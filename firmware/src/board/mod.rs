//! Arm's MPS2 board with a Cortex-M4 (AN386), as QEMU emulates it: all that a port must replace.
//!
//! The board has no flash that can be written and no source of randomness, so both are files of the
//! host's, by semihosting.

#![no_std]

mod clock;
mod flash;
mod memory;
mod random;
mod uart;

use core::time::Duration;

use cortex_m_rt::{ExceptionFrame, exception};
use reprise_leaf::{
    Config, Error, Secrets, SerialLink,
    flash::{FlashError, FlashStore},
};
use semihosting::{fs::File, io::Read, process};

pub use clock::uptime;
pub use memory::{peak_heap_bytes, peak_stack_bytes};
pub use uart::Console;

/// A leaf on this board.
pub type Leaf = reprise_leaf::Leaf<FlashStore<flash::HostFlash>, SerialLink<uart::Port>>;

/// Prints a line on the console.
#[macro_export]
macro_rules! say {
    ($($line:tt)*) => {{
        use core::fmt::Write;
        writeln!($crate::Console, $($line)*).ok();
    }};
}

/// Brings the board up, and carries on with what its flash holds. It is called once.
// What it needs of the stack is then given back.
#[inline(never)]
pub fn boot(config: &Config) -> Leaf {
    let Some(core) = cortex_m::Peripherals::take() else { fail("it was booted twice") };
    memory::make_heap();
    clock::start(core.SYST);
    let link = SerialLink::new(uart::start());
    let secrets = read_secrets().unwrap_or_else(|| fail("secrets.bin is missing or damaged"));
    let random = random::HostRandom::open().unwrap_or_else(|| fail("the host has no randomness"));
    let flash = flash::HostFlash::open().unwrap_or_else(|| fail("flash.bin cannot be used"));
    let store = FlashStore::open(flash).map_err(Error::Store);
    match store.and_then(|store| Leaf::start(config, secrets, random, store, link)) {
        Ok(leaf) => leaf,
        Err(Error::Store(FlashError::Format(_) | FlashError::Load(_))) => {
            fail("flash.bin is from a newer release")
        }
        Err(_) => fail("flash.bin cannot be used"),
    }
}

/// Sleeps until a byte has come from the phone, for `longest` at most.
pub fn sleep(longest: Duration) {
    let until = uptime().saturating_add(longest);
    while !uart::has_bytes() && uptime() < until {
        cortex_m::asm::wfi();
    }
}

/// Ends the emulation.
pub fn switch_off() -> ! {
    process::exit(0)
}

/// Says why it cannot go on, and ends the emulation. A real board would reset.
pub fn fail(why: &str) -> ! {
    say!("failed: {why}");
    process::exit(1)
}

/// A factory would put them in a page of flash that cannot be read from outside.
fn read_secrets() -> Option<Secrets> {
    let mut bytes = [0; Secrets::BYTES];
    File::open(c"secrets.bin").ok()?.read_exact(&mut bytes).ok()?;
    Secrets::from_bytes(&bytes).ok()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::asm::udf()
}

// SAFETY: it never returns, so it cannot break into a critical section that then goes on.
#[allow(unsafe_code)]
#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    say!("fault at {}", frame.pc() as usize);
    fail("a panic, or the heap is full")
}
