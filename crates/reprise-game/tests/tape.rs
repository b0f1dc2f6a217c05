//! The tape codec against the contract's own definition, bit by bit.

use proptest::{prelude::*, test_runner::RngSeed};
use reprise_game::tape::{InputBits, Recorder, Tape, TapeError};

fn record(bits: InputBits, inputs: &[u64]) -> Vec<u8> {
    let mut recorder = Recorder::new(bits, Vec::new());
    inputs.iter().for_each(|&input| recorder.record(input));
    recorder.finish()
}

fn any_bits() -> impl Strategy<Value = InputBits> {
    (1..=64u8).prop_filter_map("in range", InputBits::new)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_bit_lands_where_the_contract_says(bits in any_bits(), inputs: Vec<u64>) {
        let bytes = record(bits, &inputs);
        let width = usize::from(bits.get());
        for at in 0..bytes.len() * 8 {
            let wanted = inputs.get(at / width).map_or(0, |input| input >> (at % width) & 1);
            prop_assert_eq!(u64::from(bytes[at / 8] >> (at % 8) & 1), wanted);
        }
        let read = Tape::new(bits, inputs.len() as u32, &bytes)?.inputs();
        prop_assert!(read.eq(inputs.iter().map(|input| input << (64 - width) >> (64 - width))));
    }

    #[test]
    fn a_sequence_of_inputs_has_one_tape(bits in any_bits(), inputs: Vec<u64>) {
        let frames = inputs.len() as u32;
        let mut bytes = record(bits, &inputs);
        if !(inputs.len() * usize::from(bits.get())).is_multiple_of(8) {
            *bytes.last_mut().expect("a partly used byte") |= 0x80;
            prop_assert_eq!(Tape::new(bits, frames, &bytes).err(), Some(TapeError::UnusedBitsSet));
        }
        bytes.push(0);
        let longer = Tape::new(bits, frames, &bytes);
        prop_assert!(matches!(longer, Err(TapeError::Length { .. })), "{longer:?}");
    }
}
