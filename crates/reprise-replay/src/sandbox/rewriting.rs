//! Replaces some of a module's functions, and copies all the rest.

use wasm_encoder::{CodeSection, Module, RawSection, SectionId};
use wasmparser::{FunctionBody, Parser, Payload};
use wasmtime::{Result, format_err};

/// `change` gets each body and its number of parameters. `None` if it changes none.
pub(super) fn rewrite(
    module: &[u8],
    change: impl Fn(&FunctionBody, u32) -> Result<Option<Vec<u8>>>,
) -> Result<Option<Vec<u8>>> {
    let (mut rewritten, mut code, mut has_changed) = (Module::new(), CodeSection::new(), false);
    let (mut params_by_type, mut types_by_function) = (Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        match &payload {
            Payload::TypeSection(types) => {
                for ty in types.clone().into_iter_err_on_gc_types() {
                    params_by_type.push(ty?.params().len() as u32);
                }
            }
            Payload::FunctionSection(types) => {
                types_by_function = types.clone().into_iter().collect::<Result<_, _>>()?;
            }
            Payload::CodeSectionEntry(body) => {
                let ty = types_by_function.get(code.len() as usize);
                let params = ty.and_then(|&ty| params_by_type.get(ty as usize));
                let params = params.ok_or_else(|| format_err!("a function has no type"))?;
                let changed = change(body, *params)?;
                has_changed |= changed.is_some();
                code.raw(changed.as_deref().unwrap_or(body.as_bytes()));
                if code.len() as usize == types_by_function.len() {
                    rewritten.section(&code);
                }
            }
            _ => {}
        }
        let section = payload.as_section().filter(|(id, _)| *id != SectionId::Code as u8);
        if let Some((id, range)) = section {
            rewritten.section(&RawSection { id, data: &module[range] });
        }
    }
    Ok(has_changed.then(|| rewritten.finish()))
}
