use std::{thread, time::Duration};

use reprise_client::{
    Acknowledge, Answer, Client, Config, Error, Failure, Message, Outcome, SendError, Status,
    WhenFull,
};

use crate::support::*;

fn never_left(reason: Failure) -> Outcome {
    Outcome::Failed { reason, may_have_arrived: false }
}

#[test]
fn one_loop_waits_for_either_kind_and_reads_it_until_it_is_confirmed() {
    let (client, other) = (in_memory(alice()), in_memory(bob()));
    assert!(client.wait(10, Duration::from_millis(5)).unwrap().is_empty());
    join(&client, &other);
    let id = client.send(bob(), Message::new("ping")).unwrap();
    assert_eq!(client.wait(10, PATIENCE).unwrap().settled[0].id, id);
    assert_delivered(&other, &send_numbers(&other, alice(), 3));

    let ready = client.wait(2, PATIENCE).unwrap();
    assert_eq!((ready.received.len(), ready.settled.len()), (2, 1));
    assert_eq!(client.wait(2, NO_WAIT).unwrap(), ready);
    client.confirm_ready(&ready).unwrap();
    assert_eq!(take_texts(&client, 1), ["2"]);
    assert_idle(&client);
}

#[test]
fn an_answer_reaches_the_sender_although_the_receiver_closes_at_once() {
    let mut config = config(bob());
    config.delivery.acknowledge = Acknowledge::WhenAnswered;
    let (sender, receiver) = (in_memory(alice()), Client::in_memory(config).unwrap());
    sender.connect(bob(), receiver.listen("127.0.0.1:0").unwrap().address()).unwrap();
    let id = sender.send(bob(), Message::new("may I?")).unwrap();

    let question = receiver.receive(PATIENCE).unwrap().unwrap();
    receiver.answer(question.id, Answer::Reject("no".into())).unwrap();
    receiver.close();
    assert_eq!(take_event(&sender), (id, Outcome::Rejected { answer: "no".into() }));
}

#[test]
fn a_message_is_listed_until_it_is_cancelled() {
    let client = in_memory(alice());
    let id = client.send(bob(), Message::new("hello").key("k")).unwrap();
    assert_eq!(client.send(bob(), Message::new("again").key("k")).unwrap(), id);
    assert_eq!(client.status(id).unwrap(), Some(Status::Pending(client.outbox().unwrap()[0])));

    assert_eq!([(); 2].map(|()| client.cancel(id).unwrap()), [true, false]);
    assert_eq!(take_event(&client), (id, never_left(Failure::Cancelled)));
    assert_eq!(client.status(id).unwrap(), None);
}

#[test]
fn each_of_many_has_its_own_result_and_reserved_room_is_kept() {
    let mut config = config(alice());
    (config.delivery.outbox.count, config.delivery.when_full) = (3, WhenFull::Refuse);
    let client = Client::in_memory(config).unwrap();
    let [used, released] = [(); 2].map(|()| client.reserve(10).unwrap());

    let messages = [Message::new("a"), Message::new("b"), Message::new("c").into_room(used)];
    let sent = client.send_all(bob(), messages);
    assert!(matches!(sent[..], [Ok(_), Err(Error::Refused(SendError::OutboxFull)), Ok(_)]));
    client.release(released).unwrap();
    client.send(bob(), Message::new("b")).unwrap();
}

#[test]
fn a_deadline_wakes_the_client_unasked() {
    let client = Client::in_memory(Config::default()).unwrap();
    let id = client.send(bob(), Message::new("x").lifetime(Duration::from_millis(30))).unwrap();

    // A timeout on the read would wake it too.
    let ((tell, told), reader) = (std::sync::mpsc::channel(), client.clone());
    thread::spawn(move || tell.send(reader.settled(Duration::MAX)).ok());
    let event = told.recv_timeout(PATIENCE).unwrap().unwrap().unwrap();
    assert_eq!((event.id, event.outcome), (id, never_left(Failure::Expired)));
}

#[test]
fn closing_ends_every_wait_and_refuses_every_call() {
    let client = in_memory(alice());
    thread::scope(|scope| {
        let reading = scope.spawn(|| client.receive(Duration::MAX).map(drop));
        let watching = scope.spawn(|| client.notice(Duration::MAX).map(drop));
        client.close();
        let later = [
            client.send(bob(), Message::new("x")).map(drop),
            client.listen("127.0.0.1:0").map(drop),
        ];
        for result in [reading.join().unwrap(), watching.join().unwrap()].into_iter().chain(later) {
            assert!(matches!(result, Err(Error::Closed)), "{result:?}");
        }
    });
}

#[test]
fn idle_peers_are_unloaded_and_come_back_as_they_were() {
    let client = in_memory(alice());
    let write_to = |n| {
        let id = client.send(peer(n), Message::new("x")).unwrap();
        client.cancel(id).unwrap();
        client.confirm_settled(id).unwrap();
        id.to_bytes()
    };
    let mut next = write_to(1);
    for n in 2..1_100 {
        write_to(n);
    }

    assert!(client.stats().unwrap().courier.loaded_peers < 100);
    *next.last_mut().unwrap() += 1;
    assert_eq!(write_to(1), next);
}
