//! What the contract asks of a module's imports and exports.

use wasmtime::{ExternType, FuncType, Module};

use super::ModuleError;
use crate::Manifest;

pub(super) const INITIALIZE: &str = "_initialize";
pub(super) const RULE: &str = "reprise_rule";
pub(super) const INIT: &str = "reprise_init";
pub(super) const STEP: &str = "reprise_step";
pub(super) const STAT: &str = "reprise_stat";

const PAGES_PER_MIB: u64 = 16;

pub(super) fn check(module: &Module, manifest: &Manifest) -> Result<(), ModuleError> {
    check_imports(module)?;
    check_export(module, INIT, "(i64)")?;
    check_export(module, STEP, "(i64) -> i32")?;
    check_export(module, STAT, "(i32) -> i64")?;
    if !manifest.rules.is_empty() {
        check_export(module, RULE, "(i32, i64)")?;
    }
    if module.get_export(INITIALIZE).is_some() {
        check_export(module, INITIALIZE, "()")?;
    }

    let pages = module.resources_required().max_initial_memory_size.unwrap_or(0);
    let (needs_mib, limit_mib) = (pages.div_ceil(PAGES_PER_MIB), manifest.limits.memory_mib);
    if needs_mib > limit_mib.into() {
        return Err(ModuleError::Memory { needs_mib, limit_mib });
    }
    Ok(())
}

fn check_imports(module: &Module) -> Result<(), ModuleError> {
    match module.imports().find(|import| import.ty().func().is_none()) {
        Some(import) => Err(ModuleError::Import {
            name: format!("{}.{}", import.module(), import.name()),
            found: describe(&import.ty()),
        }),
        None => Ok(()),
    }
}

fn check_export(module: &Module, name: &'static str, signature: &str) -> Result<(), ModuleError> {
    let expected = format!("a function {signature}");
    match module.get_export(name).as_ref().map(describe) {
        Some(found) if found == expected => Ok(()),
        Some(found) => Err(ModuleError::WrongExport { name, expected, found }),
        None => Err(ModuleError::MissingExport { name, expected }),
    }
}

fn describe(ty: &ExternType) -> String {
    match ty {
        ExternType::Func(function) => format!("a function {}", signature(function)),
        ExternType::Memory(_) => "a memory".into(),
        ExternType::Table(_) => "a table".into(),
        ExternType::Global(_) => "a global".into(),
        ExternType::Tag(_) => "a tag".into(),
    }
}

fn signature(function: &FuncType) -> String {
    let params: Vec<_> = function.params().map(|ty| ty.to_string()).collect();
    let results: Vec<_> = function.results().map(|ty| ty.to_string()).collect();
    let arrow = if results.is_empty() { "" } else { " -> " };
    format!("({}){arrow}{}", params.join(", "), results.join(", "))
}
