//! A leaf's flash, and the store of the phone that it is paired with.

use std::{fs, path::Path};

use reprise_client::Message;
use reprise_courier::store::{Batch, Store};
use reprise_leaf::{
    Config,
    flash::{FlashStore, SimulatedFlash},
};

use super::{
    phone::Phone,
    world::{DATES, DELIVERED, Plan, SECOND, WIDE, World, start},
};
use crate::fixtures::{Fixture, newer_record};

const PAGES: usize = 8;

fn world_in(folder: &Path, flash: SimulatedFlash, boots: u64) -> World {
    let mut world: World = World::new(Plan { flash, boots, ..Plan::at(DATES[1]) });
    world.phone.move_to(&folder.join("phone"));
    world
}

fn flash_in(folder: &Path) -> SimulatedFlash {
    let flash = SimulatedFlash::new(PAGES);
    flash.alter(|chip| chip.copy_from_slice(&fs::read(folder.join("flash")).unwrap()));
    flash
}

fn make(folder: &Path) {
    let mut world = world_in(folder, SimulatedFlash::new(PAGES), 0);
    world.pair();
    world.phone.send(world.now, Message::new("unread"));
    world.send("ended");
    world.until(|world| world.leaf.settled().count() + world.leaf.inbox().count() == 2);
    assert_eq!(
        (world.phone.read(), world.phone.outcomes()),
        (vec!["ended".into()], vec![DELIVERED])
    );
    fs::write(folder.join("conversation"), world.leaf.conversation().unwrap()).unwrap();
    world.apart(|world| {
        world.send("first");
        world.send("second");
    });
    world.phone.client.close();
    fs::write(folder.join("flash"), world.flash.contents()).unwrap();
}

#[test]
fn every_fixture_is_whole_and_still_works() {
    for fixture in Fixture::all("leaf", make) {
        let folder = fixture.copy();
        let mut world = world_in(folder.path(), flash_in(folder.path()), 1);
        world.now = world.now.after(600 * SECOND);
        assert!(world.leaf.phones().eq([world.phone.address()]) && world.phone.is_paired());
        assert_eq!(world.read(), ["unread"]);
        assert!(matches!(&world.events()[..], [(_, outcome)] if *outcome == DELIVERED));

        let waiting = Vec::from_iter(world.leaf.outbox().map(|message| (message.id, DELIVERED)));
        world.until(|world| world.leaf.settled().count() == 2);
        assert_eq!(
            (world.events(), world.phone.read()),
            (waiting, vec!["first".into(), "second".into()])
        );
        world.converse(1);
        let conversation = fs::read(folder.path().join("conversation")).unwrap();
        assert_eq!(world.leaf.conversation(), Some(conversation));
    }
}

#[test]
fn a_newer_flash_or_record_is_refused_by_name_and_left_untouched() {
    let newer_pages = |flash: &SimulatedFlash| {
        flash.alter(|chip| {
            chip.chunks_mut(4096).for_each(|page| page[..2].copy_from_slice(&[2, !2]))
        });
    };
    let newer_record = |flash: &SimulatedFlash| {
        let mut store = FlashStore::open(flash.clone()).unwrap();
        let peer = store.peers_needed_at_start().unwrap().pop().unwrap();
        let (key, _) = store.records_of(peer).unwrap().remove(0);
        let records = vec![(key, Some(newer_record()))];
        store.commit(Batch { records, ..Batch::default() }).unwrap();
    };
    let folder = Fixture::stored("leaf", 1).unwrap().copy();
    for upgrade in [newer_pages, newer_record] {
        let flash = flash_in(folder.path());
        upgrade(&flash);
        let before = flash.contents();
        let refusal = start(&Config::default(), &flash, WIDE, 1).err().unwrap().to_string();
        assert!(refusal.contains("a newer release of Reprise"), "{refusal}");
        assert!(flash.contents() == before, "the flash was changed");
    }
}
