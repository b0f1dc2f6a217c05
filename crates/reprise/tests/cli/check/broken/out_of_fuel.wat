;; Builds its level in its first frame. A long run can afford that; a player who quits early cannot.
(module
  (global $frame (mut i32) (i32.const 0))
  (global $score (mut i64) (i64.const 0))
  (func $burn (param $turns i32)
    (loop $turn
      (br_if $turn (local.tee $turns (i32.sub (local.get $turns) (i32.const 1))))))

  (func (export "reprise_init") (param i64))

  (func $step (export "reprise_step") (param $input i64) (result i32)
    (if (i32.eq (global.get $frame) (i32.const 0))
      (then (call $burn (i32.const 5000))))
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
    (i32.const 0))

  (func $stat (export "reprise_stat") (param i32) (result i64)
    (global.get $score)))
