use reprise_seal::*;

use crate::device;

#[test]
fn an_address_is_the_public_key() {
    // RFC 8032, section 7.1, test 1.
    let secret = hex::decode("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");
    let address = Identity::from_secret(secret.unwrap().try_into().unwrap()).address();
    let public = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
    assert_eq!(hex::encode(address.to_bytes()), public);
}

#[test]
fn text_is_read_as_people_paste_it_and_any_typo_is_caught() {
    let address = device(1).address();
    let text = address.to_string();
    for pasted in
        [text.clone(), text.to_uppercase(), format!(" {text}\r\n"), text.replacen('r', "R", 1)]
    {
        assert_eq!(pasted.parse(), Ok(address));
    }
    for at in 3..text.len() {
        let typo = if &text[at..=at] == "q" { "p" } else { "q" };
        for wrong in [typo, "", "1"].map(|with| format!("{}{with}{}", &text[..at], &text[at + 1..]))
        {
            assert_eq!(wrong.parse::<Address>(), Err(AddressError::Checksum), "{wrong}");
        }
    }
    assert_eq!("bob".parse::<Address>().unwrap_err().to_string(), "it does not start with rp1");
}

#[test]
fn a_group_is_never_taken_for_a_device() {
    let group = device(1).new_group_id();
    assert_eq!(group.to_string().parse(), Ok(group));
    assert!(group.to_string().parse::<Address>().is_err());
    assert!(Address::from_bytes(group.to_bytes()).is_err());
    assert!(GroupId::from_bytes(device(1).address().to_bytes()).is_err());
}

#[test]
fn a_key_whose_secrets_anyone_could_compute_is_no_address() {
    let mut neutral = [0; 32];
    neutral[0] = 1;
    assert_eq!([[0; 32], neutral].map(Address::from_bytes), [Err(AddressError::Nobody); 2]);
}

#[test]
fn a_safety_number_is_the_same_at_both_ends_and_differs_with_either() {
    let [alice, bob, carol] = [1, 2, 3].map(|number| device(number).address());
    assert_eq!(SafetyNumber::of(alice, bob), SafetyNumber::of(bob, alice));
    assert_ne!(SafetyNumber::of(alice, bob), SafetyNumber::of(alice, carol));
    assert_ne!(SafetyNumber::of(alice, bob), SafetyNumber::of(carol, bob));
    assert!(SafetyNumber::of(alice, bob).to_string().split(' ').map(str::len).eq([5; 12]));
}
