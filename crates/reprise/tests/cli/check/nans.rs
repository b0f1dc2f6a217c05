use super::{Folder, codes};

fn findings(score: &str) -> usize {
    let wat = format!(
        r#"(module
          (global $score (mut i64) (i64.const 0))
          (func (export "reprise_init") (param i64))
          (func (export "reprise_step") (param i64) (result i32) (local $zero f32) (local $nil f64)
            (global.set $score {score})
            (i32.const 1))
          (func (export "reprise_stat") (param i32) (result i64) (global.get $score)))"#
    );
    let report = Folder::new(&wat).check(&["--tapes", "1"]);
    assert!(codes(&report).iter().all(|code| *code == "nan_bits"), "{report:#}");
    codes(&report).len()
}

#[test]
fn the_bits_of_a_nan_of_any_width_are_found() {
    for score in [
        "(i64.reinterpret_f64 (f64.div (local.get $nil) (local.get $nil)))",
        "(i64x2.extract_lane 1 (f32x4.sqrt (v128.const f32x4 1 4 9 -1)))",
        "(i64x2.extract_lane 0 (f64x2.mul (v128.const f64x2 inf 1) (f64x2.splat (local.get $nil))))",
        // No CPU sets this one's sign, so only the rewriting can find it.
        "(i64.reinterpret_f64 (f64.add (f64.const nan) (local.get $nil)))",
        "(i64.reinterpret_f64 (f64.abs (f64.add (f64.const nan:0x8000000000001) (local.get $nil))))",
    ] {
        assert_eq!(findings(score), 1, "{score}");
    }
}

#[test]
fn numbers_and_nans_whose_bits_are_certain_are_left_alone() {
    for score in [
        "(i64.reinterpret_f64 (f64.div (f64.const 1) (f64.const 3)))",
        "(i64x2.extract_lane 0 (f32x4.sqrt (v128.const f32x4 1 4 9 -1)))",
        "(i64.trunc_sat_f32_s (f32.div (local.get $zero) (local.get $zero)))",
        "(i64.reinterpret_f64 (f64.abs (f64.div (local.get $nil) (local.get $nil))))",
        "(i64.reinterpret_f64 (f64.copysign (f64.const nan) (f64.sqrt (f64.const 4))))",
    ] {
        assert_eq!(findings(score), 0, "{score}");
    }
}
