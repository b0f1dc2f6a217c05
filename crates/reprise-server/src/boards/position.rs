use reprise_replay::manifest::{Board, Order};

use crate::{config::Millis, runs::RunId};

const WORD: usize = size_of::<i64>();
/// The instant, then the run's id.
const ARRIVAL_BYTES: usize = 2 * WORD;

/// Where an entry stands, as bytes that sort in the board's order: by each key, then by arrival,
/// then as stored. No two on a ladder are equal, so a tie is no harder to count than anything else.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position(pub Vec<u8>);

impl Position {
    pub fn new(board: &Board, values: &[i64], arrived_at: Millis, run: RunId) -> Self {
        let arrival = [arrived_at, run.0].map(|number| encode(Order::Asc, number));
        Self::arriving(board, values.iter().copied(), arrival.as_flattened())
    }

    /// The same arrival, with other values.
    pub fn revalued(&self, board: &Board, values: impl Iterator<Item = i64>) -> Self {
        Self::arriving(board, values, self.arrival())
    }

    /// The length of every position on a board.
    pub fn width(board: &Board) -> usize {
        board.keys().count() * WORD + ARRIVAL_BYTES
    }

    /// What ties share. It sorts after every better position, and before each of them.
    pub fn keys(&self) -> &[u8] {
        &self.0[..self.0.len().saturating_sub(ARRIVAL_BYTES)]
    }

    /// Lower is earlier.
    pub fn arrival(&self) -> &[u8] {
        &self.0[self.keys().len()..]
    }

    pub fn values(&self, board: &Board) -> Vec<i64> {
        let words = self.keys().as_chunks().0;
        board.keys().zip(words).map(|((_, order), &word)| decode(order, word)).collect()
    }

    pub fn arrived_at(&self) -> Millis {
        self.arrival().first_chunk().map_or(0, |&word| decode(Order::Asc, word))
    }

    fn arriving(board: &Board, values: impl Iterator<Item = i64>, arrival: &[u8]) -> Self {
        let mut bytes = Vec::with_capacity(Self::width(board));
        bytes.extend(board.keys().zip(values).flat_map(|((_, order), value)| encode(order, value)));
        bytes.extend(arrival);
        Self(bytes)
    }
}

fn encode(order: Order, number: i64) -> [u8; WORD] {
    (number ^ flipped_bits(order)).to_be_bytes()
}

fn decode(order: Order, word: [u8; WORD]) -> i64 {
    i64::from_be_bytes(word) ^ flipped_bits(order)
}

/// With its sign bit flipped a number sorts as its bytes do, and with the others, in reverse.
fn flipped_bits(order: Order) -> i64 {
    match order {
        Order::Asc => i64::MIN,
        Order::Desc => i64::MAX,
    }
}
