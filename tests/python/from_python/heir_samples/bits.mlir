func.func @bits(%a: i8 {secret.secret} loc("record.py":40:0), %b: i16 {secret.secret} loc("record.py":40:0)) -> (i16) {
    %0 = arith.extsi %a : i8 to i16 loc("record.py":40:0)
    %1 = arith.xori %0, %b : i16 loc("record.py":41:0)
    %2 = arith.andi %1, %b : i16 loc("record.py":41:0)
    func.return %2 : i16 loc("record.py":41:0)
} loc("record.py":40:0)
