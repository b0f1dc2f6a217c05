//! Modules that are made to cost the server as much as they can.

use std::time::Instant;

use reprise_replay::{ModuleError, Reason, Sandbox, probe::Probe};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, DataSection, ElementSection, Elements, Function,
    FunctionSection, InstructionSink, MemorySection, MemoryType, Module, TypeSection, ValType,
};

use crate::util::{HEAD, Sketch, assert_says, never, package, play};

const ENDLESS_FUEL: &str = "[limits]\nfuel_per_frame = 1000000000000\nfuel_per_run = 1000000000000";

/// Has `copies` of one function, whose local 0 is a parameter. Type 1 gives a thousand results.
fn module(copies: u32, locals: u32, write: impl Fn(&mut InstructionSink)) -> Module {
    let (mut types, mut memories) = (TypeSection::new(), MemorySection::new());
    types.ty().function([ValType::I32], []);
    types.ty().function([], [ValType::I32; 1_000]);
    let (maximum, page_size_log2) = (None, None);
    memories.memory(MemoryType {
        minimum: 1,
        maximum,
        memory64: false,
        shared: false,
        page_size_log2,
    });
    let mut function = Function::new([(locals, ValType::I32)]);
    write(&mut function.instructions());
    function.instructions().end();
    let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
    for _ in 0..copies {
        functions.function(0);
        code.function(&function);
    }
    let mut module = Module::new();
    module.section(&types).section(&functions).section(&memories).section(&code);
    module
}

fn repeated(times: u32, write: impl Fn(&mut InstructionSink)) -> impl Fn(&mut InstructionSink) {
    move |code| (0..times).for_each(|_| write(code))
}

#[test]
fn what_would_be_slow_to_compile_is_refused_before_it_is_compiled() {
    let branches = |times| repeated(times, |code| _ = code.local_get(0).br_if(0));
    let nested_loops = |code: &mut InstructionSink| {
        repeated(5_000, |code| _ = code.loop_(BlockType::Empty))(code);
        repeated(5_000, |code| _ = code.end())(code);
    };
    let long = |code: &mut InstructionSink| {
        code.f32_const(2.0.into());
        repeated(210_000, |code| _ = code.f32_sqrt())(code);
        code.drop();
    };
    let wide_branches = |code: &mut InstructionSink| {
        code.block(BlockType::FunctionType(1)).unreachable().br_table(vec![0; 5_000], 0);
        code.end().unreachable();
    };
    let mut segments = DataSection::new();
    for at in 0..50_000 {
        segments.active(0, &ConstExpr::i32_const(at), [1]);
    }
    let mut data = module(0, 0, |_| {});
    data.section(&segments);
    let (mut elements, mut passive) = (Module::new(), ElementSection::new());
    let (mut types, mut imports) = (TypeSection::new(), wasm_encoder::ImportSection::new());
    types.ty().function([], []);
    imports.import("env", "draw", wasm_encoder::EntityType::Function(0));
    passive.passive(Elements::Functions(vec![0; 150_000].into()));
    elements.section(&types).section(&imports).section(&passive);

    for (shape, module, words) in [
        ("one long function", module(1, 0, long), "function 0 passes the limit of 2500000"),
        ("locals across branches", module(1, 5_000, branches(1_000)), "function 0"),
        ("nested loops", module(1, 0, nested_loops), "function 0"),
        ("wide branches", module(1, 0, wide_branches), "function 0"),
        ("many locals", module(1_000, 49_999, |_| {}), "the whole passes the limit of 50000000"),
        ("many functions", module(25, 4_000, branches(1_000)), "the whole"),
        ("data segments", data, "data segments passes"),
        ("elements", elements, "elements and data segments passes"),
    ] {
        let package = package(HEAD, &module.finish()).unwrap();
        let refusal = Sandbox::new(1).unwrap().compile(&package.manifest, &package.module);
        let refusal = refusal.err().expect(shape);
        assert!(matches!(refusal, ModuleError::Heavy { .. }), "{shape}: {refusal}");
        assert_says(refusal, words);
    }
}

#[test]
fn a_check_refuses_what_publishing_would() {
    let heavy = module(1, 5_000, repeated(1_000, |code| _ = code.local_get(0).br_if(0)));
    let package = package(HEAD, &heavy.finish()).unwrap();
    assert_says(Probe::new(&package.manifest, &package.module, 1).err().unwrap(), "too much");
}

/// The descent takes far less fuel than passes between two looks at the clock, and the way back more.
#[test]
fn the_way_back_from_a_recursion_is_stopped_however_it_returns() {
    let work = "(global.set $score (i64.extend_i32_u (memory.grow (i32.const 0))))".repeat(100);
    for exit in ["", "return", "(br_if 0 (i32.const 1))", "(block (br_table 1 0 (i32.const 0)))"] {
        let items = &format!(
            "(memory 1) (func $down (param $left i32)
               (if (local.get $left) (then (call $down (i32.sub (local.get $left) (i32.const 1)))))
               {work} {exit} {})",
            if exit.is_empty() { "" } else { "unreachable" }
        );
        let step = "(call $down (i32.const 2000))";
        let game = Sketch { manifest: ENDLESS_FUEL, items, step, init: "" }.compile().unwrap();
        assert_eq!(play(&game, &[0], never()).unwrap().stats["score"], 1);
        assert_eq!(
            play(&game, &[0], Instant::now()).unwrap_err().reason,
            Reason::TimedOut,
            "{exit}"
        );
    }
}

#[test]
fn bulk_operations_and_recursion_are_bounded_in_a_frame_and_in_the_start_function() {
    let parts = format!(
        r#"(memory 1024) (table 1000000 funcref) (data $bytes "{}") (elem $calls func {})
           (func $down (local {}) (call $down))"#,
        "a".repeat(60_000),
        "$down ".repeat(200),
        "i64 ".repeat(1_000),
    );
    for (work, reason) in [
        ("(memory.fill (i32.const 0) (i32.const 1) (i32.const 0x4000000))", Reason::OutOfFuel),
        ("(memory.copy (i32.const 0) (i32.const 1) (i32.const 0x3ffffff))", Reason::OutOfFuel),
        ("(memory.init $bytes (i32.const 0) (i32.const 0) (i32.const 60000))", Reason::OutOfFuel),
        ("(drop (table.grow (ref.null func) (i32.const 1000000)))", Reason::OutOfFuel),
        ("(table.fill (i32.const 0) (ref.null func) (i32.const 1000000))", Reason::OutOfFuel),
        ("(table.copy (i32.const 0) (i32.const 1) (i32.const 999999))", Reason::OutOfFuel),
        ("(table.init $calls (i32.const 0) (i32.const 0) (i32.const 200))", Reason::OutOfFuel),
        ("(drop (memory.grow (i32.const 1)))", Reason::OutOfFuel),
        ("(call $down)", Reason::Trapped),
    ] {
        let step = &format!("(loop $again {work} (br $again))");
        let in_a_frame = Sketch { items: &parts, step, ..Sketch::default() }.play(&[0]);
        assert_eq!(in_a_frame.unwrap_err().reason, reason, "{work}");

        let items = &format!("{parts} (func $start {step}) (start $start)");
        let game = Sketch { items, ..Sketch::default() }.compile().unwrap();
        let stopped = if reason == Reason::Trapped { reason } else { Reason::TimedOut };
        assert_eq!(play(&game, &[], Instant::now()).unwrap_err().reason, stopped, "{work}");
    }
}

#[test]
fn a_start_function_spends_the_fuel_of_starting() {
    let items = "(table 0 funcref) (start $start)
                 (func $start (loop (drop (table.grow (ref.null func) (i32.const 2000000))) (br 0)))";
    let rejection = Sketch { items, ..Sketch::default() }.play(&[]).unwrap_err();
    assert_says(rejection, "1000000000 units of fuel while starting");
}

#[test]
fn a_segment_that_does_not_fit_is_the_modules_fault() {
    for items in [
        r#"(memory 1) (data (i32.const 65536) "a")"#,
        r#"(memory 1) (data (i32.const -1) "ab")"#,
        "(table 1 funcref) (func $any) (elem (i32.const 1) $any)",
    ] {
        let rejection = Sketch { items, ..Sketch::default() }.play(&[]).unwrap_err();
        assert_eq!(rejection.reason, Reason::Trapped, "{items}");
    }
}

#[test]
fn a_fifth_table_is_refused() {
    let with = |tables| {
        Sketch { items: &"(table 1 funcref)".repeat(tables), ..Sketch::default() }.compile()
    };
    assert!(with(4).is_ok());
    assert_says(with(5).err().unwrap(), "tables");
}
