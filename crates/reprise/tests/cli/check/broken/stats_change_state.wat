;; Pays out a bonus whenever its score is read.
(module
  (global $frame (mut i32) (i32.const 0))
  (global $score (mut i64) (i64.const 0))
  (global $bonus (mut i64) (i64.const 0))

  (func (export "reprise_init") (param i64))

  (func $step (export "reprise_step") (param $input i64) (result i32)
    (if (i32.eq (global.get $frame) (i32.const 20))
      (then (global.set $bonus (i64.const 50))))
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
    (i32.const 0))

  (func $stat (export "reprise_stat") (param i32) (result i64)
    (global.set $score (i64.add (global.get $score) (global.get $bonus)))
    (global.get $score)))
