//! A node with OpenMLS as the other member. Only the envelope and the courier around it are ours.

use std::time::SystemTime;

use openmls::prelude::{tls_codec::Deserialize, *};
use openmls_basic_credential::SignatureKeyPair;
use openmls_rust_crypto::OpenMlsRustCrypto;
use reprise_courier::{
    self as courier, Courier, Opening,
    store::{MemoryStore, Store},
};
use reprise_node::wire::{Body, Control, Letter, Sealed, decode, encode};
use reprise_seal::{Envelope, Group, Identity, Keyring, Refusal, Signed, Time};

use crate::util::{ALICE, BOB, CAROL, DAY, Device, LinkInfo, Message, Named, Net, Timestamp, link};

const SUITE: Ciphersuite = Ciphersuite::MLS_128_DHKEMX25519_AES128GCM_SHA256_Ed25519;

/// Bob.
struct Other {
    provider: OpenMlsRustCrypto,
    signer: SignatureKeyPair,
    identity: Identity,
    group: Option<MlsGroup>,
    courier: Courier,
    envelope: Envelope,
    controls: Vec<Vec<u8>>,
    read: Vec<String>,
}

/// OpenMLS reads the system's clock, so the node is given that instant.
fn pair() -> (Net, Other) {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let mut net = Net::at(Timestamp(now), |_, _| {});
    let (alice, identity) = (net[ALICE].address, net[BOB].identity.clone());
    let (secret, public) = (identity.secret().into(), identity.address().to_bytes().into());
    let mut other = Other {
        provider: OpenMlsRustCrypto::default(),
        signer: SignatureKeyPair::from_raw(SignatureScheme::ED25519, secret, public),
        group: None,
        courier: Courier::new(<_>::default(), 0),
        envelope: Envelope::between(&identity, alice),
        identity,
        controls: Vec::new(),
        read: Vec::new(),
    };
    MemoryStore::new().load_into(&mut other.courier, alice.peer()).unwrap();
    let up = courier::Input::LinkUp(link(ALICE), LinkInfo::to(alice.peer()));
    other.courier.handle(Timestamp(now), up);
    net[ALICE].link_up(link(BOB), LinkInfo::to(other.identity.address().peer()));
    (net, other)
}

fn parse(bytes: &[u8]) -> MlsMessageBodyIn {
    MlsMessageIn::tls_deserialize_exact(bytes).unwrap().extract()
}

fn process(
    group: &mut MlsGroup,
    provider: &OpenMlsRustCrypto,
    bytes: &[u8],
) -> ProcessedMessageContent {
    let message = MlsMessageIn::tls_deserialize_exact(bytes).unwrap().try_into_protocol_message();
    group.process_message(provider, message.unwrap()).unwrap().into_content()
}

impl Other {
    fn credential(&self) -> CredentialWithKey {
        let key = self.signer.to_public_vec();
        CredentialWithKey {
            credential: BasicCredential::new(key.clone()).into(),
            signature_key: key.into(),
        }
    }

    fn config() -> MlsGroupCreateConfig {
        let config = MlsGroupCreateConfig::builder().ciphersuite(SUITE).max_past_epochs(1);
        let config = config.wire_format_policy(MIXED_PLAINTEXT_WIRE_FORMAT_POLICY);
        config.use_ratchet_tree_extension(true).build()
    }

    fn epoch(&self) -> u64 {
        self.group.as_ref().unwrap().epoch().as_u64()
    }

    fn on_control(&mut self, control: Control) {
        let Self { provider, signer, .. } = &*self;
        match control {
            Control::Ask(_) => {
                let package =
                    KeyPackage::builder().build(SUITE, provider, signer, self.credential());
                let package = MlsMessageOut::from(package.unwrap().key_package().clone());
                self.controls.push(encode(&Control::Keys(&package.to_bytes().unwrap())));
            }
            Control::Keys(package) => {
                let MlsMessageBodyIn::KeyPackage(package) = parse(package) else { panic!() };
                let package = package.validate(provider.crypto(), ProtocolVersion::Mls10).unwrap();
                let mut group =
                    MlsGroup::new(provider, signer, &Self::config(), self.credential()).unwrap();
                let (_, welcome, _) = group.add_members(provider, signer, &[package]).unwrap();
                group.merge_pending_commit(provider).unwrap();
                let (conversation, welcome) =
                    (group.group_id().as_slice(), &welcome.to_bytes().unwrap());
                self.controls.push(encode(&Control::Welcome { conversation, welcome }));
                self.group = Some(group);
            }
            Control::Welcome { welcome, .. } if self.group.is_none() => {
                let MlsMessageBodyIn::Welcome(welcome) = parse(welcome) else { panic!() };
                let staged = StagedWelcome::new_from_welcome(
                    provider,
                    Self::config().join_config(),
                    welcome,
                    None,
                );
                self.group = Some(staged.unwrap().into_group(provider).unwrap());
            }
            Control::Commit { epoch, commit, .. } if epoch == self.epoch() => {
                let group = self.group.as_mut().unwrap();
                let ProcessedMessageContent::StagedCommitMessage(staged) =
                    process(group, &self.provider, commit)
                else {
                    panic!()
                };
                group.merge_staged_commit(&self.provider, *staged).unwrap();
            }
            Control::Lost { .. } => panic!("the node could not follow"),
            _ => {}
        }
    }

    fn update_keys(&mut self) {
        let (epoch, group) = (self.epoch(), self.group.as_mut().unwrap());
        let made = group.self_update(&self.provider, &self.signer, <_>::default()).unwrap();
        group.merge_pending_commit(&self.provider).unwrap();
        let (conversation, commit) =
            (group.group_id().as_slice(), &made.commit().to_bytes().unwrap());
        self.controls.push(encode(&Control::Commit { conversation, epoch, commit }));
    }

    fn say(&mut self, alice: &Device, text: &str) {
        let group = self.group.as_mut().unwrap();
        let sealed = group.create_message(&self.provider, &self.signer, text.as_bytes()).unwrap();
        let message = Message::new(encode(&Sealed::Pair(&sealed.to_bytes().unwrap())));
        self.courier.send(alice.now, alice.address.peer(), message).unwrap();
    }

    fn talk(&mut self, alice: &mut Device) {
        for _ in 0..4 {
            alice.intercept().iter().for_each(|packet| self.hear(alice.now, packet));
            let sign =
                |body| Signed::new(&self.identity, alice.address, Time(alice.now.0 / 1_000), body);
            let controls = self.controls.drain(..).map(sign).collect();
            let mut letters = vec![encode(&Letter { controls, body: Body::Nothing })];
            while let Some(output) = self.courier.poll() {
                match output {
                    courier::Output::Transmit { packet, .. } => {
                        letters.push(encode(&Letter {
                            controls: vec![],
                            body: Body::Courier(&packet),
                        }));
                    }
                    _ => self.courier.handle(alice.now, courier::Input::Committed),
                }
            }
            alice.hear(link(BOB), &Vec::from_iter(letters.iter().map(|it| self.envelope.wrap(it))));
        }
    }

    fn hear(&mut self, now: Timestamp, packet: &[u8]) {
        let letter = self.envelope.open(packet).unwrap();
        let Letter { controls, body } = decode(&letter).unwrap();
        controls.iter().for_each(|signed| self.on_control(decode(&signed.body).unwrap()));
        let Body::Courier(frame) = body else { return };
        self.courier.handle_frame(now, link(ALICE), frame, &mut |_, sealed| {
            let Ok(Sealed::Pair(mls)) = decode(sealed) else { panic!() };
            let content = process(self.group.as_mut().unwrap(), &self.provider, mls);
            let ProcessedMessageContent::ApplicationMessage(message) = content else { panic!() };
            self.read.push(String::from_utf8(message.into_bytes()).unwrap());
            Opening::Opened(Vec::new())
        });
    }
}

/// A message each way, each of them acknowledged.
#[track_caller]
fn converse(net: &mut Net, other: &mut Other) {
    let id = net.say(ALICE, BOB, "from the node");
    other.talk(&mut net[ALICE]);
    other.say(&net[ALICE], "from OpenMLS");
    other.talk(&mut net[ALICE]);
    assert_eq!(std::mem::take(&mut other.read), ["from the node"]);
    assert_eq!(net[ALICE].read(), ["from OpenMLS"]);
    assert_eq!(net[ALICE].outcomes(), [(id, crate::util::delivered())]);
    assert_eq!((other.courier.outbox().count(), net[ALICE].refusals()), (0, vec![]));
}

fn update_each_side(net: &mut Net, other: &mut Other, openmls_first: bool) {
    for is_openmls in [openmls_first, !openmls_first] {
        let before = other.epoch();
        if is_openmls {
            other.update_keys();
        } else {
            net[ALICE].pass(DAY);
        }
        converse(net, other);
        assert_eq!(other.epoch(), before + 1);
    }
}

#[test]
fn openmls_is_invited() {
    let (mut net, mut other) = pair();
    converse(&mut net, &mut other);
    update_each_side(&mut net, &mut other, true);
}

#[test]
fn openmls_invites() {
    let (mut net, mut other) = pair();
    other.controls.push(encode(&Control::Ask(0)));
    other.talk(&mut net[ALICE]);
    converse(&mut net, &mut other);
    update_each_side(&mut net, &mut other, false);
}

#[test]
fn a_leaf_that_lives_over_90_days_is_refused_in_a_package_a_commit_and_a_welcome() {
    for (days, expected) in [(89, None), (91, Some(Refusal::Invalid))] {
        let (net, other) = pair();
        let (Other { provider, signer, .. }, now) = (&other, Time(net[ALICE].now.0 / 1_000));
        let bytes = |message: MlsMessageOut| message.to_bytes().unwrap();
        let mut group =
            MlsGroup::new(provider, signer, &Other::config(), other.credential()).unwrap();
        let mut add = |package: &[u8]| {
            let MlsMessageBodyIn::KeyPackage(package) = parse(package) else { panic!() };
            let package = package.validate(provider.crypto(), ProtocolVersion::Mls10).unwrap();
            let (commit, welcome, _) = group.add_members(provider, signer, &[package]).unwrap();
            group.merge_pending_commit(provider).unwrap();
            (bytes(commit), bytes(welcome))
        };
        let mut keyring = Keyring::default();
        let [early, late] = [ALICE, CAROL].map(|who| net[who].node.device());
        let [first, last] = [early, late].map(|device| keyring.one_time(device, now).unwrap());
        let (_, welcome) = add(first.as_bytes());
        let (mut joined, inviter) = Group::join(early, &mut keyring, &welcome, now).unwrap();

        let key = SignatureKeyPair::new(SUITE.signature_algorithm()).unwrap();
        let credential = CredentialWithKey {
            credential: BasicCredential::new(key.to_public_vec()).into(),
            signature_key: key.to_public_vec().into(),
        };
        let lasting = KeyPackage::builder().key_package_lifetime(Lifetime::new(days * 86_400));
        let lasting = lasting.build(SUITE, provider, &key, credential).unwrap();
        let lasting = bytes(lasting.key_package().clone().into());
        assert_eq!(reprise_seal::KeyPackage::read(&lasting).err(), expected);
        assert_eq!(joined.apply(inviter, &add(&lasting).0, now).err(), expected);
        let (_, welcome) = add(last.as_bytes());
        assert_eq!(Group::join(late, &mut keyring, &welcome, now).err(), expected);
    }
}
