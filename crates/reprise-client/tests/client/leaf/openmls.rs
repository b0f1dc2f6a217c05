//! A phone whose MLS is OpenMLS. It shares the formats and a bare courier with ours, and no rule.

use std::{mem, sync::LazyLock, time::SystemTime};

use openmls::prelude::{tls_codec::Deserialize, *};
use openmls_basic_credential::SignatureKeyPair;
use openmls_rust_crypto::OpenMlsRustCrypto;
use reprise_client::{Capacity, Label, Message, Named, Outcome, Timestamp, link::Packet};
use reprise_courier::{
    Courier, Input, LinkId, LinkInfo, Mtu, Opening, Output, Reassembly,
    store::{MemoryStore, Store},
};
use reprise_leaf::wire::{Greeting, Hello, Intent, Tunnel, Word, packets};
use reprise_node::wire::{Body, Control, Letter, Sealed, decode, encode};
use reprise_seal::{Address, Envelope, Guard, Heading, Identity, Signed, Time};

use super::{
    phone::Phone,
    world::{DAY, SECOND},
};

const SUITE: Ciphersuite = Ciphersuite::MLS_128_DHKEMX25519_AES128GCM_SHA256_Ed25519;
const LINK: LinkId = LinkId(0);

/// OpenMLS checks a key package against the system's clock, so every story is laid around that.
static NOW: LazyLock<Timestamp> =
    LazyLock::new(|| Timestamp(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64));

pub struct OpenMls {
    identity: Identity,
    leaf: Address,
    mtu: Mtu,
    now: Timestamp,
    mls: Mls,
    label: Option<Label>,
    connection: Option<(Hello, Tunnel)>,
    hellos: u128,
    /// What it repeats until it is answered. With `None` the connection is open.
    asking: Option<Vec<u8>>,
    asked_at: Timestamp,
    reassembly: Reassembly,
    envelope: Envelope,
    guard: Guard,
    courier: Courier,
    store: MemoryStore,
    /// The Welcome to the last group, until the leaf shows that it has joined.
    invitation: Option<Signed>,
    answers: Vec<Packet>,
}

struct Mls {
    provider: OpenMlsRustCrypto,
    signer: SignatureKeyPair,
    groups: Vec<MlsGroup>,
}

impl Mls {
    fn is_last(&self, conversation: &[u8]) -> bool {
        self.groups.last().unwrap().group_id().as_slice() == conversation
    }

    /// `None` if the package is not valid by the system's clock.
    fn invite(&mut self, package: &[u8]) -> Option<Vec<u8>> {
        let Self { provider, signer, .. } = &*self;
        let message = MlsMessageIn::tls_deserialize_exact(package).unwrap();
        let MlsMessageBodyIn::KeyPackage(package) = message.extract() else { panic!() };
        let package = package.validate(provider.crypto(), ProtocolVersion::Mls10).ok()?;
        let config = MlsGroupCreateConfig::builder().ciphersuite(SUITE);
        let config = config.wire_format_policy(MIXED_PLAINTEXT_WIRE_FORMAT_POLICY);
        let config = config.use_ratchet_tree_extension(true).build();
        let credential = CredentialWithKey {
            credential: BasicCredential::new(signer.to_public_vec()).into(),
            signature_key: signer.to_public_vec().into(),
        };
        let mut group = MlsGroup::new(provider, signer, &config, credential).unwrap();
        let (_, welcome, _) = group.add_members(provider, signer, &[package]).unwrap();
        group.merge_pending_commit(provider).unwrap();
        let welcome = &welcome.to_bytes().unwrap();
        let conversation = &group.group_id().to_vec();
        self.groups.push(group);
        Some(encode(&Control::Welcome { conversation, welcome }))
    }

    /// OpenMLS deletes each key that it uses, so this panics if the leaf has used one twice.
    fn process(&mut self, bytes: &[u8]) -> Vec<u8> {
        let message = MlsMessageIn::tls_deserialize_exact(bytes).unwrap();
        let message = message.try_into_protocol_message().unwrap();
        let group = self.groups.iter_mut().find(|it| it.group_id() == message.group_id()).unwrap();
        match group.process_message(&self.provider, message).unwrap().into_content() {
            ProcessedMessageContent::ApplicationMessage(message) => message.into_bytes(),
            other => panic!("{other:?}"),
        }
    }

    fn seal(&mut self, groups_back: usize, payload: &[u8]) -> Vec<u8> {
        let group = self.groups.iter_mut().nth_back(groups_back).unwrap();
        let sealed = group.create_message(&self.provider, &self.signer, payload).unwrap();
        encode(&Sealed::Pair(&sealed.to_bytes().unwrap()))
    }

    /// It is never merged.
    fn commit(&mut self) -> Vec<u8> {
        let group = self.groups.last_mut().unwrap();
        let made = group.self_update(&self.provider, &self.signer, <_>::default()).unwrap();
        let (conversation, commit) = (group.group_id().as_slice(), made.commit().to_bytes());
        encode(&Control::Commit { conversation, epoch: 1, commit: &commit.unwrap() })
    }
}

impl OpenMls {
    /// A frame with nothing but a control frame, for the leaf alone.
    pub fn control(&self, stamp: Time, control: &Control) -> Vec<Packet> {
        let signed = Signed::new(&self.identity, self.leaf, stamp, encode(control));
        self.letter(vec![signed], Body::Nothing)
    }

    pub fn commit(&mut self) -> Vec<Packet> {
        let commit = self.mls.commit();
        self.letter(vec![self.sign(commit)], Body::Nothing)
    }

    /// Seals it in the conversation that is so many before the last.
    pub fn send_in_past(&mut self, conversations: usize, message: Message) {
        let sealed = self.mls.seal(conversations, message.payload());
        let id = self.courier.send(self.now, self.leaf.peer(), message.needs_sealing()).unwrap();
        self.courier.seal(id, sealed).unwrap();
    }

    pub fn letter(&self, controls: Vec<Signed>, body: Body) -> Vec<Packet> {
        let envelope = self.envelope.wrap(&encode(&Letter { controls, body }));
        packets(self.wrap(&Word::Packet(&envelope)), self.mtu).collect()
    }

    fn wrap(&self, word: &Word) -> Vec<u8> {
        self.connection.as_ref().unwrap().1.wrap(word)
    }

    fn date(&self) -> Time {
        Time(self.now.0 / 1_000)
    }

    fn sign(&self, control: Vec<u8>) -> Signed {
        Signed::new(&self.identity, self.leaf, self.date(), control)
    }

    fn ask(&mut self, frame: Vec<u8>) {
        self.courier.handle(self.now, Input::LinkDown(LINK));
        (self.asking, self.asked_at) = (Some(frame), Timestamp(0));
    }

    fn knock(&mut self) {
        self.answers.clear();
        self.connection = None;
        self.ask(Greeting::Knock.encode());
    }

    fn open(&mut self) {
        self.asking = None;
        self.courier.handle(self.now, Input::LinkUp(LINK, LinkInfo::to(self.leaf.peer())));
    }

    fn hear(&mut self, frame: &[u8]) -> Option<()> {
        if let Some(Greeting::Challenge { challenge, connection }) = Greeting::decode(frame) {
            let ours = self.connection.as_ref().map(|(hello, _)| hello);
            let is_news = ours.is_none_or(|it| it.challenge != challenge && it.tag() != connection);
            return is_news.then(|| self.say_hello(challenge));
        }
        let (hello, tunnel) = self.connection.as_ref()?;
        let awaits_hello = self.asking.as_ref().is_some_and(|it| Greeting::decode(it).is_some());
        match Word::decode(&tunnel.open(frame)?).unwrap() {
            Word::Admitted { .. } if awaits_hello && hello.intent == Intent::Talk => self.open(),
            Word::Admitted { package, .. } if awaits_hello => {
                let welcome = self.mls.invite(package).unwrap();
                self.ask(self.wrap(&Word::Welcome(self.sign(welcome))));
            }
            Word::Joined(confirmation) if self.asking.is_some() => {
                assert_eq!(self.mls.process(confirmation), b"paired");
                self.label = None;
                self.open();
            }
            Word::Packet(envelope) if self.asking.is_none() => self.hear_letter(envelope),
            Word::Rebuffed(why) => panic!("{why}"),
            _ => {}
        }
        Some(())
    }

    fn say_hello(&mut self, challenge: [u8; 16]) {
        self.hellos += 2;
        let intent = self.label.as_ref().map(|it| Intent::pair(it, &challenge, self.address()));
        let (nonce, phone) = (self.hellos.to_le_bytes(), self.address().to_bytes());
        let intent = intent.unwrap_or(Intent::Talk);
        let hello = Hello { challenge, nonce, phone, date: self.date(), intent };
        self.connection = Some((hello.clone(), Tunnel::new(&self.identity, self.leaf, &hello)));
        self.ask(hello.sign(&self.identity, self.leaf).encode());
    }

    fn hear_letter(&mut self, envelope: &[u8]) {
        let letter = self.envelope.open(envelope).unwrap();
        let Letter { controls, body } = decode(&letter).unwrap();
        for signed in controls {
            match decode(&signed.body).unwrap() {
                Control::Invite { package, .. } => {
                    let (ends, date) = ((self.leaf, self.address()), self.date());
                    if self.invitation.is_none()
                        && self.guard.admit(&signed, ends, date, 7 * DAY).is_ok()
                    {
                        self.invitation = self.mls.invite(package).map(|it| self.sign(it));
                    }
                    if let Some(welcome) = self.invitation.clone() {
                        self.answers.extend(self.letter(vec![welcome], Body::Nothing));
                    }
                }
                Control::Reached { conversation, .. } if self.mls.is_last(conversation) => {
                    self.invitation = None;
                }
                Control::Lost { .. } => panic!("the leaf could not follow"),
                _ => {}
            }
        }
        let Body::Courier(frame) = body else { return };
        self.courier.handle_frame(self.now, LINK, frame, &mut |_, sealed| {
            let Ok(Sealed::Pair(mls)) = decode(sealed) else { panic!() };
            self.invitation.take_if(|_| self.mls.is_last(&Heading::of(mls).unwrap().group));
            Opening::Opened(self.mls.process(mls))
        });
    }

    fn drain_courier(&mut self) -> Vec<Packet> {
        let mut sent = mem::take(&mut self.answers);
        while let Some(output) = self.courier.poll() {
            match output {
                Output::Transmit { packet, .. } => {
                    sent.extend(self.letter(vec![], Body::Courier(&packet)));
                }
                Output::Commit(batch) => {
                    self.store.commit(batch).unwrap();
                    self.courier.handle(self.now, Input::Committed);
                }
                _ => {}
            }
        }
        sent
    }
}

impl Phone for OpenMls {
    fn dates() -> Vec<Timestamp> {
        // A week ago, so that the key packages of the days that follow are valid too.
        vec![Timestamp(NOW.0 - 7 * DAY.as_millis() as u64)]
    }

    fn new(now: Timestamp, leaf: Address, mtu: Mtu) -> Self {
        let identity = Identity::from_secret([7; 32]);
        let (secret, public) = (identity.secret().into(), identity.address().to_bytes().into());
        let signer = SignatureKeyPair::from_raw(SignatureScheme::ED25519, secret, public);
        let mut phone = Self {
            envelope: Envelope::between(&identity, leaf),
            identity,
            leaf,
            mtu,
            now,
            mls: Mls { provider: OpenMlsRustCrypto::default(), signer, groups: Vec::new() },
            label: None,
            connection: None,
            hellos: 0,
            asking: None,
            asked_at: now,
            reassembly: Reassembly::default(),
            guard: Guard::default(),
            courier: Courier::new(<_>::default(), 0),
            store: MemoryStore::new(),
            invitation: None,
            answers: Vec::new(),
        };
        phone.restart();
        phone
    }

    fn address(&self) -> Address {
        self.identity.address()
    }

    fn pair(&mut self, _: Timestamp, label: &Label) {
        self.label = Some(label.clone());
        self.knock();
    }

    fn is_paired(&self) -> bool {
        self.label.is_none() && !self.mls.groups.is_empty()
    }

    fn exchange(&mut self, now: Timestamp, arrived: Vec<Packet>) -> Vec<Packet> {
        self.now = now;
        self.courier.handle(now, Input::Tick);
        for packet in arrived {
            let frame = self.reassembly.complete(&packet, Capacity { count: 64, bytes: 1 << 20 });
            frame.and_then(|frame| self.hear(&frame));
        }
        let mut sent = self.drain_courier();
        if now.since(self.asked_at) >= if self.asking.is_some() { SECOND } else { 15 * SECOND } {
            let frame = self.asking.clone().unwrap_or_else(|| self.wrap(&Word::Probe(0)));
            sent.extend(packets(frame, self.mtu));
            self.asked_at = now;
        }
        sent
    }

    fn send(&mut self, now: Timestamp, message: Message) {
        self.now = now;
        self.send_in_past(self.invitation.is_some().into(), message);
    }

    fn read(&mut self) -> Vec<String> {
        let messages: Vec<_> = self.courier.inbox().cloned().collect();
        assert!(messages.iter().all(|message| self.courier.confirm(message.id)));
        messages.into_iter().map(|message| String::from_utf8(message.payload).unwrap()).collect()
    }

    fn outcomes(&mut self) -> Vec<Outcome> {
        let events: Vec<_> = self.courier.settled().cloned().collect();
        assert!(events.iter().all(|event| self.courier.confirm_settled(event.id)));
        events.into_iter().map(|event| event.outcome).collect()
    }

    fn restart(&mut self) {
        self.drain_courier();
        let config = reprise_courier::Config { window: 4.try_into().unwrap(), ..<_>::default() };
        self.courier = Courier::new(config, self.hellos as u64);
        self.store.restore(&mut self.courier).unwrap();
        self.store.load_into(&mut self.courier, self.leaf.peer()).unwrap();
        self.knock();
    }
}
