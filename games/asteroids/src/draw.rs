//! The scene that `view/scene.ts` reads: a header, then records of eight words.

use reprise_game::Scene;

use crate::{Body, World, enemies::Kind, player::KILLS_PER_MULTIPLIER};

enum Record {
    Rock,
    Enemy,
    Shot,
    Bolt,
    Pickup,
    Event,
}

impl World {
    pub(crate) fn describe(&self, scene: &mut Scene) {
        self.describe_header(scene);
        let mut push = |record, Body { place, velocity, radius }, [first, second]: [u32; 2]| {
            let [x, y, dx, dy] = [place.x, place.y, velocity.x, velocity.y].map(i32::from);
            scene.push(&[record as i32, x, y, dx, dy, radius.into(), first as i32, second as i32]);
        };
        for (body, rock) in self.rocks.iter() {
            push(Record::Rock, body, [rock.look.into(), self.frame - rock.born_at]);
        }
        for (body, enemy) in self.enemies.iter() {
            push(Record::Enemy, body, [enemy.kind as u32, self.frames_until(enemy.acts_at)]);
        }
        for (body, shot) in self.shots.iter() {
            push(Record::Shot, body, [0, self.frames_until(shot.gone_at)]);
        }
        for (body, bolt) in self.bolts.iter() {
            push(Record::Bolt, body, [0, self.frames_until(bolt.gone_at)]);
        }
        for (body, pickup) in self.pickups.iter() {
            push(Record::Pickup, body, [pickup.power as u32, self.frames_until(pickup.gone_at)]);
        }
        for event in self.events.iter() {
            let body = Body { place: event.place, ..Body::default() };
            push(Record::Event, body, [event.happening as u32, event.value]);
        }
    }

    fn describe_header(&self, scene: &mut Scene) {
        let Self { player, ship, wave, .. } = self;
        scene.push(&[ship.place.x.into(), ship.place.y.into(), ship.heading.0.into()]);
        let header = [
            self.ship().is_some().into(),
            player.shielded.into(),
            self.frames_until(player.safe_until),
            player.lives,
            player.multiplier(),
            thousandths(player.streak % KILLS_PER_MULTIPLIER, KILLS_PER_MULTIPLIER),
            thousandths(self.frames_until(player.spread_until), self.rules.power_frames),
            thousandths(self.frames_until(player.rapid_until), self.rules.power_frames),
            wave.number,
            self.frame - wave.began_at,
            self.boss().map_or(0, |boss| thousandths(boss.health, self.full_health(Kind::Boss))),
        ];
        scene.push(&header.map(u32::cast_signed));
    }

    fn frames_until(&self, frame: u32) -> u32 {
        frame.saturating_sub(self.frame)
    }
}

fn thousandths(part: u32, whole: u32) -> u32 {
    (u64::from(part) * 1000).div_ceil(whole.into()) as u32
}
