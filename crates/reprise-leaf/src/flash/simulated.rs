//! Flash in memory, for tests that cut its power.

use alloc::{rc::Rc, vec, vec::Vec};
use core::cell::RefCell;

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

const ERASED: u8 = 0xff;

type Result = core::result::Result<(), NorFlashErrorKind>;

/// What becomes of the write or the erase during which the power goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tear {
    /// Nothing of it happens.
    Untouched,
    /// Its first bytes are done.
    Head,
    /// Its last bytes are done.
    Tail,
    /// Bytes in its middle are done.
    Middle,
    /// Each of its bits is done or not, by chance.
    Scattered,
    /// All of it happens, and nobody is told.
    Complete,
}

impl Tear {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Untouched, Self::Head, Self::Tail, Self::Middle, Self::Scattered, Self::Complete];
}

/// A chip with pages of `PAGE` bytes and words of `WORD`. A clone is the same chip, so a test keeps
/// one while a store has another. Writing over what is not erased panics.
#[derive(Debug, Clone)]
pub struct SimulatedFlash<const PAGE: usize = 4096, const WORD: usize = 4>(Rc<RefCell<Chip>>);

#[derive(Debug, Clone)]
struct Chip {
    bytes: Vec<u8>,
    erases: Vec<u32>,
    operations: u64,
    cut: Option<(u64, Tear)>,
    is_on: bool,
}

impl SimulatedFlash {
    /// An erased chip, with pages of 4 KiB and words of 4 bytes.
    pub fn new(pages: usize) -> Self {
        Self::with_pages(pages)
    }
}

impl<const PAGE: usize, const WORD: usize> SimulatedFlash<PAGE, WORD> {
    /// An erased chip of any shape.
    pub fn with_pages(pages: usize) -> Self {
        let (bytes, erases) = (vec![ERASED; pages * PAGE], vec![0; pages]);
        Self(Rc::new(RefCell::new(Chip { bytes, erases, operations: 0, cut: None, is_on: true })))
    }

    /// Another chip in the same state.
    pub fn duplicate(&self) -> Self {
        Self(Rc::new(RefCell::clone(&self.0)))
    }

    /// Lets `operations` more writes and erases succeed, and tears the next. Every call then fails
    /// until the power is [restored](Self::restore_power).
    pub fn cut_power_after(&self, operations: u64, tear: Tear) {
        self.0.borrow_mut().cut = Some((self.operations() + operations, tear));
    }

    /// Also calls off a cut that has not come.
    pub fn restore_power(&self) {
        let chip = &mut *self.0.borrow_mut();
        (chip.cut, chip.is_on) = (None, true);
    }

    /// Whether no cut has come.
    pub fn has_power(&self) -> bool {
        self.0.borrow().is_on
    }

    /// How many writes and erases have begun.
    pub fn operations(&self) -> u64 {
        self.0.borrow().operations
    }

    /// How often each page has been erased.
    pub fn erases(&self) -> Vec<u32> {
        self.0.borrow().erases.clone()
    }

    /// What someone who took the chip would read.
    pub fn contents(&self) -> Vec<u8> {
        self.0.borrow().bytes.clone()
    }

    /// Alters the chip, as age or another program would.
    pub fn alter(&self, change: impl FnOnce(&mut [u8])) {
        change(&mut self.0.borrow_mut().bytes);
    }
}

impl Chip {
    fn check_power(&self) -> Result {
        if self.is_on { Ok(()) } else { Err(NorFlashErrorKind::Other) }
    }

    fn change(&mut self, start: usize, wanted: &[u8]) -> Result {
        let cut = self.cut.filter(|&(at, _)| at == self.operations);
        self.operations += 1;
        self.is_on = cut.is_none();
        let bytes = &mut self.bytes[start..][..wanted.len()];
        let Some((seed, tear)) = cut else {
            bytes.copy_from_slice(wanted);
            return Ok(());
        };
        let mut rng = fastrand::Rng::with_seed(seed);
        let [one, other] = [(); 2].map(|()| rng.usize(..=wanted.len()));
        for (at, (byte, wanted)) in bytes.iter_mut().zip(wanted).enumerate() {
            let all_if = |is_done| if is_done { u8::MAX } else { 0 };
            let done = match tear {
                Tear::Untouched => 0,
                Tear::Head => all_if(at < one),
                Tear::Tail => all_if(at >= one),
                Tear::Middle => all_if((one.min(other)..one.max(other)).contains(&at)),
                Tear::Scattered => rng.u8(..),
                Tear::Complete => u8::MAX,
            };
            *byte = *byte & !done | wanted & done;
        }
        self.check_power()
    }
}

impl<const PAGE: usize, const WORD: usize> ErrorType for SimulatedFlash<PAGE, WORD> {
    type Error = NorFlashErrorKind;
}

impl<const PAGE: usize, const WORD: usize> ReadNorFlash for SimulatedFlash<PAGE, WORD> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result {
        check_read(self, offset, bytes.len())?;
        let chip = self.0.borrow();
        chip.check_power()?;
        bytes.copy_from_slice(&chip.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.borrow().bytes.len()
    }
}

impl<const PAGE: usize, const WORD: usize> NorFlash for SimulatedFlash<PAGE, WORD> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result {
        check_erase(self, from, to)?;
        let chip = &mut *self.0.borrow_mut();
        (from as usize..to as usize).step_by(PAGE).try_for_each(|start| {
            chip.check_power()?;
            chip.erases[start / PAGE] += 1;
            chip.change(start, &[ERASED; PAGE])
        })
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result {
        check_write(self, offset, bytes.len())?;
        let (chip, start) = (&mut *self.0.borrow_mut(), offset as usize);
        chip.check_power()?;
        let zeros: u32 = chip.bytes[start..][..bytes.len()].iter().map(|it| it.count_zeros()).sum();
        // Zeros may go over a bit that has decayed.
        let is_erased = zeros <= u32::from(bytes.iter().all(|&byte| byte == 0));
        assert!(is_erased, "{} bytes at {offset} were written without an erase", bytes.len());
        chip.change(start, bytes)
    }
}
