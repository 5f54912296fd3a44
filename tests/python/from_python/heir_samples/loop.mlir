func.func @loop(%a: i32 {secret.secret} loc("record.py":33:0), %step: i32 loc("record.py":33:0)) -> (i32) {
    %0 = arith.constant 3 : i8 loc("record.py":35:0)
    %2 = arith.index_cast %0 : i8 to index
    %1:1 = affine.for %3 = 0 to %2 iter_args(%4 = %a) -> (i32) {
      %5 = arith.index_cast %3 : index to i32
      %6 = arith.addi %4, %step : i32 loc("record.py":36:0)
      affine.yield %6 : i32
    }
    func.return %1#0 : i32 loc("record.py":37:0)
} loc("record.py":33:0)
