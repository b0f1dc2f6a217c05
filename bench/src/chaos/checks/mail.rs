//! Every message arrives, and none comes back once it is removed. The relay forgets what it has
//! delivered, so one that was offered again after that may rightly come again.

use anyhow::Result;

use super::Count;
use crate::chaos::{
    load::mail::{Recipient, Sent},
    scene::Scene,
};

pub fn check(scene: &Scene, pairs: &mut [(Sent, Recipient)]) -> Result<Count> {
    let mut count = Count::default();
    for (Sent(offers), recipient) in pairs {
        recipient.empty_the_mailbox(scene)?;
        count.doubled += recipient.came_back;
        for (serial, &offers) in (0..).zip(&*offers) {
            let copies = recipient.copies.get(&serial).map_or(0, |tags| tags.len() as u64);
            count.acknowledged += 1;
            count.lost += u64::from(copies == 0);
            count.doubled += copies.saturating_sub(if recipient.is_away() { 1 } else { offers });
        }
    }
    Ok(count)
}
