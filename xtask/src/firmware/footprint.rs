//! What the leaf takes of a chip: the sensor's image, and its run through pairing and 100 messages
//! each way. It is then booted again for as many, so that loading from flash is measured too.

use anyhow::{Context, Result, ensure};
use xshell::Shell;

use super::{build_image, process::Log, reprise, rig::Rig, symbols::Image};

const MESSAGES: usize = 100;
const BOOTS: usize = 2;

pub fn footprint(sh: &Shell) -> Result<()> {
    let reprise = reprise(sh)?;
    let path = build_image(sh, &reprise, "sensor")?;
    let image = Image::read(&sh.read_binary_file(&path)?)?;

    let (rig, console, phones) = (Rig::new(sh, &reprise)?, Log::shown_as("sensor"), Log::default());
    let _phone = rig.start_phone(&["--echo"], &phones)?;
    for boot in 1..=BOOTS {
        let device = rig.power_on(&path, &console)?;
        device.wait_until("the sensor's figures", || console.after("stack ").len() == boot)?;
    }
    let most = |name: &str| {
        let figures = console.after(&format!("{name} "));
        figures.iter().flat_map(|it| it.parse::<u64>()).max().context("a figure is missing")
    };
    let arrived = phones.after("received ").len();
    ensure!(arrived == MESSAGES * BOOTS, "{arrived} messages reached the phone");
    ensure!(most("conversations")? > 3, "the keys were replaced fewer than three times");

    let kib = |bytes: u64| bytes as f64 / 1_024.0;
    println!("flash, by the crate of each function, with all that was inlined into it:");
    for (name, bytes) in &image.by_crate {
        println!("{:8.1} KiB  {name}", kib(*bytes));
    }
    let (heap, stack) = (most("heap")?, most("stack")?);
    let sizes = [
        ("flash", image.flash),
        ("peak_ram", image.static_ram + heap + stack),
        ("static_ram", image.static_ram),
        ("peak_heap", heap),
        ("peak_stack", stack),
        ("stored", most("stored")?),
    ];
    let sizes = sizes.map(|(name, bytes)| format!(r#""{name}_kib":{:.1}"#, kib(bytes)));
    println!(r#"{{{},"erases":{}}}"#, sizes.join(","), most("erases")?);
    Ok(())
}
