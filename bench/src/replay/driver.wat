;; Gives V8 its best case: the tape is already unpacked, two bytes for each frame, and the loop
;; over it never returns to JavaScript.
(module
  (import "game" "reprise_step" (func $step (param i64) (result i32)))
  (memory (export "inputs") 2)
  (func (export "play") (param $end i32)
    (local $at i32)
    (loop $frame
      (drop (call $step (i64.load16_u (local.get $at))))
      (local.set $at (i32.add (local.get $at) (i32.const 2)))
      (br_if $frame (i32.lt_u (local.get $at) (local.get $end))))))
