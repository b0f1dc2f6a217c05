//! Stolen tapes among many honest ones on one seed. A map stands in for the server's two tables.

use std::collections::HashMap;

use reprise_integrity::signals::{Flag, Thresholds, copied_tape, likeliest};

use super::{dice::Dice, hands, run::Run, share};

pub fn figures(honest: u64, stolen: u64) -> [(&'static str, f64); 4] {
    let (caught, false_alarms) = rates(Some(60), honest, stolen, |dice| {
        let secs = dice.spread(20.0..120.0);
        hands::buttons(dice, 60, secs)
    });
    let (moves_caught, moves_false) = rates(None, honest, stolen, moves);
    [
        ("copied_tape_caught", caught),
        ("copied_tape_false", false_alarms),
        ("copied_moves_caught", moves_caught),
        ("copied_moves_false", moves_false),
    ]
}

/// A theft counts as caught only if the flag names the run that was stolen.
fn rates(
    tick_rate: Option<u32>,
    honest: u64,
    stolen: u64,
    play: fn(&mut Dice) -> Vec<u64>,
) -> (f64, f64) {
    let mut index = Index { tick_rate, marks: HashMap::new(), sketches: Vec::new() };
    let false_alarms = share(honest, |dice| index.add(&play(dice)).is_some());
    let caught = share(stolen, |dice| {
        let victim = dice.below(honest as usize);
        let mut inputs = play(&mut Dice::new(victim as u64));
        disguise(dice, &mut inputs, play);
        let Some(Flag::CopiedTape { earlier_run, .. }) = index.add(&inputs) else { return false };
        earlier_run == victim.to_string()
    });
    (caught, false_alarms)
}

/// Up to five frames are changed, added or removed, and the end may be cut off or played on.
fn disguise(dice: &mut Dice, inputs: &mut Vec<u64>, play: fn(&mut Dice) -> Vec<u64>) {
    for _ in 0..dice.below(6) {
        let at = dice.below(inputs.len());
        match dice.below(3) {
            0 => inputs[at] ^= 1,
            1 => inputs.insert(at, inputs[at]),
            _ => drop(inputs.remove(at)),
        }
    }
    match dice.below(3) {
        0 => inputs.truncate(inputs.len() * 9 / 10),
        1 => inputs.extend(play(dice)),
        _ => {}
    }
}

/// Four kinds of move. Everyone follows one of five openings for up to 40 of them.
fn moves(dice: &mut Dice) -> Vec<u64> {
    let mut opening = Dice::new(u64::MAX - dice.below(5) as u64);
    let mut moves: Vec<_> = (0..dice.below(40)).map(|_| opening.below(4) as u64).collect();
    let length = dice.spread(150.0..600.0) as usize;
    moves.resize_with(length, || dice.below(4) as u64);
    moves
}

struct Index {
    tick_rate: Option<u32>,
    marks: HashMap<i64, usize>,
    sketches: Vec<Vec<u8>>,
}

impl Index {
    fn add(&mut self, inputs: &[u64]) -> Option<Flag> {
        let run = Run { shared_seed: Some(1), ..Run::of(self.tick_rate, 4, inputs) };
        let (id, sketch) = (self.sketches.len(), run.inspect().sketch);
        self.sketches.push(sketch.as_ref().map(|sketch| sketch.to_bytes()).unwrap_or_default());
        let sketch = sketch?;
        let found = sketch.probes().filter_map(|probe| self.marks.get(&probe).copied()).collect();
        for mark in sketch.marks() {
            self.marks.entry(mark).or_insert(id);
        }
        likeliest(found).into_iter().find_map(|earlier| {
            let stored = &self.sketches[earlier];
            copied_tape(&sketch, stored, earlier.to_string(), false, &Thresholds::default())
        })
    }
}
