use std::collections::BTreeMap;

use embedded_storage::nor_flash::NorFlash;
use fastrand::Rng;
use reprise_courier::{
    PeerId,
    store::{Batch, Key, MemoryStore, Store},
};
use reprise_leaf::flash::{FlashError, FlashStore, SimulatedFlash, Tear};

type Records = BTreeMap<Key, Vec<u8>>;

const PEERS: u8 = 2;
const MESSAGE: u8 = 0x01;
const STATE: u8 = 0x20;

fn key(kind: u8, number: u16) -> Key {
    let mut name = [kind; 14];
    name[12..].copy_from_slice(&number.to_be_bytes());
    Key { peer: PeerId::from_bytes([number as u8 % PEERS; 32]), name }
}

fn batch(records: impl IntoIterator<Item = (Key, Option<Vec<u8>>)>) -> Batch {
    Batch { records: records.into_iter().collect(), ..Batch::default() }
}

fn put(key: Key, value: &[u8]) -> Batch {
    batch([(key, Some(value.into()))])
}

fn random(rng: &mut Rng, len: usize) -> Vec<u8> {
    (0..len).map(|_| rng.u8(..)).collect()
}

fn read_all(store: &mut FlashStore<impl NorFlash>) -> Records {
    let peers = (0..PEERS).map(|peer| PeerId::from_bytes([peer; 32]));
    peers.flat_map(|peer| store.records_of(peer).expect("it reads")).collect()
}

fn holds(chip: &[u8], secret: &[u8]) -> bool {
    secret.chunks_exact(16).any(|part| chip.windows(16).any(|window| window == part))
}

/// Adds, alters, deletes and sets aside a few records, of which one is larger than a small page.
fn any_batch(rng: &mut Rng, records: &Records) -> Batch {
    let change = |rng: &mut Rng| {
        let number = rng.u16(..6);
        let key = key([STATE, MESSAGE][usize::from(number / 3)], number);
        let len = if number == 0 { rng.usize(500..700) } else { rng.usize(..200) };
        let value = match (rng.u8(..4), records.get(&key)) {
            (0, _) => None,
            (1, Some(old)) if !old.is_empty() => {
                let mut value = old.clone();
                value[rng.usize(..old.len())] ^= 1;
                Some(value)
            }
            _ => Some(random(rng, len)),
        };
        (key, value)
    };
    let mut batch = batch((0..rng.usize(1..4)).map(|_| change(rng)));
    batch.set_aside.extend((rng.u8(..8) == 0).then(|| key(STATE, rng.u16(..3))));
    batch
}

fn cut_at_every_operation<const PAGE: usize, const WORD: usize>(pages: usize, seed: u64) {
    let (mut rng, mut model) = (Rng::with_seed(seed), MemoryStore::new());
    let mut flash = SimulatedFlash::<PAGE, WORD>::with_pages(pages);
    while flash.erases().iter().any(|&erases| erases < 3) {
        let (before, batch) = (model.records.clone(), any_batch(&mut rng, &model.records));
        model.commit(batch.clone()).expect("memory has room");
        let commit = |flash: &SimulatedFlash<PAGE, WORD>| {
            FlashStore::open(flash.clone()).and_then(|mut store| store.commit(batch.clone()))
        };
        let mut survivors = Vec::new();
        for (operations, tear) in (0..).flat_map(|at| Tear::ALL.map(|tear| (at, tear))) {
            let (chip, case) = (flash.duplicate(), format!("seed {seed}, {operations}, {tear:?}"));
            chip.cut_power_after(operations, tear);
            let outcome = commit(&chip);
            if chip.has_power() {
                assert_eq!(outcome, Ok(()), "{case}");
                break;
            }
            // The power goes again while it recovers.
            chip.restore_power();
            chip.cut_power_after(rng.u64(..6), Tear::ALL[rng.usize(..Tear::ALL.len())]);
            FlashStore::open(chip.clone()).ok();
            chip.restore_power();

            let mut store = FlashStore::open(chip.clone()).expect(&case);
            let found = read_all(&mut store);
            assert!(found == model.records || (outcome.is_err() && found == before), "{case}");
            assert_eq!(store.usage().lost_pieces, 0, "{case}");
            store.commit(batch.clone()).expect(&case);
            assert!(read_all(&mut store) == model.records, "{case}");
            survivors.push(chip);
        }
        // So that the scars of one cut are there at the next.
        flash = rng.choice(survivors).unwrap_or(flash);
    }
}

#[test]
fn a_batch_happens_whole_or_not_at_all_wherever_the_power_is_cut() {
    cut_at_every_operation::<512, 4>(14, 1);
    cut_at_every_operation::<1024, 16>(7, 2);
}

#[test]
fn a_store_whose_write_failed_goes_on_without_being_opened_again() {
    for seed in 0..4 {
        let (mut rng, mut model) = (Rng::with_seed(seed), MemoryStore::new());
        let flash = SimulatedFlash::<1024, 4>::with_pages(6);
        let mut store = FlashStore::open(flash.clone()).unwrap();
        for _ in 0..300 {
            let (mut after, batch) = (model.clone(), any_batch(&mut rng, &model.records));
            after.commit(batch.clone()).unwrap();
            flash.cut_power_after(rng.u64(..40), Tear::ALL[rng.usize(..Tear::ALL.len())]);
            let outcome = store.commit(batch);
            flash.restore_power();
            if outcome.is_ok() || read_all(&mut store) == after.records {
                model = after;
            }
            assert!(read_all(&mut store) == model.records, "seed {seed}");
            assert_eq!(store.peers_needed_at_start().ok(), model.peers_needed_at_start().ok());
        }
    }
}

#[test]
fn what_has_not_changed_is_not_written() {
    let flash = SimulatedFlash::new(8);
    let mut store = FlashStore::open(flash.clone()).unwrap();
    let mut value = random(&mut Rng::with_seed(0), 6_000);
    store.commit(put(key(STATE, 0), &value)).unwrap();

    let before = flash.contents();
    store.commit(batch([(key(STATE, 0), Some(value.clone())), (key(STATE, 1), None)])).unwrap();
    assert!(flash.contents() == before);

    value[3_000] ^= 1;
    store.commit(put(key(STATE, 0), &value)).unwrap();
    let written = flash.contents().iter().zip(before).filter(|&(&now, then)| now != then).count();
    assert!((128..200).contains(&written), "{written}");
}

#[test]
fn wear_is_even_though_most_records_never_change() {
    let (flash, mut rng) = (SimulatedFlash::<1024, 4>::with_pages(12), Rng::with_seed(0));
    let mut store = FlashStore::open(flash.clone()).unwrap();
    store.commit(put(key(STATE, 0), &random(&mut rng, 4_000))).unwrap();
    for _ in 0..400 {
        store.commit(put(key(STATE, 1), &random(&mut rng, 60))).unwrap();
    }
    let erases = flash.erases();
    let (least, most) = (erases.iter().min().unwrap(), erases.iter().max().unwrap());
    assert!(*least > 5 && most - least <= 1, "{erases:?}");
}

#[test]
fn a_full_store_refuses_without_writing_and_deletes_make_room() {
    for len in [0, 83, 1_500] {
        let flash = SimulatedFlash::<1024, 4>::with_pages(12);
        let mut store = FlashStore::open(flash.clone()).unwrap();
        let mut fill = |kind, len| {
            let mut add = |&number: &u16| match store.commit(put(key(kind, number), &vec![1; len]))
            {
                Err(FlashError::Full) => false,
                other => other.map(|()| true).unwrap(),
            };
            (0..).take_while(&mut add).map(|number| key(kind, number)).collect::<Vec<_>>()
        };
        let (messages, others) = (fill(MESSAGE, len), fill(STATE, 0));
        assert!(!messages.is_empty() && others.len() > 20, "messages leave room for the rest");

        let operations = flash.operations();
        assert_eq!(store.commit(put(key(STATE, 999), &[])), Err(FlashError::Full));
        assert_eq!(flash.operations(), operations);
        assert_eq!(read_all(&mut store).len(), messages.len() + others.len());

        let mut store = FlashStore::open(flash).unwrap();
        for key in messages.into_iter().chain(others) {
            store.commit(batch([(key, None)])).unwrap();
        }
        store.commit(put(key(MESSAGE, 0), &vec![2; len])).unwrap();
        assert_eq!(read_all(&mut store), [(key(MESSAGE, 0), vec![2; len])].into());
    }
}

#[test]
fn what_was_deleted_cannot_be_read_after_one_turn_of_the_ring_or_a_scrub() {
    for scrubs in [false, true] {
        let (flash, mut rng) = (SimulatedFlash::<1024, 4>::with_pages(6), Rng::with_seed(0));
        let [deleted, replaced, kept] = [(); 3].map(|()| random(&mut rng, 400));
        let mut store = FlashStore::open(flash.clone()).unwrap();
        store.commit(put(key(STATE, 0), &deleted)).unwrap();
        store.commit(put(key(STATE, 1), &replaced)).unwrap();
        store.commit(batch([(key(STATE, 1), Some(kept.clone())), (key(STATE, 0), None)])).unwrap();
        assert!(holds(&flash.contents(), &deleted));

        if scrubs {
            store.scrub().unwrap();
        }
        while !scrubs && flash.erases().iter().any(|&erases| erases < 2) {
            store.commit(put(key(STATE, 2), &random(&mut rng, 20))).unwrap();
        }
        let chip = flash.contents();
        assert!(!holds(&chip, &deleted) && !holds(&chip, &replaced));
        assert_eq!(read_all(&mut FlashStore::open(flash).unwrap())[&key(STATE, 1)], kept);
    }
}

#[test]
fn a_piece_that_decays_harms_only_its_record() {
    let (flash, mut rng) = (SimulatedFlash::new(4), Rng::with_seed(0));
    let [decaying, sound] = [(); 2].map(|()| random(&mut rng, 400));
    let mut store = FlashStore::open(flash.clone()).unwrap();
    store.commit(put(key(STATE, 0), &decaying)).unwrap();
    store.commit(put(key(STATE, 1), &sound)).unwrap();
    flash.alter(|chip| {
        let at = chip.windows(8).position(|window| window == &decaying[100..108]).unwrap();
        chip[at] ^= 1;
    });

    let mut store = FlashStore::open(flash).unwrap();
    let found = read_all(&mut store);
    assert!(found[&key(STATE, 0)] != decaying && found[&key(STATE, 1)] == sound);
    assert_eq!(store.usage().lost_pieces, 1);
    store.commit(put(key(STATE, 0), &decaying)).unwrap();
    assert_eq!(read_all(&mut store)[&key(STATE, 0)], decaying);
}

#[test]
fn another_format_is_refused_untouched_and_anything_else_is_erased() {
    let flash = SimulatedFlash::new(4);
    flash.alter(|chip| Rng::with_seed(0).fill(chip));
    assert_eq!(read_all(&mut FlashStore::open(flash.clone()).unwrap()), Records::new());
    assert_eq!(flash.contents()[..8], *b"\x01\xferpleaf");

    flash.alter(|chip| chip[4096..][..2].copy_from_slice(&[2, !2]));
    flash.alter(|chip| chip[0] = 0xff);
    let operations = flash.operations();
    assert_eq!(FlashStore::open(flash.clone()).err(), Some(FlashError::Format(2)));
    assert_eq!(flash.operations(), operations);
}

#[test]
fn a_store_stays_in_its_range_which_must_be_whole_pages() {
    let flash = SimulatedFlash::new(6);
    for range in [0..3 * 4096, 1..5 * 4096, 0..7 * 4096] {
        assert_eq!(FlashStore::open_in(flash.clone(), range).err(), Some(FlashError::Geometry));
    }
    FlashStore::open_in(flash.clone(), 4096..5 * 4096).unwrap().scrub().unwrap();
    assert_eq!(flash.erases(), [0, 2, 2, 2, 2, 0]);
}

#[test]
fn a_bit_that_decays_in_free_space_fails_one_commit_and_spoils_no_record() {
    for at in 100..300 {
        let chip = SimulatedFlash::new(4);
        let mut store = FlashStore::open(chip.clone()).unwrap();
        store.commit(put(key(STATE, 0), b"first")).unwrap();
        let end = chip.contents()[..2_048].iter().rposition(|&byte| byte != 0xff).unwrap();
        chip.alter(|bytes| bytes[end + at] ^= 1);

        let write = || put(key(MESSAGE, 0), &[7; 400]);
        store.commit(write()).or_else(|_| store.commit(write())).unwrap();
        let records = read_all(&mut FlashStore::open(chip).unwrap());
        assert_eq!(Vec::from_iter(records.into_values()), [vec![7; 400], b"first".into()], "{at}");
    }
}

#[test]
fn a_bit_that_decays_where_a_page_will_be_marked_stops_nothing() {
    for marker in [4_096 + 16, 2 * 4_096 - 1] {
        let chip = SimulatedFlash::new(4);
        let mut store = FlashStore::open(chip.clone()).unwrap();
        chip.alter(|bytes| bytes[marker] ^= 1);
        for round in 1..40 {
            store.commit(put(key(STATE, 0), &[round; 400])).unwrap();
        }
        assert_eq!(read_all(&mut FlashStore::open(chip).unwrap())[&key(STATE, 0)], [39; 400]);
    }
}
