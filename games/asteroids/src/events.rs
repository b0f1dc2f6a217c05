//! What happened in the last frame, for the view to turn into sound and sparks.

use crate::geometry::Vector;

/// `view/scene.ts` lists these in the same order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Happening {
    #[default]
    Fired,
    EnemyFired,
    Arrived,
    RockBroke,
    EnemyHit,
    EnemyDied,
    BossDied,
    Collected,
    Nova,
    ShieldBroke,
    ShipDied,
    Respawned,
    ExtraLife,
    WaveBegan,
    Scored,
}

#[derive(Debug, Clone, Copy, Default, Hash)]
pub struct Event {
    pub happening: Happening,
    pub place: Vector,
    /// A radius, a kind or a number of points, as fits the happening.
    pub value: u32,
}

#[derive(Debug, Clone, Default, Hash)]
pub struct Events {
    events: [Event; 32],
    len: usize,
}

impl Events {
    /// Notes an event. Play never depends on them, so those past the capacity are dropped.
    pub fn note(&mut self, happening: Happening, place: Vector, value: u32) {
        if let Some(slot) = self.events.get_mut(self.len) {
            *slot = Event { happening, place, value };
            self.len += 1;
        }
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn iter(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().take(self.len)
    }
}
