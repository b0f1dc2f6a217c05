;; Steps a game through a batch of inputs without leaving WebAssembly: a call from the host for
;; each frame would cost more than a light game's frame does.
;; `driver.rs` knows what this costs in fuel, and gives it back to the game.
(module
  (import "game" "step" (func $step (param i64) (result i32)))
  (memory (export "inputs") 1 1)
  (global $played (export "played") (mut i32) (i32.const 0))

  ;; Plays the inputs that lie below address $end, of which there is at least one.
  ;; Returns what the last step returned.
  (func (export "play") (param $end i32) (result i32)
    (local $at i32)
    (local $over i32)
    (loop $frame
      (local.set $over (call $step (i64.load (local.get $at))))
      (global.set $played (i32.add (global.get $played) (i32.const 1)))
      (local.set $at (i32.add (local.get $at) (i32.const 8)))
      (br_if $frame
        (i32.and (i32.eqz (local.get $over)) (i32.lt_u (local.get $at) (local.get $end)))))
    (local.get $over)))
