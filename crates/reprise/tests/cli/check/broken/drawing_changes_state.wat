;; Its sparks roll the same dice as its prize does.
(module
  (import "canvas" "spark" (func $spark (param i64)))
  (global $frame (mut i32) (i32.const 0))
  (global $score (mut i64) (i64.const 0))
  (global $dice (mut i64) (i64.const 0))
  (func $roll (result i64)
    (global.set $dice (i64.add (global.get $dice) (i64.const 1)))
    (global.get $dice))
  (func (export "reprise_draw") (result i32)
    (call $spark (call $roll))
    (i32.const 0))

  (func (export "reprise_init") (param i64))

  (func $step (export "reprise_step") (param $input i64) (result i32)
    (if (i32.eq (global.get $frame) (i32.const 11))
      (then (global.set $score (call $roll))))
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
    (i32.const 0))

  (func $stat (export "reprise_stat") (param i32) (result i64)
    (global.get $score)))
