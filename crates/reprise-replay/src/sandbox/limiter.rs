use wasmtime::{Error, ResourceLimiter, Result};

/// More than the functions of any module within the size limit.
pub(super) const MAX_TABLE_ELEMENTS: usize = 1_000_000;

/// Decides whether a memory or a table may grow. A module that asks for too much is told no, as a
/// browser would tell it, and what it does next is up to it.
pub(super) struct Limiter {
    most_bytes: u64,
    /// A trap after a refusal is most likely a failed allocation, which is worth saying.
    pub refused_memory: bool,
    /// The size of the largest memory.
    pub granted_bytes: u64,
}

impl Limiter {
    pub fn new(memory_mib: u32) -> Self {
        Self { most_bytes: u64::from(memory_mib) << 20, refused_memory: false, granted_bytes: 0 }
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, _: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        let within_limit = desired as u64 <= self.most_bytes;
        self.refused_memory |= !within_limit;
        let is_granted = within_limit && maximum.is_none_or(|maximum| desired <= maximum);
        if is_granted {
            self.granted_bytes = self.granted_bytes.max(desired as u64);
        }
        Ok(is_granted)
    }

    /// If the host is out of memory, the module must not hear of it: its verdict would then depend
    /// on how busy the host was. Wasmtime also comes here for a size past 4 GiB, which is the
    /// module's own doing, and only the message tells the two apart.
    fn memory_grow_failed(&mut self, error: Error) -> Result<()> {
        if error.to_string().contains("exceeds memory type's limits") { Ok(()) } else { Err(error) }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }
}
