;; Comes close to many findings, and has none: it makes NaNs and only compares them, draws through an
;; import into memory of its own, and exports a cheat that no view calls.
(module
  (import "env" "now" (func $now (result f64)))
  (global $frame (mut i32) (i32.const 0))
  (global $score (mut i64) (i64.const 0))
  (memory 250)
  (func (export "reprise_draw") (result i32)
    (f64.store (i32.const 8) (call $now))
    (drop (memory.grow (i32.eqz (global.get $frame))))
    (i32.const 0))
  (func (export "cheat")
    (global.set $score (i64.const 999)))
  (func (export "per_row") (param $rows i32) (result i32)
    (i32.div_u (i32.const 64) (local.get $rows)))

  (func (export "reprise_init") (param i64))

  (func $step (export "reprise_step") (param $input i64) (result i32)
    (global.set $score
      (i64.add
        (i64.add (global.get $score) (local.get $input))
        (i64.extend_i32_u (f64.lt (f64.sqrt (f64.const -1)) (f64.const 0)))))
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
    (i32.const 0))

  (func $stat (export "reprise_stat") (param i32) (result i64)
    (global.get $score)))
