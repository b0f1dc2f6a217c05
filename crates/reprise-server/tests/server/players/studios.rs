use std::time::Duration;

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};
use reprise_server::Studio;
use serde_json::{Value, json};

use super::{login, mark_banned, me, set_password};
use crate::util::{Reply, TestApp, TestPlayer, echo};

const ISSUER: &str = "https://id.example.com";
const SECRET: &str = "thirty-two bytes of shared secret";

fn studio(issuer: &str, algorithm: &str, key: &str) -> Result<Studio, String> {
    Studio::new(issuer, &["reprise".into()], algorithm, key).map_err(|error| error.to_string())
}

async fn app_with(studios: Vec<Studio>) -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo("")], |config| config.studios = studios).await
}

async fn app() -> (TestApp, TestPlayer) {
    app_with([ISSUER, "other"].map(|issuer| studio(issuer, "HS256", SECRET).unwrap()).into()).await
}

/// Claims that are good for five minutes, with `changes`. A null takes one away.
fn claims(app: &TestApp, changes: Value) -> Value {
    let expiry = app.now().as_secs() + 300;
    let mut claims = json!({ "iss": ISSUER, "aud": "reprise", "sub": "u1", "exp": expiry });
    let fields = claims.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    claims
}

fn sign(claims: &Value, algorithm: Algorithm, key: &EncodingKey) -> String {
    jsonwebtoken::encode(&Header::new(algorithm), claims, key).unwrap()
}

fn secret(text: &str) -> EncodingKey {
    EncodingKey::from_secret(text.as_bytes()).unwrap()
}

fn jwt(app: &TestApp, changes: Value) -> String {
    sign(&claims(app, changes), Algorithm::HS256, &secret(SECRET))
}

/// A signing key, and its public half as a JWK and as PEM.
fn ed25519(seed: u8) -> (EncodingKey, Value, String) {
    let pkcs8 = [hex::decode("302e020100300506032b657004220420").unwrap(), vec![seed; 32]].concat();
    let key = EncodingKey::from_ed_der(&pkcs8);
    let jwk = json!(Jwk::from_encoding_key(&key, Algorithm::EdDSA).unwrap());
    let public = BASE64_URL_SAFE_NO_PAD.decode(jwk["x"].as_str().unwrap()).unwrap();
    let der =
        BASE64_STANDARD.encode([hex::decode("302a300506032b6570032100").unwrap(), public].concat());
    (key, jwk, format!("-----BEGIN PUBLIC KEY-----\n{der}\n-----END PUBLIC KEY-----"))
}

async fn sign_in(app: &TestApp, jwt: &str) -> Reply {
    Reply::to(login(app, "studio", json!({ "jwt": jwt }))).await
}

async fn link(app: &TestApp, player: &TestPlayer, changes: Value) -> Reply {
    me(app, player, "PUT /studio-login", json!({ "jwt": jwt(app, changes) })).await
}

#[tokio::test]
async fn a_subject_is_one_player_for_each_issuer() {
    let (app, _) = app().await;
    let as_ = async |changes| sign_in(&app, &jwt(&app, changes)).await.expect(201);
    let (first, second) =
        tokio::join!(as_(json!({ "name": "Bob" })), as_(json!({ "name": "Bob" })));
    assert_eq!((first.field("id"), first.field("name")), (second.field("id"), "Bob".into()));
    assert_ne!(as_(json!({ "iss": "other" })).await.field("id"), first.field("id"));

    let badly_named =
        as_(json!({ "sub": "u2", "name": "a\u{202e}b", "aud": ["x", "reprise"] })).await;
    assert_ne!(badly_named.field("id"), first.field("id"));
    assert!(badly_named.field("name").starts_with("Player "));
}

#[tokio::test]
async fn a_jwt_that_is_wrong_in_any_way_is_refused_by_name() {
    let (app, _) = app().await;
    let (good, now) = (claims(&app, json!({})), app.now().as_secs());
    let part = |value: &Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let before = app.dump();
    for (jwt, cause) in [
        ("nonsense".into(), "malformed"),
        (format!("{}.{}.", part(&json!({ "alg": "none" })), part(&good)), "no known algorithm"),
        (sign(&good, Algorithm::HS256, &secret("another secret")), "not signed"),
        (sign(&good, Algorithm::HS512, &secret(SECRET)), "not signed"),
        (jwt(&app, json!({ "iss": "stranger" })), "does not know"),
        (jwt(&app, json!({ "aud": "shop" })), "audience"),
        (jwt(&app, json!({ "aud": null })), "audience"),
        (jwt(&app, json!({ "exp": null })), "`exp`"),
        (jwt(&app, json!({ "sub": null })), "`sub`"),
        (jwt(&app, json!({ "sub": "" })), "subject"),
        (jwt(&app, json!({ "nbf": now + 61 })), "not valid yet"),
    ] {
        let reply = sign_in(&app, &jwt).await.expect_problem(403, "wrong_credentials");
        assert!(reply.field("detail").contains(cause), "{cause}: {}", reply.text());
    }
    assert_eq!(app.dump(), before);

    let jwt = jwt(&app, json!({}));
    app.wait(Duration::from_secs(359));
    sign_in(&app, &jwt).await.expect(201);
    app.wait(Duration::from_secs(1));
    assert!(sign_in(&app, &jwt).await.expect(403).field("detail").contains("expired"));
}

#[tokio::test]
async fn public_keys_come_as_pem_or_a_set_and_are_never_taken_for_secrets() {
    let [(old, _, pem), (new, new_jwk, _), (next, next_jwk, _), (unknown, ..)] =
        [1, 2, 3, 4].map(ed25519);
    let set = json!({ "keys": [new_jwk, next_jwk] }).to_string();
    let from_windows = format!("\u{feff}{}\r\n", pem.replace('\n', "\r\n"));
    let studios = [&from_windows, &set].map(|key| studio(ISSUER, "EdDSA", key).unwrap());
    let (app, _) = app_with(studios.into()).await;
    let good = claims(&app, json!({}));
    for (key, status) in [(old, 201), (new, 201), (next, 201), (unknown, 403)] {
        sign_in(&app, &sign(&good, Algorithm::EdDSA, &key)).await.expect(status);
    }
    sign_in(&app, &sign(&good, Algorithm::HS256, &secret(&pem))).await.expect(403);

    let short = json!({ "keys": [{ "kty": "OKP", "crv": "Ed25519", "x": "AAAA" }] }).to_string();
    for (algorithm, key, cause) in [
        ("HS256", &*pem, "no public key"),
        ("HS256", &set, "no public key"),
        ("HS256", "short", "at least 32 bytes"),
        ("none", SECRET, "is not one of"),
        ("RS256", &set, "found no public key"),
        ("ES256", &pem, "found no public key"),
        ("EdDSA", &short, "found no public key"),
        ("EdDSA", &pem.replace("PUBLIC", "PRIVATE"), "is private"),
    ] {
        let error = studio(ISSUER, algorithm, key).err().unwrap();
        assert!(error.contains(cause), "{algorithm}: {error}");
    }
}

#[tokio::test]
async fn an_anonymous_player_is_linked_to_a_subject_that_is_nobodys() {
    let (app, ada) = app().await;
    for _ in 0..2 {
        link(&app, &ada, json!({})).await.expect(200);
    }
    assert_eq!(sign_in(&app, &jwt(&app, json!({}))).await.field("id"), ada.id);
    assert_eq!(me(&app, &ada, "GET /account", json!({})).await.json()["studios"], json!([ISSUER]));
    link(&app, &ada, json!({ "sub": "u2" })).await.expect_problem(409, "login_taken");

    let bob = app.player("Bob").await;
    link(&app, &bob, json!({})).await.expect_problem(409, "login_taken");
    set_password(&app, &bob, "bob").await.expect(200);
    link(&app, &bob, json!({ "sub": "u2" })).await.expect_problem(403, "proof_required");
}

#[tokio::test]
async fn deleting_oneself_sheds_no_ban() {
    let (app, ada) = app().await;
    let player = async || sign_in(&app, &jwt(&app, json!({}))).await.expect(201).parse();
    me(&app, &player().await, "DELETE", json!({})).await.expect(204);
    let mut cheat = player().await;
    cheat.ticket(&app, "echo").await;

    mark_banned(&app, &cheat);
    for _ in 0..2 {
        me(&app, &cheat, "DELETE", json!({})).await.expect(204);
        assert!(!app.dump().concat().contains("\"u1\""));
        link(&app, &ada, json!({})).await.expect_problem(403, "banned");
        cheat = player().await;
        cheat.ask_for_ticket(&app, "echo", json!({})).await.expect_problem(403, "banned");
    }
}
