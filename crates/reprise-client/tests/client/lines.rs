use std::{sync::mpsc, time::Duration};

use reprise_client::{Client, Message, Outcome, Stage, link::Called};

use crate::support::*;

#[test]
fn a_callable_message_settles_by_its_call_and_others_are_not_called() {
    let client = in_memory(alice());
    client.send(bob(), Message::new("by a link")).unwrap();
    let sent = ["yes", "no"].map(|text| client.send(bob(), Message::new(text).callable()).unwrap());
    let answer = |payload: &[u8]| match payload {
        b"yes" => Called::Accepted(b"thanks".into()),
        _ => Called::Rejected(payload.into()),
    };
    client.keep_line(bob(), answer).unwrap();

    assert_eq!(take_event(&client), (sent[0], Outcome::Delivered { answer: b"thanks".into() }));
    assert_eq!(take_event(&client), (sent[1], Outcome::Rejected { answer: b"no".into() }));
    assert_eq!(client.outbox().unwrap().len(), 1);
}

#[test]
fn a_line_backs_off_until_it_is_told_to_call_now_and_is_silent_once_stopped() {
    let (client, (called, calls)) = (in_memory(alice()), mpsc::channel());
    let unreachable = move |_: &[u8]| {
        called.send(()).unwrap();
        Called::Unreachable(Duration::ZERO)
    };
    let line = client.keep_line(bob(), unreachable).unwrap();
    client.send(bob(), Message::new("hello").callable()).unwrap();
    calls.recv().unwrap();
    await_rest(&client);
    assert!(calls.try_recv().is_err());

    client.call_now();
    calls.recv().unwrap();
    await_rest(&client);
    line.stop();
    client.call_now();
    assert_ne!(client.outbox().unwrap()[0].stage, Stage::InFlight);
    assert!(calls.recv().is_err());
}

#[test]
fn a_call_that_panics_does_not_keep_the_next_line_waiting() {
    let client = in_memory(alice());
    client.keep_line(bob(), |_| std::panic::resume_unwind(Box::new(()))).unwrap();
    let id = client.send(bob(), Message::new("hello").callable()).unwrap();
    until(|| client.outbox().unwrap()[0].may_have_arrived);
    await_rest(&client);

    client.keep_line(bob(), |_| Called::Accepted(Vec::new())).unwrap();
    assert_delivered(&client, &[id]);
}

fn await_rest(client: &Client) {
    until(|| client.outbox().unwrap()[0].stage != Stage::InFlight);
}
