//! Faults that strike out of the blue, rather than at a packet or a commit.

use anyhow::Result;

use super::{Event, World, network::other};
use crate::{bare::fault::Fault, clock::DAY};

impl World {
    pub(super) fn make_trouble(&mut self, node: usize) -> Result<()> {
        self.trouble_links(node)?;
        self.trouble_clock(node);

        let state = &mut self.nodes[node];
        state.disk.full =
            if state.disk.full { !self.dice.one_in(5) } else { self.dice.strikes(Fault::DiskFull) };
        if state.running && self.dice.strikes(Fault::PeersUnloaded) {
            state.courier.unload_idle_peers();
        }
        if state.running && self.dice.strikes(Fault::Crash) {
            self.step(node, Event::Crash)?;
        }
        Ok(())
    }

    fn trouble_links(&mut self, node: usize) -> Result<()> {
        let ends = self.ends_of(node);
        let one = self.dice.pick(&ends);
        if self.dice.strikes(Fault::LinkSilent) {
            self.silence(&[one]);
        }
        if self.dice.strikes(Fault::LinkDown) {
            self.cut(&[one])?;
        }
        if self.dice.strikes(Fault::Partition) {
            if self.dice.one_in(2) { self.silence(&ends) } else { self.cut(&ends)? }
        }
        Ok(())
    }

    /// Of the links between two nodes, all but one stay up and lose everything, one way or both.
    pub(super) fn leave_one_sound_link_per_pair(&mut self) {
        for links in self.ends.chunk_by_mut(|a, b| a.pair() == b.pair()) {
            let sound = self.dice.rng.usize(..links.len() / 2);
            for (_, ends) in links.chunks_mut(2).enumerate().filter(|&(link, _)| link != sound) {
                let dead = self.dice.pick(&[(0, 1), (0, 1), (0, 0), (1, 1)]);
                ends[dead.0..=dead.1].iter_mut().for_each(|end| end.silent_until = u64::MAX);
            }
        }
    }

    /// One way, or both.
    fn silence(&mut self, ends: &[usize]) {
        let (until, both_ways) = (self.agenda.now() + self.up_to(60), self.dice.one_in(2));
        for &end in ends {
            self.ends[end].silent_until = until;
            if both_ways {
                self.ends[other(end)].silent_until = until;
            }
        }
    }

    /// The far end hears of it later.
    fn cut(&mut self, ends: &[usize]) -> Result<()> {
        for &end in ends {
            let (far, after) = (other(end), self.up_to(2));
            self.agenda.add(after, self.ends[far].node, Event::LinkDown(far));
            self.step(self.ends[end].node, Event::LinkDown(end))?;
        }
        Ok(())
    }

    fn trouble_clock(&mut self, node: usize) {
        let (short, long) = (self.up_to(2), self.up_to(50));
        let jump = self.dice.pick(&[short, short, long, long, long, DAY, 8 * DAY]);
        if self.dice.strikes(Fault::ClockForward) {
            trace!(self, node, "its clock jumps {jump} ms forward");
            self.nodes[node].clock.advance(jump);
        } else if self.dice.strikes(Fault::ClockBack) {
            trace!(self, node, "its clock jumps {jump} ms back");
            self.nodes[node].clock.set_back(jump);
        }
    }
}
