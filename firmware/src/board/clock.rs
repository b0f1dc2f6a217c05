//! The time since the boot, counted by SysTick. A busy emulator drops ticks, and never adds any.

use core::{cell::Cell, time::Duration};

use cortex_m::{
    interrupt::{self, Mutex},
    peripheral::{SYST, syst::SystClkSource},
};
use cortex_m_rt::exception;

const CORE_HZ: u32 = 25_000_000;
/// Three to a frame of the game.
const TICKS_PER_SECOND: u32 = 200;
const TICK_MILLIS: u64 = 1_000 / TICKS_PER_SECOND as u64;

static MILLIS: Mutex<Cell<u64>> = Mutex::new(Cell::new(0));

pub fn start(mut timer: SYST) {
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(CORE_HZ / TICKS_PER_SECOND - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
}

/// The time since the boot.
pub fn uptime() -> Duration {
    Duration::from_millis(interrupt::free(|section| MILLIS.borrow(section).get()))
}

#[exception]
fn SysTick() {
    interrupt::free(|section| MILLIS.borrow(section).update(|millis| millis + TICK_MILLIS));
}
