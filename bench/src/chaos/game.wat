;; Its score is the seed plus every input, modulo 500, so that many tie. Its other stat is always 1.
(module
  (global $sum (mut i64) (i64.const 0))
  (func (export "reprise_init") (param $seed i64)
    (global.set $sum (i64.rem_u (local.get $seed) (i64.const 500))))
  (func (export "reprise_step") (param $input i64) (result i32)
    (global.set $sum (i64.add (global.get $sum) (local.get $input)))
    (i32.const 0))
  (func (export "reprise_stat") (param $index i32) (result i64)
    (select (i64.const 1) (i64.rem_u (global.get $sum) (i64.const 500)) (local.get $index))))
