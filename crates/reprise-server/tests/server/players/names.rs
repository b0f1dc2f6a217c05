use serde_json::json;

use super::me;
use crate::util::TestApp;

async fn refusal(app: &TestApp, name: &str) -> String {
    let reply = app.sign_up(json!({ "name": name })).await;
    assert_eq!(reply.status, 400, "{name:?}");
    reply.expect_problem(400, "invalid_input").field("detail")
}

#[tokio::test]
async fn a_name_is_kept_as_typed_in_any_script() {
    let (app, _) = TestApp::with_player().await;
    let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    let words =
        ["Zoë", "Nguyễn", "李雷", "山田　太郎", "مريم", "שָׁלוֹם", "Иван", "Σοφία", "น้ำ", "བསྒྲུབ"];
    let joined = ["علی\u{200c}رضا", "क्\u{200d}ष", "ශ්\u{200d}රී", "葛\u{e0100}城"];
    let emoji = ["👩‍👩‍👧‍👦", "🏳️‍🌈", "❤️‍🔥", "👍🏽", "1️⃣", "🇳🇴", scotland, &"🚀".repeat(64)];
    let mixed = ["DJたろう", "Alice李", "Ωmega", "Иван Smith", "xX_Саша_Xx", "¯\\_(ツ)_/¯", "ಠ_ಠ"];
    let markup = ["<b>'; DROP TABLE players; --", "=1+1"];
    for name in [&words[..], &joined, &emoji, &mixed, &markup].concat() {
        let player = app.player(name).await;
        let shown = me(&app, &player, "GET", json!({})).await.json();
        assert_eq!(shown, json!({ "id": player.id, "name": name }));
    }
    let decomposed = app.sign_up(json!({ "name": "e\u{301}".repeat(64) })).await.expect(201);
    assert_eq!(decomposed.field("name"), "\u{e9}".repeat(64));
}

#[tokio::test]
async fn a_refusal_names_its_cause() {
    let (app, _) = TestApp::with_player().await;
    let unseen = ["\u{200b}", "\u{200d} \u{fe0f}", "\u{3164}", "\u{115f}", "\u{2800}", "\u{301}"];
    let stacks =
        ["a\u{300}\u{301}\u{302}\u{303}\u{304}", "q\u{300}\u{301}\u{200d}\u{302}\u{303}\u{304}"];
    for (names, cause) in [
        (&["", "  "][..], "has 0 characters"),
        (&[&"a".repeat(65)], "has 65 characters"),
        (&["a\nb", "a\0", "a\u{2028}b", "a\u{9b}b"], "a control character"),
        (&["a\u{202e}b", "a\u{2066}b", "a\u{200f}"], "a text direction control"),
        (&["a\u{f8ff}"], "a private-use character, U+F8FF"),
        (&["a\u{ffff}"], "a noncharacter"),
        (&unseen, "no visible character"),
        (&["a\u{200b}b", "a\u{200d}b", "a\u{ad}b", "a\u{3164}", "a\u{e0067}"], "an invisible"),
        (&["李\u{200d}\u{200d}", "❤\u{fe0f}\u{fe0f}", "\u{feff}a"], "an invisible"),
        (&["\u{301}a"], "a combining mark at its start"),
        (&stacks, "stacks more than 4 marks"),
        (&["\u{410}lice", "B\u{3bf}b", "Ив\u{61}н"], "mixes scripts"),
    ] {
        for name in names {
            let detail = refusal(&app, name).await;
            assert!(detail.contains(cause), "{name:?}: {detail}");
        }
    }
    app.sign_up(json!({ "name": 7 })).await.expect_problem(400, "invalid_input");
    app.sign_up(json!({ "name": "a".repeat(20_000) })).await.expect_problem(413, "too_large");
}

#[tokio::test]
async fn a_name_may_equal_another_but_not_imitate_it() {
    let (app, ada) = TestApp::with_player().await;
    for name in ["Alice", "Alice", "Copa", "Mr Bob", "李雷"] {
        app.player(name).await;
    }
    let cyrillic = "\u{421}\u{43e}\u{440}\u{430}";
    for name in ["AIice", "A1ice", "𝐀lice", "Ａlice", cyrillic, "Mr  Bob", "李\u{200d}雷"] {
        assert!(refusal(&app, name).await.contains("looks like another player's"), "{name}");
    }
    me(&app, &ada, "PATCH", json!({ "name": "AIice" })).await.expect(400);
    for own in ["R2D2 l", "R2D2 I"] {
        me(&app, &ada, "PATCH", json!({ "name": own })).await.expect(200);
    }
    assert!(refusal(&app, "R2D2 l").await.contains("looks like"));
    app.player("R2D2 I").await;
}

#[tokio::test]
async fn a_look_alike_that_came_first_does_not_block_a_common_name() {
    let (app, _) = TestApp::with_player().await;
    let (arabic, persian) = ("عل\u{64a}", "عل\u{6cc}");
    for name in
        ["CaroI", "Carol", "CaroI", "李\u{200d}雷", "李雷", "ﾀﾛｳ", "タロウ", arabic, persian]
    {
        app.player(name).await;
    }
    let kangxi_rain = "\u{2fac}";
    app.player("雨").await;
    assert!(refusal(&app, kangxi_rain).await.contains("looks like"));
}
