//! The mail that a connection has pushed, and that the device has not answered.

/// Enough to keep a link busy while the answers are stored.
const MAX_PACKETS: usize = 64;
/// One packet may go past it.
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Window {
    /// The id and the length of each.
    unanswered: Vec<(i64, usize)>,
    last_pushed: i64,
    /// The id and the length of the first packet that was passed over.
    postponed: Option<(i64, usize)>,
}

impl Window {
    /// The id after which the next packet is to be looked for, if there is room for it.
    pub fn room_after(&self) -> Option<i64> {
        let bytes: usize = self.unanswered.iter().map(|(_, length)| length).sum();
        (self.unanswered.len() < MAX_PACKETS && bytes < MAX_BYTES).then_some(self.last_pushed)
    }

    pub fn pushed(&mut self, id: i64, length: usize) {
        self.unanswered.push((id, length));
        self.last_pushed = id;
    }

    pub fn postpone(&mut self, id: i64, length: usize) {
        self.postponed.get_or_insert((id, length));
        self.last_pushed = id;
    }

    /// Goes back to what was passed over, if a packet of its length can now be pushed. Later mail
    /// that is still in the mailbox is pushed again, which a device takes as any other duplicate.
    pub fn resume_if(&mut self, fits: impl FnOnce(usize) -> bool) {
        if let Some((id, _)) = self.postponed.take_if(|&mut (_, length)| fits(length)) {
            self.last_pushed = id - 1;
        }
    }

    pub fn answered(&mut self, id: i64) {
        self.unanswered.retain(|&(pushed, _)| pushed != id);
    }
}
