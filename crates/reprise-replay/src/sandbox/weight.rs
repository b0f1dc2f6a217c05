//! What a module would cost to compile, estimated before any of it is.
//!
//! The compiler can be neither interrupted nor given a budget, and its work on one function grows
//! faster than the function does: a few hundred KiB can take it hours and gigabytes. An estimate
//! from the module alone gives the same answer on every machine. A unit is about 2.5 µs and 400
//! bytes, for the shapes that cost the most.

use wasmparser::{
    ElementItems, FuncValidator, FunctionBody, Operator, Parser, Payload, ValidPayload, Validator,
    ValidatorResources,
};

use super::{FEATURES, ModuleError};

/// About a gigabyte, which is freed before the next function.
const MAX_FUNCTION_WEIGHT: u64 = 2_500_000;
/// A couple of minutes.
const MAX_MODULE_WEIGHT: u64 = 50_000_000;

/// A function or a signature, with the trampoline that it may need.
const PROLOGUE: u64 = 80;
const PER_ARGUMENT: u64 = 8;
/// With the instructions that make its NaN canonical.
const FLOAT: u64 = 12;
const BRANCH: u64 = 10;
/// Compiled to several blocks, or to a call into the runtime.
const COMPOUND: u64 = 50;
/// Compiled to loops.
const BULK_TABLE: u64 = 400;
const ELEMENT: u64 = 16;

/// Validates a module, and refuses it if it is too heavy.
pub(super) fn check(module: &[u8]) -> Result<(), ModuleError> {
    let mut validator = Validator::new_with_features(FEATURES);
    // Wasmtime compiles one function that fills the globals, the tables and the memory.
    let (mut start_up, mut total) = (Shape::default(), 0);
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let ValidPayload::Func(function, body) = validator.payload(&payload)? {
            total += weigh_function(function.into_validator(Default::default()), &body)?;
        } else {
            total += weigh_section(payload, &mut start_up)?;
        }
        start_up.check(|| "its globals, elements and data segments".into())?;
        if total + start_up.weight() > MAX_MODULE_WEIGHT {
            return Err(ModuleError::Heavy { part: "the whole".into(), limit: MAX_MODULE_WEIGHT });
        }
    }
    Ok(())
}

fn weigh_section(payload: Payload, start_up: &mut Shape) -> Result<u64, ModuleError> {
    let mut apart = 0;
    match payload {
        Payload::TypeSection(types) => {
            for ty in types.into_iter_err_on_gc_types() {
                let arguments = ty.map(|ty| ty.params().len() + ty.results().len())?;
                apart += PROLOGUE + PER_ARGUMENT * arguments as u64;
            }
        }
        Payload::ImportSection(imports) => apart += PROLOGUE * u64::from(imports.count()),
        Payload::GlobalSection(globals) => {
            start_up.add(globals.range().len() as u64, 0);
            for global in globals {
                if global?.ty.content_type.is_reference_type() {
                    start_up.add(COMPOUND, 1);
                }
            }
        }
        Payload::ElementSection(segments) => {
            start_up.add(segments.range().len() as u64, 0);
            for segment in segments {
                let elements = match segment?.items {
                    ElementItems::Functions(items) => items.count(),
                    ElementItems::Expressions(_, items) => items.count(),
                };
                start_up.add(COMPOUND + ELEMENT * u64::from(elements), 1);
            }
        }
        Payload::DataSection(segments) => {
            for segment in segments {
                let segment = segment?;
                start_up.add(COMPOUND + (segment.range.len() - segment.data.len()) as u64, 0);
            }
        }
        _ => {}
    }
    Ok(apart)
}

fn weigh_function(
    mut validator: FuncValidator<ValidatorResources>,
    body: &FunctionBody,
) -> Result<u64, ModuleError> {
    let params = u64::from(validator.len_locals());
    validator.read_locals(&mut body.get_binary_reader())?;
    let locals = u64::from(validator.len_locals());
    let work = PROLOGUE + PER_ARGUMENT * params + locals;
    let mut shape = Shape { work, locals, ..Shape::default() };

    let (mut operators, start) = (body.get_operators_reader()?, body.range().start);
    while !operators.eof() {
        let (operator, offset) = operators.read_with_offset()?;
        let (takes, gives) = operator.operator_arity(&validator).unwrap_or_default();
        shape.operands = shape.operands.max(takes.max(validator.operand_stack_height()).into());
        shape.add_operator(&operator, body.as_bytes()[offset - start]);
        shape.add(u64::from(takes + gives) / 4, 0);
        // Before it is validated, which for a table of wide branches is slow too.
        shape.check(|| format!("function {}", validator.index()))?;
        validator.op(offset, &operator)?;
    }
    operators.finish()?;
    Ok(shape.weight())
}

#[derive(Default)]
struct Shape {
    /// What grows with the instructions alone.
    work: u64,
    blocks: u64,
    loops: u64,
    locals: u64,
    /// The most that are on the stack at once.
    operands: u64,
}

impl Shape {
    fn add(&mut self, work: u64, blocks: u64) {
        self.work += work;
        self.blocks += blocks;
    }

    fn add_operator(&mut self, operator: &Operator, opcode: u8) {
        use Operator::*;
        let (work, blocks) = match operator {
            Loop { .. } => {
                self.loops += 1;
                (COMPOUND, 2)
            }
            If { .. } | Br { .. } | BrIf { .. } | BrOnNull { .. } | BrOnNonNull { .. } => {
                (BRANCH, 1)
            }
            BrTable { targets } => {
                (BRANCH + u64::from(targets.len()), u64::from(targets.len()) + 1)
            }
            Block { .. } | Return | Call { .. } | ReturnCall { .. } | RefFunc { .. } => (BRANCH, 0),
            CallIndirect { .. } | ReturnCallIndirect { .. } | TableGet { .. } => (COMPOUND, 1),
            MemoryCopy { .. } | MemoryFill { .. } | MemoryInit { .. } => (COMPOUND, 1),
            CallRef { .. } | ReturnCallRef { .. } | TableSet { .. } => (COMPOUND, 0),
            MemoryGrow { .. } | DataDrop { .. } | ElemDrop { .. } => (COMPOUND, 0),
            TableCopy { .. } | TableFill { .. } | TableInit { .. } | TableGrow { .. } => {
                self.loops += 2;
                (BULK_TABLE, 6)
            }
            // Division, the arithmetic and conversions of floats, and vectors.
            _ if matches!(opcode, 0x6d..=0x70 | 0x7f..=0x82 | 0x8b..=0xbb | 0xfc | 0xfd) => {
                (FLOAT, 0)
            }
            _ => (1, 0),
        };
        self.add(work, blocks);
    }

    /// Each value may be carried through each block. The optimiser also keeps values alive that the
    /// module would compute twice, so a long function counts as having more.
    fn weight(&self) -> u64 {
        let values = self.locals + self.operands + self.loops / 4 + self.work / 512;
        self.work + self.blocks * values / 2
    }

    fn check(&self, part: impl FnOnce() -> String) -> Result<(), ModuleError> {
        if self.weight() > MAX_FUNCTION_WEIGHT {
            return Err(ModuleError::Heavy { part: part(), limit: MAX_FUNCTION_WEIGHT });
        }
        Ok(())
    }
}
