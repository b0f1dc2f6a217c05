use std::{fs, path::Path};

use qrcode::{Color, QrCode};
use reprise_leaf::{Label, Secrets};

use crate::util::{assert_fails_saying, reprise};

fn printed(folder: &Path, args: &[&str]) -> String {
    let output = reprise(folder, args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The modules of a code that was drawn light on dark, two to a character, inside its margin of 4.
fn modules(drawing: &str, width: usize) -> Vec<Color> {
    let rows = drawing.lines().flat_map(|line| [(line, "█▀"), (line, "█▄")]);
    let modules = rows.skip(4).take(width).flat_map(|(line, lit)| {
        line.chars().skip(4).take(width).map(move |block| lit.contains(block))
    });
    modules.map(|is_lit| if is_lit { Color::Light } else { Color::Dark }).collect()
}

#[test]
fn a_label_is_printed_from_the_secrets_that_were_made() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let address = printed(folder, &["leaf", "secrets", "one"]);
    assert_ne!(printed(folder, &["leaf", "secrets", "other"]), address);
    let secrets = Secrets::from_bytes(&fs::read(folder.join("one")).unwrap()).unwrap();

    let output = printed(folder, &["leaf", "label", "one", "--svg", "one.svg"]);
    let (drawing, text) = output.trim_end().rsplit_once('\n').unwrap();
    let label: Label = text.parse().unwrap();
    assert_eq!((label.address().to_string(), label), (address.trim().into(), secrets.label()));
    let code = QrCode::new(text.to_uppercase()).unwrap();
    assert_eq!(modules(drawing, code.width()), code.to_colors());

    let dark = code.to_colors().into_iter().filter(|&module| module == Color::Dark).count();
    let svg = fs::read_to_string(folder.join("one.svg")).unwrap();
    assert_eq!(svg.rsplit_once(" d=").unwrap().1.matches('M').count(), dark);
    #[cfg(unix)]
    for file in ["one", "one.svg"] {
        let metadata = fs::metadata(folder.join(file)).unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o777, 0o600);
    }
}

#[test]
fn secrets_are_never_written_over_and_nothing_else_passes_for_them() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    printed(folder, &["leaf", "secrets", "one"]);
    let secrets = fs::read(folder.join("one")).unwrap();
    for args in [&["leaf", "secrets", "one"][..], &["leaf", "label", "one", "--svg", "one"]] {
        assert_fails_saying(&mut reprise(folder, args), "cannot write one");
    }
    assert_eq!(fs::read(folder.join("one")).unwrap(), secrets);

    fs::write(folder.join("cut"), &secrets[1..]).unwrap();
    assert_fails_saying(&mut reprise(folder, &["leaf", "label", "cut"]), "not a device's secrets");
    assert_fails_saying(&mut reprise(folder, &["leaf", "label", "none"]), "cannot read none");
}
