//! Makes long functions look at the fuel before they return.
//!
//! Wasmtime looks only on entering a function or a loop. So on the way back up from a recursion it
//! runs the rest of a function tens of thousands of times, with neither fuel nor the backstop able
//! to stop it.

use wasmparser::{FunctionBody, Operator};
use wasmtime::Result;

use super::rewriting::rewrite;

/// A full stack of these is some ten million instructions.
const SHORT_FUNCTION_BYTES: usize = 512;
/// It costs no fuel, and leaves the operands as they are.
const EMPTY_LOOP: [u8; 3] = [0x03, 0x40, 0x0b];

/// `None` if no function needs one. The module must be valid.
pub(super) fn add_checks(module: &[u8]) -> Result<Option<Vec<u8>>> {
    rewrite(module, |body, _| {
        let bytes = body.as_bytes();
        let exits = if bytes.len() > SHORT_FUNCTION_BYTES { exits(body)? } else { Vec::new() };
        let starts = [0].into_iter().chain(exits.iter().copied());
        let ends = exits.iter().copied().chain([bytes.len()]);
        let pieces: Vec<_> = starts.zip(ends).map(|(start, end)| &bytes[start..end]).collect();
        Ok((!exits.is_empty()).then(|| pieces.join(&EMPTY_LOOP[..])))
    })
}

/// The offsets of the instructions that may return after a call. A loop that leads back to an
/// earlier one has looked at the fuel on the way.
fn exits(body: &FunctionBody) -> Result<Vec<usize>> {
    let (mut exits, mut depth, mut has_called) = (Vec::new(), 0_u32, false);
    for operator in body.get_operators_reader()?.into_iter_with_offsets() {
        let (operator, offset) = operator?;
        let may_return = match &operator {
            Operator::Return => true,
            Operator::End => depth == 0,
            Operator::Br { relative_depth }
            | Operator::BrIf { relative_depth }
            | Operator::BrOnNull { relative_depth }
            | Operator::BrOnNonNull { relative_depth } => *relative_depth == depth,
            Operator::BrTable { targets } => {
                targets.default() == depth || targets.targets().flatten().any(|to| to == depth)
            }
            _ => false,
        };
        if may_return && has_called {
            exits.push(offset - body.range().start);
        }
        match operator {
            Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } => depth += 1,
            Operator::End => depth = depth.saturating_sub(1),
            Operator::Call { .. } | Operator::CallIndirect { .. } | Operator::CallRef { .. } => {
                has_called = true;
            }
            _ => {}
        }
    }
    Ok(exits)
}
