;; A run is one frame, whose input is its stats: `distinct` in the low half, `tied` in the high.
(module
  (global $input (mut i64) (i64.const 0))
  (func (export "reprise_init") (param i64))
  (func (export "reprise_step") (param $input i64) (result i32)
    (global.set $input (local.get $input))
    (i32.const 1))
  (func (export "reprise_stat") (param $index i32) (result i64)
    (select
      (i64.shr_u (global.get $input) (i64.const 32))
      (i64.and (global.get $input) (i64.const 0xffffffff))
      (local.get $index))))
