;; Normalises a vector of no length at frame 2, and steers by its sign at frame 8.
(module
  (global $frame (mut i32) (i32.const 0))
  (global $score (mut i64) (i64.const 0))
  (global $speed (mut f32) (f32.const 0))
  (func $normalise
    (global.set $speed (f32.div (global.get $speed) (f32.abs (global.get $speed)))))

  (func (export "reprise_init") (param i64))

  (func $step (export "reprise_step") (param $input i64) (result i32)
    (if (i32.eq (global.get $frame) (i32.const 2))
      (then (call $normalise)))
    (if (i32.eq (global.get $frame) (i32.const 8))
      (then
        (global.set $score
          (i64.trunc_f32_s (f32.copysign (f32.const 10) (global.get $speed))))))
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
    (i32.const 0))

  (func $stat (export "reprise_stat") (param i32) (result i64)
    (global.get $score)))
