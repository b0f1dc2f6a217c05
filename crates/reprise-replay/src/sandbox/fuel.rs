//! What instructions cost. Each is one unit, but for those that could spend a whole run's fuel so
//! slowly that the backstop came first. `cargo xtask bench limits` times a loop of each.

use wasmtime::OperatorCost;

/// A turn of a loop takes as long as several instructions, since it also checks the fuel.
const JUMP: u8 = 6;
/// Its condition is one unit more, and most of these are not taken.
pub(super) const BRANCH: u8 = 4;
const TAIL_CALL: u8 = 16;
/// The price of leaving compiled code, on top of any bytes or elements.
const RUNTIME_CALL: u8 = 32;
const SLOW_RUNTIME_CALL: u8 = u8::MAX;

pub(super) fn costs() -> OperatorCost {
    OperatorCost {
        Br: JUMP,
        BrTable: JUMP,
        BrIf: BRANCH,
        BrOnNull: BRANCH,
        BrOnNonNull: BRANCH,
        ReturnCall: TAIL_CALL,
        ReturnCallIndirect: TAIL_CALL,
        ReturnCallRef: TAIL_CALL,
        MemoryCopy: RUNTIME_CALL,
        MemoryFill: RUNTIME_CALL,
        MemoryInit: RUNTIME_CALL,
        TableCopy: RUNTIME_CALL,
        TableFill: RUNTIME_CALL,
        TableInit: RUNTIME_CALL,
        ElemDrop: RUNTIME_CALL,
        RefFunc: SLOW_RUNTIME_CALL,
        MemoryGrow: SLOW_RUNTIME_CALL,
        TableGrow: SLOW_RUNTIME_CALL,
        ..OperatorCost::new()
    }
}
