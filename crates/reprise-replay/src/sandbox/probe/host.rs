//! A module's imports as the JavaScript SDK has them: they answer only while it draws.

use wasmtime::{Caller, InstancePre, Linker, Module, Result, Val, ValType, format_err};

use crate::sandbox::limiter::Limiter;

/// Made-up results vary, as a clock's would, and stay small enough to be an address or a size.
const LARGEST_RESULT: u8 = 100;

pub(super) struct Host {
    pub limiter: Limiter,
    pub is_drawing: bool,
    /// Whether the module was given a number that a real view might never give it.
    pub has_guessed: bool,
    last_result: u8,
}

#[derive(Debug, thiserror::Error)]
#[error("the module called its import {0}")]
pub(super) struct ImportCalled(pub String);

impl Host {
    pub fn new(memory_mib: u32) -> Self {
        let limiter = Limiter::new(memory_mib);
        Self { limiter, is_drawing: false, has_guessed: false, last_result: 0 }
    }

    fn next_result(&mut self) -> u8 {
        self.last_result = self.last_result % LARGEST_RESULT + 1;
        self.last_result
    }
}

pub(super) fn link(module: &Module) -> Result<InstancePre<Host>> {
    let mut linker = Linker::new(module.engine());
    // A module may import one function twice.
    linker.allow_shadowing(true);
    for import in module.imports() {
        let Some(ty) = import.ty().func().cloned() else { continue };
        let name = format!("{}.{}", import.module(), import.name());
        // There, anything but zero is an error.
        let is_wasi = import.module().starts_with("wasi");
        let types: Vec<_> = ty.results().collect();
        let answer = move |mut caller: Caller<Host>, _: &[Val], results: &mut [Val]| {
            let host = caller.data_mut();
            if !host.is_drawing {
                return Err(ImportCalled(name.clone()).into());
            }
            for (result, ty) in results.iter_mut().zip(&types) {
                host.has_guessed = true;
                *result = value(ty, if is_wasi { 0 } else { host.next_result() })?;
            }
            Ok(())
        };
        linker.func_new(import.module(), import.name(), ty, answer)?;
    }
    linker.instantiate_pre(module)
}

pub(super) fn value(ty: &ValType, number: u8) -> Result<Val> {
    Ok(match ty {
        ValType::I32 => i32::from(number).into(),
        ValType::I64 => i64::from(number).into(),
        ValType::F32 => f32::from(number).into(),
        ValType::F64 => f64::from(number).into(),
        _ => Val::default_for_ty(ty).ok_or_else(|| format_err!("cannot make up a {ty}"))?,
    })
}
