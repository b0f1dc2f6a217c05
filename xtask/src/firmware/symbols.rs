//! The sizes in an ELF file.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::Result;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind, read::elf::ElfFile32};

/// A crate with less is counted with the rest.
const LEAST_LISTED: u64 = 1_024;

pub struct Image {
    pub flash: u64,
    pub static_ram: u64,
    /// They add up to the flash.
    pub by_crate: Vec<(String, u64)>,
}

impl Image {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let elf = ElfFile32::<Endianness>::parse(bytes)?;
        let size = |name: &str| elf.section_by_name(name).map_or(0, |section| section.size());
        let (code, constants) =
            (size(".text"), size(".vector_table") + size(".rodata") + size(".data"));

        // Functions that are the same have one address.
        let functions = elf.symbols().filter(|it| it.kind() == SymbolKind::Text && it.size() > 0);
        let functions: BTreeMap<_, _> = functions.map(|it| (it.address(), it)).collect();
        let mut crates = BTreeMap::<_, u64>::new();
        for function in functions.values() {
            *crates.entry(crate_of(function.name()?)).or_default() += function.size();
        }
        let mut by_crate = Vec::from_iter(crates.into_iter().filter(|it| it.1 >= LEAST_LISTED));
        by_crate.sort_by_key(|&(_, bytes)| Reverse(bytes));
        let listed: u64 = by_crate.iter().map(|(_, bytes)| bytes).sum();
        by_crate.push(("(other code)".into(), code.saturating_sub(listed)));
        by_crate.push(("(constants)".into(), constants));
        Ok(Self { flash: code + constants, static_ram: size(".data") + size(".bss"), by_crate })
    }
}

fn crate_of(symbol: &str) -> String {
    let name = format!("{:#}", rustc_demangle::demangle(symbol));
    let is_between_names = |it: char| !it.is_alphanumeric() && it != '_';
    match name.split_once("::") {
        Some((start, _)) => start.rsplit(is_between_names).take(1).collect(),
        None if name.starts_with("OUTLINED") => "(shared by the optimiser)".into(),
        None => "(runtime)".into(),
    }
}
