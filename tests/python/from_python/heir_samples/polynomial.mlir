func.func @polynomial(%a: i16 {secret.secret} loc("record.py":21:0), %b: i16 {secret.secret} loc("record.py":21:0)) -> (i16) {
    %0 = arith.muli %a, %a : i16 loc("record.py":22:0)
    %1 = arith.muli %b, %b : i16 loc("record.py":22:0)
    %2 = arith.subi %0, %1 : i16 loc("record.py":22:0)
    %3 = arith.addi %2, %a : i16 loc("record.py":22:0)
    func.return %3 : i16 loc("record.py":22:0)
} loc("record.py":21:0)
