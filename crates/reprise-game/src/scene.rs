/// Integers that a game hands to its view script. The two agree on what they mean.
///
/// A module's `reprise_draw` returns the address of this: a length, then that many words.
#[repr(C)]
#[derive(Debug, Clone)]
pub struct Scene {
    len: u32,
    words: [i32; Self::CAPACITY],
}

impl Scene {
    /// Two thousand sprites of eight words each, in one page of WebAssembly memory.
    pub const CAPACITY: usize = 16_000;

    /// An empty scene.
    pub const fn new() -> Self {
        Self { len: 0, words: [0; Self::CAPACITY] }
    }

    /// Appends a record. One that does not fit is left out whole: a crowded frame loses a sprite,
    /// and never the run.
    pub fn push(&mut self, record: &[i32]) {
        let start = self.len as usize;
        if let Some(room) = self.words.get_mut(start..start + record.len()) {
            room.copy_from_slice(record);
            self.len += record.len() as u32;
        }
    }

    /// Everything pushed since the last [`clear`](Self::clear).
    pub fn words(&self) -> &[i32] {
        self.words.get(..self.len as usize).unwrap_or_default()
    }

    /// Empties the scene.
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_that_does_not_fit_is_left_out_whole() {
        let mut scene = Scene::new();
        scene.push(&[1; Scene::CAPACITY - 1]);
        scene.push(&[2, 2]);
        scene.push(&[3]);
        assert_eq!(scene.words()[Scene::CAPACITY - 2..], [1, 3]);
    }
}
