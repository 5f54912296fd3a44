func.func @branch(%flag: i1 {secret.secret} loc("record.py":25:0), %a: i16 {secret.secret} loc("record.py":25:0), %b: i16 {secret.secret} loc("record.py":25:0)) -> (i16) {
    %2 = scf.if %flag -> (i16) {
      %0 = arith.addi %a, %b : i16 loc("record.py":27:0)
      scf.yield %0 : i16 loc("record.py":30:0)
    } else {
      %1 = arith.muli %a, %b : i16 loc("record.py":29:0)
      scf.yield %1 : i16 loc("record.py":30:0)
    }
    func.return %2 : i16
} loc("record.py":25:0)
