;; Grows to 15 of its 16 MiB.
(module
  (global $frame (mut i32) (i32.const 0))
  (global $score (mut i64) (i64.const 0))
  (memory 1)

  (func (export "reprise_init") (param i64))

  (func $step (export "reprise_step") (param $input i64) (result i32)
    (if (i32.eq (global.get $frame) (i32.const 4))
      (then (drop (memory.grow (i32.const 239)))))
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
    (i32.const 0))

  (func $stat (export "reprise_stat") (param i32) (result i64)
    (global.get $score)))
