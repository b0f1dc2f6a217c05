//! Pages whose erasing may be interrupted in any way.
//!
//! `sequential-storage` judges a page by its first and last words, so it would trust one whose erase
//! was cut short between them. Here each page starts with two words that it never sees: a *stamp*,
//! written once an erase has ended, and a *doom* mark, written before one begins.

use core::ops::Range;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashError, NorFlashErrorKind};
use embedded_storage_async::nor_flash as asynchronous;

use super::FlashError;

/// It changes with `sequential-storage`'s major version too.
const FORMAT: u8 = 1;
const MAX_WORD: usize = 32;
const MIN_PAGE: usize = 512;
const MIN_PAGES: usize = 4;
const ERASED: u8 = 0xff;

type Result<T> = core::result::Result<T, NorFlashErrorKind>;

/// Some drivers copy whole words from where the bytes are.
#[repr(align(4))]
struct Word([u8; MAX_WORD]);

/// A torn write or erase only leaves more ones, so it cannot turn one format's stamp into another's.
const fn stamp(format: u8) -> [u8; 8] {
    [format, !format, b'r', b'p', b'l', b'e', b'a', b'f']
}

pub(super) struct Pages<F> {
    flash: F,
    start: u32,
    pub count: u32,
    pub erases: u32,
}

impl<F: NorFlash> Pages<F> {
    /// At least the size of an entry's header, so that a torn one never overlaps the next.
    pub const WORD: usize = max(8, max(F::WRITE_SIZE, F::READ_SIZE));
    /// What is left of a page.
    pub const BODY: usize = F::ERASE_SIZE.saturating_sub(2 * Self::WORD);

    pub fn new(flash: F, range: Range<u32>) -> Option<Self> {
        let (start, end, page) = (range.start as usize, range.end as usize, F::ERASE_SIZE);
        let suits = Self::WORD <= MAX_WORD && page >= MIN_PAGE && end <= flash.capacity();
        let is_aligned = start.is_multiple_of(page) && end.is_multiple_of(page);
        let count = range.len().checked_div(page).filter(|&count| count >= MIN_PAGES)? as u32;
        (suits && is_aligned).then_some(Self { flash, start: range.start, count, erases: 0 })
    }

    /// Erases each page that was never stamped, or whose erase did not end.
    pub fn repair(&mut self) -> core::result::Result<(), FlashError> {
        for page in 0..self.count {
            match self.format_of(page).map_err(FlashError::Device)? {
                None | Some(FORMAT) => {}
                Some(other) => return Err(FlashError::Format(other)),
            }
        }
        (0..self.count).try_for_each(|page| self.repair_page(page)).map_err(FlashError::Device)
    }

    fn repair_page(&mut self, page: u32) -> Result<()> {
        let is_doomed = self.read_word(page, 1)?.0 != [ERASED; MAX_WORD];
        if is_doomed || self.format_of(page)?.is_none() { self.renew(page) } else { Ok(()) }
    }

    fn format_of(&mut self, page: u32) -> Result<Option<u8>> {
        let Word(word) = self.read_word(page, 0)?;
        Ok(word.starts_with(&stamp(word[0])).then_some(word[0]))
    }

    fn renew(&mut self, page: u32) -> Result<()> {
        self.erases = self.erases.wrapping_add(1);
        let start = self.word_at(page, 0);
        self.flash.erase(start, start + F::ERASE_SIZE as u32).map_err(kind)?;
        self.write_word(page, 0, stamp(FORMAT))
    }

    fn read_word(&mut self, page: u32, word: u32) -> Result<Word> {
        let mut read = Word([ERASED; _]);
        self.flash.read(self.word_at(page, word), &mut read.0[..Self::WORD]).map_err(kind)?;
        Ok(read)
    }

    fn write_word(&mut self, page: u32, word: u32, bytes: [u8; 8]) -> Result<()> {
        let mut padded = Word([0; _]);
        padded.0[..bytes.len()].copy_from_slice(&bytes);
        self.flash.write(self.word_at(page, word), &padded.0[..Self::WORD]).map_err(kind)
    }

    fn word_at(&self, page: u32, word: u32) -> u32 {
        self.start + page * F::ERASE_SIZE as u32 + word * Self::WORD as u32
    }

    /// No read or write of the library's crosses a page.
    fn on_chip(&self, offset: u32) -> u32 {
        self.word_at(offset / Self::BODY as u32, 2) + offset % Self::BODY as u32
    }
}

impl<F> ErrorType for Pages<F> {
    type Error = NorFlashErrorKind;
}

impl<F: NorFlash> asynchronous::ReadNorFlash for Pages<F> {
    const READ_SIZE: usize = Self::WORD;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<()> {
        self.flash.read(self.on_chip(offset), bytes).map_err(kind)
    }

    fn capacity(&self) -> usize {
        self.count as usize * Self::BODY
    }
}

impl<F: NorFlash> asynchronous::NorFlash for Pages<F> {
    const WRITE_SIZE: usize = Self::WORD;
    const ERASE_SIZE: usize = Self::BODY;

    async fn erase(&mut self, from: u32, to: u32) -> Result<()> {
        (from / Self::BODY as u32..to / Self::BODY as u32).try_for_each(|page| {
            self.write_word(page, 1, [0; _])?;
            self.renew(page)
        })
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<()> {
        // A bit that has decayed in free space would spoil a write that seemed to succeed. It cannot
        // spoil zeros, which are how the library marks a page, and it has no way past that.
        let at_risk = if bytes.iter().all(|&byte| byte == 0) { 0 } else { bytes.len() };
        let (start, mut word) = (self.on_chip(offset), Word([ERASED; _]));
        for at in (start..start + at_risk as u32).step_by(Self::WORD) {
            self.flash.read(at, &mut word.0[..Self::WORD]).map_err(kind)?;
            if word.0 != [ERASED; MAX_WORD] {
                return Err(NorFlashErrorKind::Other);
            }
        }
        self.flash.write(start, bytes).map_err(kind)
    }
}

fn kind(error: impl NorFlashError) -> NorFlashErrorKind {
    error.kind()
}

const fn max(one: usize, other: usize) -> usize {
    if one > other { one } else { other }
}
