use std::sync::Arc;

use parking_lot::Mutex;
use reprise_client::{
    MessageId,
    games::{self, Start},
};

use super::{Stats, replay::Replay};
use crate::{client::Client, error::Result};

/// A run that is being played. It is saved as it goes, and one that is neither submitted nor
/// discarded is submitted when it is freed.
#[derive(uniffi::Object)]
pub struct Recording {
    inner: Mutex<games::Recording>,
    /// Last, so that the client is still open for that.
    _client: Arc<Client>,
}

/// What a run was started on.
#[uniffi::remote(Enum)]
enum Start {
    /// A ticket that was drawn just now.
    Fresh,
    /// A ticket from the stock.
    Stocked,
    /// No ticket, so it will not be ranked.
    Practice,
    /// One of the player's attempts at a challenge.
    Challenge,
}

impl Recording {
    pub(super) fn new(run: games::Recording, client: Arc<Client>) -> Self {
        Self { inner: Mutex::new(run), _client: client }
    }
}

#[uniffi::export]
impl Recording {
    /// Whether it counts. Tell the player before the first frame.
    pub fn start(&self) -> Start {
        self.inner.lock().start()
    }

    /// What to start the game with.
    pub fn seed(&self) -> u64 {
        self.inner.lock().seed()
    }

    /// Its ticket's id, which is also the run's.
    pub fn ticket(&self) -> Option<String> {
        self.inner.lock().ticket().map(Into::into)
    }

    /// How many frames it has.
    pub fn frames(&self) -> u32 {
        self.inner.lock().frames()
    }

    /// How many it can have.
    pub fn max_frames(&self) -> u32 {
        self.inner.lock().max_frames()
    }

    /// Appends a frame. It waits for neither disk nor network.
    pub fn record(&self, input: u64) -> Result<()> {
        Ok(self.inner.lock().record(input)?)
    }

    /// Notes the stats after the frames so far, for its replay file. Call it every so many frames,
    /// and `reprise verify` can say where the run went out of step.
    pub fn checkpoint(&self, stats: Stats) -> Result<()> {
        Ok(self.inner.lock().checkpoint(stats.into_iter().collect())?)
    }

    /// Returns once every frame so far is on disk. Call it when play pauses.
    pub fn save(&self) -> Result<()> {
        Ok(self.inner.lock().save()?)
    }

    /// Ends the run, and returns once it is on disk, with the id that its verdict will have.
    /// Practice has none. After an error it can be called again.
    #[uniffi::method(default(claimed = None))]
    pub fn submit(&self, claimed: Option<Stats>) -> Result<Option<MessageId>> {
        Ok(self.inner.lock().submit(claimed.into_iter().flatten().collect())?)
    }

    /// Ends the run without submitting it. Its ticket is not used again.
    pub fn discard(&self) -> Result<()> {
        Ok(self.inner.lock().discard()?)
    }

    /// What has been played, with no stats.
    pub fn replay(&self) -> Replay {
        self.inner.lock().replay().into()
    }
}
