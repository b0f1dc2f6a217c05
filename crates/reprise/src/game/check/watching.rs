//! A tape played as a device plays it: with a look at the game after every frame.

use reprise_replay::{
    Manifest, Stats,
    probe::{Fault, Player, Probe},
};

use super::take::Take;

/// All of a game that a verdict depends on.
#[derive(PartialEq, Eq)]
pub struct Sight {
    stats: Vec<i64>,
    is_over: bool,
}

/// A way to play.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    pub probe: &'a Probe,
    /// The exports that it calls before each look.
    pub draws: &'a [String],
}

/// A call that did not return.
pub struct Stop {
    /// The length of the shortest run that makes the call.
    pub frames: u32,
    pub fault: Fault,
    pub call: Call,
}

pub enum Call {
    Start,
    Step,
    Stats,
    Draw { export: String, has_guessed: bool },
}

/// A digest of every sight of a run, from before its first frame.
#[derive(Default)]
pub struct Trail(Vec<u64>);

impl Device<'_> {
    /// Plays to the end of the tape or of the game, or until `goes_on` refuses a sight. Returns
    /// how many frames that took, and the last sight.
    fn watch(
        self,
        take: &Take,
        mut goes_on: impl FnMut(u32, &Sight) -> bool,
    ) -> Result<(u32, Sight), Stop> {
        let start = if self.draws.is_empty() { Probe::start } else { Probe::start_to_draw };
        let mut player = start(self.probe, take.seed).map_err(stop(0, Call::Start))?;
        let mut inputs = take.tape().inputs();
        loop {
            let frames = player.frames();
            for export in self.draws {
                player.draw(export).map_err(|fault| {
                    let (export, has_guessed) = (export.clone(), player.has_guessed());
                    Stop { frames, fault, call: Call::Draw { export, has_guessed } }
                })?;
            }
            let sight = Sight::of(&mut player)?;
            match (goes_on(frames, &sight) && !sight.is_over, inputs.next()) {
                (true, Some(input)) => player.step(input).map_err(stop(frames + 1, Call::Step))?,
                _ => return Ok((frames, sight)),
            }
        }
    }

    pub fn last_sight(self, take: &Take) -> Result<Sight, Stop> {
        Ok(self.watch(take, |_, _| true)?.1)
    }

    /// The trail goes as far as the run did.
    pub fn trail(self, take: &Take) -> (Trail, Option<Stop>) {
        let mut trail = Trail::default();
        let watched = self.watch(take, |_, sight| {
            trail.0.push(sight.digest());
            true
        });
        (trail, watched.err())
    }

    /// The first sight that is not on the trail, after how many frames.
    pub fn leaves(self, trail: &Trail, take: &Take) -> Result<Option<(u32, Sight)>, Stop> {
        let (frames, sight) = self.watch(take, |frames, sight| trail.has(frames, sight))?;
        Ok((!trail.has(frames, &sight)).then_some((frames, sight)))
    }
}

fn stop(frames: u32, call: Call) -> impl FnOnce(Fault) -> Stop {
    move |fault| Stop { frames, fault, call }
}

impl Trail {
    /// `None` if not even the start could be seen.
    pub fn frames(&self) -> Option<u32> {
        self.0.len().checked_sub(1).map(|frames| frames as u32)
    }

    pub fn has(&self, frames: u32, sight: &Sight) -> bool {
        self.0.get(frames as usize) == Some(&sight.digest())
    }
}

impl Sight {
    fn of(player: &mut Player) -> Result<Self, Stop> {
        let stats = player.stats().map_err(stop(player.frames(), Call::Stats))?;
        Ok(Self { stats, is_over: player.is_over() })
    }

    /// The server's only look, at the end of the tape or of the game.
    pub fn on_server(probe: &Probe, take: &Take) -> Result<Self, Stop> {
        let mut player = probe.start(take.seed).map_err(stop(0, Call::Start))?;
        for input in take.tape().inputs() {
            if !player.is_over() {
                player.step(input).map_err(stop(player.frames() + 1, Call::Step))?;
            }
        }
        Self::of(&mut player)
    }

    /// Each round is one-to-one, so a difference in one stat always shows.
    fn digest(&self) -> u64 {
        self.stats.iter().fold(self.is_over.into(), |digest: u64, stat| {
            (digest.wrapping_mul(0x2545_f491_4f6c_dd1d) ^ stat.cast_unsigned()).rotate_left(23)
        })
    }

    pub fn stats(&self, manifest: &Manifest) -> Stats {
        manifest.stats.iter().cloned().zip(self.stats.iter().copied()).collect()
    }

    /// Such as "score is 5, and 4 on the server".
    pub fn beside(&self, server: &Self, manifest: &Manifest) -> String {
        let pairs = manifest.stats.iter().zip(self.stats.iter().zip(&server.stats));
        let stats = pairs.filter(|(_, (here, there))| here != there);
        let stats = stats
            .map(|(stat, (here, there))| format!("{stat} is {here}, and {there} on the server"));
        let ending = match (self.is_over, server.is_over) {
            (true, false) => Some("the game ends, and on the server it goes on".into()),
            (false, true) => Some("the game goes on, and on the server it ends".into()),
            _ => None,
        };
        stats.chain(ending).collect::<Vec<_>>().join("; ")
    }
}

impl Call {
    /// Completes "while".
    pub fn doing(&self) -> String {
        match self {
            Self::Start => "starting".into(),
            Self::Step => "stepping".into(),
            Self::Stats => "its stats were read".into(),
            Self::Draw { export, .. } => format!("drawing with {export}"),
        }
    }
}
