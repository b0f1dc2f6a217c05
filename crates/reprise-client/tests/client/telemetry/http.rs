use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
    time::Duration,
};

use reprise_client::telemetry::{Answer, Error, Ingest, Uplink};

/// Posts to a server of one answer, and returns the headers that it saw too.
fn exchange(answer: &str) -> (Answer, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/base/", listener.local_addr().unwrap());
    thread::scope(|scope| {
        let server = scope.spawn(|| {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            stream.read_exact(&mut [0; 5]).unwrap();
            write!(stream.get_mut(), "{answer}\r\ncontent-length: 0\r\n\r\n").unwrap();
            head
        });
        (Ingest::new(&url, "secret").unwrap().post(b"batch"), server.join().unwrap())
    })
}

#[test]
fn a_request_has_the_key_and_nothing_about_the_device() {
    let (answer, mut head) = exchange("HTTP/1.1 204 No Content");
    head.retain(|line| !line.starts_with("host: "));
    head.sort();
    let expected = [
        "POST /base/v1/telemetry HTTP/1.1",
        "authorization: Bearer secret",
        "content-length: 5",
        "content-type: application/vnd.reprise.telemetry",
    ];
    assert_eq!((answer, head), (Answer::status(204), expected.map(String::from).to_vec()));
}

#[test]
fn retry_after_is_read_in_both_forms_and_no_redirect_is_followed() {
    let after = |code, secs| Answer::Status { code, retry_after: Some(Duration::from_secs(secs)) };
    let dated = |until: &str| {
        format!("HTTP/1.1 503 Busy\r\ndate: Sun, 06 Nov 1994 08:49:37 GMT\r\nretry-after: {until}")
    };
    for (sent, understood) in [
        ("HTTP/1.1 429 Slow\r\nretry-after: 7", after(429, 7)),
        ("HTTP/1.1 429 Slow\r\nretry-after: 99999999999999999999", after(429, u64::MAX)),
        ("HTTP/1.1 429 Slow\r\nretry-after: +7", Answer::status(429)),
        (&dated("Sun, 06 Nov 1994 08:51:37 GMT"), after(503, 120)),
        (&dated("Sunday, 06-Nov-94 08:51:37 GMT"), after(503, 120)),
        (&dated("Sun Nov  6 08:51:37 1994"), after(503, 120)),
        ("HTTP/1.1 429 Slow\r\nretry-after: soon", Answer::status(429)),
        ("HTTP/1.1 302 Found\r\nlocation: /portal", Answer::status(302)),
        ("not HTTP", Answer::Lost),
    ] {
        assert_eq!(exchange(sent).0, understood, "{sent}");
    }
}

#[test]
fn https_starts_with_a_handshake_and_never_with_the_key() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let ingest = Ingest::new(&format!("https://{}", listener.local_addr().unwrap()), "secret");
    let post = thread::spawn(move || ingest.unwrap().post(b"batch"));
    let mut record_type = [0];
    listener.accept().unwrap().0.read_exact(&mut record_type).unwrap();
    assert_eq!((record_type, post.join().unwrap()), ([22], Answer::Lost));
}

#[test]
fn an_address_or_a_key_that_cannot_work_is_refused_at_once() {
    let good = "https://scores.example";
    for (server, key) in
        [("", "k"), ("scores.example", "k"), ("ftp://a", "k"), ("http://a/?b", "k"), (good, "k\n")]
    {
        assert!(matches!(Ingest::new(server, key), Err(Error::InvalidIngest(_))), "{server}");
    }
}
