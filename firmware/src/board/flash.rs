//! NOR flash as a file of the host's, so that it outlasts the emulator. An erase is many writes, and
//! killing the emulator can tear it.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use semihosting::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
};

const BYTES: usize = 64 << 10;
const ERASED: [u8; 64] = [0xff; _];

type Result = core::result::Result<(), NorFlashErrorKind>;

/// `flash.bin` in the emulator's folder, which must have 64 KiB of anything.
pub struct HostFlash(File);

impl HostFlash {
    pub fn open() -> Option<Self> {
        File::options().read(true).write(true).open(c"flash.bin").map(Self).ok()
    }

    fn at(&mut self, offset: u32, then: impl FnOnce(&mut File) -> io::Result<()>) -> Result {
        let done = self.0.seek(SeekFrom::Start(offset.into())).and_then(|_| then(&mut self.0));
        done.map_err(|_| NorFlashErrorKind::Other)
    }
}

impl ErrorType for HostFlash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for HostFlash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result {
        check_read(self, offset, bytes.len())?;
        self.at(offset, |file| file.read_exact(bytes))
    }

    fn capacity(&self) -> usize {
        BYTES
    }
}

impl NorFlash for HostFlash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4 << 10;

    fn erase(&mut self, from: u32, to: u32) -> Result {
        check_erase(self, from, to)?;
        (from..to).step_by(ERASED.len()).try_for_each(|offset| self.write(offset, &ERASED))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result {
        check_write(self, offset, bytes.len())?;
        self.at(offset, |file| file.write_all(bytes))
    }
}
