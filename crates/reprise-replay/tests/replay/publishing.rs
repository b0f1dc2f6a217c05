use reprise_replay::Sandbox;

use crate::util::{HEAD, Sketch, assert_says, compile, package};

#[test]
fn a_refusal_names_the_import_or_feature_at_fault() {
    let relaxed = "(func (drop (f32x4.relaxed_min (v128.const i64x2 0 0) (v128.const i64x2 0 0))))";
    for (items, words) in [
        (r#"(import "env" "heap" (memory 1))"#, r#""env.heap", a memory"#),
        (r#"(import "env" "calls" (table 1 funcref))"#, r#""env.calls", a table"#),
        (r#"(import "env" "base" (global i32))"#, r#""env.base", a global"#),
        ("(memory 1 1 shared)", "threads"),
        ("(memory 1) (func (drop (i32.atomic.load (i32.const 0))))", "threads"),
        (relaxed, "relaxed SIMD"),
        ("(memory i64 1)", "memory64"),
        ("(memory 1) (memory 1)", "multiple memories"),
        ("(memory 1025)", "65 MiB of memory, and limits.memory_mib is 64"),
        ("(table 1000001 funcref)", "table"),
        (r#"(func (export "_initialize") (param i32))"#, "_initialize is a function (i32)"),
    ] {
        assert_says(Sketch { items, ..Sketch::default() }.compile().err().expect(items), words);
    }
}

#[test]
fn a_refusal_names_the_export_at_fault() {
    let init = r#"(func (export "reprise_init") (param i64))"#;
    let step = r#"(func (export "reprise_step") (param i32) (result i32) i32.const 0)"#;
    assert_says(compile("", "(module)").err().unwrap(), "does not export reprise_init");
    assert_says(
        compile("", &format!("(module {init} {step})")).err().unwrap(),
        "reprise_step is a function (i32) -> i32; it must be a function (i64) -> i32",
    );

    let manifest = r#"rules = [{ name = "lives", value = 3 }]"#;
    assert_says(Sketch { manifest, ..Sketch::default() }.compile().err().unwrap(), "reprise_rule");
}

#[test]
fn what_toolchains_emit_is_taken() {
    let items = r#"
      (import "wasi_snapshot_preview1" "fd_write" (func (param i32 i32 i32 i32) (result i32)))
      (memory 1024)
      (table 100000 funcref)
      (func (drop (i16x8.abs (v128.const i64x2 0 0))))
      (func (drop (i32.trunc_sat_f32_s (f32.const 1))))
      (func $tail (return_call $tail))"#;
    assert_eq!(Sketch { items, ..Sketch::default() }.score(&[0]), 0);
}

#[test]
fn a_file_that_is_not_webassembly_is_refused() {
    let package = package(HEAD, b"<!doctype html>").unwrap();
    let refusal = Sandbox::new(1).unwrap().compile(&package.manifest, &package.module);
    assert_says(refusal.err().unwrap(), "magic header");
}
