;; Divides by zero once one input has been held for 30 frames, which noise never does.
(module
  (global $frame (mut i32) (i32.const 0))
  (global $score (mut i64) (i64.const 0))
  (global $held (mut i64) (i64.const 0))
  (func $charge
    (global.set $score (i64.div_s (i64.const 100) (i64.sub (i64.const 30) (global.get $held)))))

  (func (export "reprise_init") (param i64))

  (func $step (export "reprise_step") (param $input i64) (result i32)
    (global.set $held
      (select
        (i64.add (global.get $held) (i64.const 1))
        (i64.const 0)
        (i64.eq (local.get $input) (i64.const 2))))
    (call $charge)
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
    (i32.const 0))

  (func $stat (export "reprise_stat") (param i32) (result i64)
    (global.get $score)))
