//! Engines flush denormals to zero, and `-ffast-math` does so for a whole process. A module runs
//! on its caller's thread, where it would then compute something other than on the server.

/// IEEE 754's defaults on this thread, until it is dropped.
pub struct StandardFloats {
    callers: mode::Word,
}

impl StandardFloats {
    pub fn enter() -> Self {
        Self { callers: mode::replace(mode::STANDARD) }
    }
}

impl Drop for StandardFloats {
    fn drop(&mut self) {
        mode::replace(self.callers);
    }
}

#[cfg(target_arch = "x86_64")]
mod mode {
    pub type Word = u32;
    /// In MXCSR: every exception masked, rounding to nearest, and denormals kept.
    pub const STANDARD: Word = 0x1f80;

    pub fn replace(new: Word) -> Word {
        let mut old: Word = 0;
        // SAFETY: both are locals, and `new` is the mode that Rust assumes or the one that C had.
        unsafe {
            std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new);
        }
        old
    }
}

#[cfg(target_arch = "aarch64")]
mod mode {
    pub type Word = u64;
    /// In FPCR: no exception trapped, rounding to nearest, and denormals kept.
    pub const STANDARD: Word = 0;

    pub fn replace(new: Word) -> Word {
        let old;
        // SAFETY: `new` is the mode that Rust assumes or the one that C had.
        unsafe { std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new) };
        old
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("the C API can set the floating-point mode only on x86-64 and AArch64");
