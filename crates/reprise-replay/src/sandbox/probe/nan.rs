//! Rewrites a module so that each NaN that arithmetic makes is negative, or traps.
//!
//! Turning the engine's canonical NaNs off would show only what this CPU does, and on ARM that is
//! what the server does.

use wasm_encoder::{BlockType, Encode, InstructionSink, ValType};
use wasmparser::{FunctionBody, Operator};
use wasmtime::Result;

use super::Nans;
use crate::sandbox::rewriting;

/// Each function that needs them gets these locals, after its own.
const SCRATCH: [ValType; 3] = [ValType::F32, ValType::F64, ValType::V128];

#[derive(Clone, Copy)]
enum Float {
    F32,
    F64,
    F32x4,
    F64x2,
}

/// `None` if there is nothing to rewrite.
pub(super) fn rewrite(module: &[u8], nans: Nans) -> Result<Option<Vec<u8>>> {
    rewriting::rewrite(module, |body, params| rewrite_function(module, body, params, nans))
}

fn rewrite_function(
    module: &[u8],
    body: &FunctionBody,
    params: u32,
    nans: Nans,
) -> Result<Option<Vec<u8>>> {
    let (mut locals, mut operators) = (body.get_locals_reader()?, body.get_operators_reader()?);
    let (mut bytes, mut scratch) = (Vec::new(), params);
    locals.get_count().saturating_add(SCRATCH.len() as u32).encode(&mut bytes);
    bytes.extend(&module[locals.original_position()..operators.original_position()]);
    for _ in 0..locals.get_count() {
        scratch = scratch.saturating_add(locals.read()?.0);
    }
    for ty in SCRATCH {
        1u32.encode(&mut bytes);
        ty.encode(&mut bytes);
    }

    let mut has_changed = false;
    while !operators.eof() {
        let (operator, start) = operators.read_with_offset()?;
        bytes.extend(&module[start..operators.original_position()]);
        if let Some(float) = Float::made_by(&operator) {
            float.replace_nans(&mut InstructionSink::new(&mut bytes), scratch, nans);
            has_changed = true;
        }
    }
    Ok(has_changed.then_some(bytes))
}

impl Float {
    /// Only these may choose a NaN's bits. The others, such as `neg` and `pmin`, move bits exactly.
    #[rustfmt::skip]
    fn made_by(operator: &Operator) -> Option<Self> {
        use Operator::*;
        Some(match operator {
            F32Add | F32Sub | F32Mul | F32Div | F32Min | F32Max | F32Sqrt
            | F32Ceil | F32Floor | F32Trunc | F32Nearest | F32DemoteF64 => Self::F32,
            F64Add | F64Sub | F64Mul | F64Div | F64Min | F64Max | F64Sqrt
            | F64Ceil | F64Floor | F64Trunc | F64Nearest | F64PromoteF32 => Self::F64,
            F32x4Add | F32x4Sub | F32x4Mul | F32x4Div | F32x4Min | F32x4Max | F32x4Sqrt
            | F32x4Ceil | F32x4Floor | F32x4Trunc | F32x4Nearest
            | F32x4DemoteF64x2Zero => Self::F32x4,
            F64x2Add | F64x2Sub | F64x2Mul | F64x2Div | F64x2Min | F64x2Max | F64x2Sqrt
            | F64x2Ceil | F64x2Floor | F64x2Trunc | F64x2Nearest
            | F64x2PromoteLowF32x4 => Self::F64x2,
            _ => return None,
        })
    }

    /// Works on the top of the stack.
    fn replace_nans(self, code: &mut InstructionSink, scratch: u32, nans: Nans) {
        let (local, is_vector) = match self {
            Self::F32 => (scratch, false),
            Self::F64 => (scratch.saturating_add(1), false),
            Self::F32x4 | Self::F64x2 => (scratch.saturating_add(2), true),
        };
        code.local_tee(local);
        match nans {
            Nans::Negative => {
                self.set_sign(code);
                self.test_for_nan(code.local_get(local), local);
                if is_vector {
                    code.v128_bitselect()
                } else {
                    code.select()
                };
            }
            Nans::Trap => {
                self.test_for_nan(code, local);
                if is_vector {
                    code.v128_any_true();
                }
                code.if_(BlockType::Empty).unreachable().end();
            }
        }
    }

    fn set_sign(self, code: &mut InstructionSink) {
        match self {
            Self::F32 => code.f32_abs().f32_neg(),
            Self::F64 => code.f64_abs().f64_neg(),
            Self::F32x4 => code.f32x4_abs().f32x4_neg(),
            Self::F64x2 => code.f64x2_abs().f64x2_neg(),
        };
    }

    fn test_for_nan(self, code: &mut InstructionSink, local: u32) {
        code.local_get(local).local_get(local);
        match self {
            Self::F32 => code.f32_ne(),
            Self::F64 => code.f64_ne(),
            Self::F32x4 => code.f32x4_ne(),
            Self::F64x2 => code.f64x2_ne(),
        };
    }
}
