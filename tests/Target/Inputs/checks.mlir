// A check in the clear, and two secret ones.
//
// Returns x + 1. It fails in the clear unless `ok`, and in secret if x is 2 or 3.

func.func @step(%x: !cggi.word<2> {scytale.name = "x", scytale.type = ui2}, %ok: i1 {scytale.name = "ok"})
    -> (!cggi.word<2> {scytale.type = ui2}, !cggi.word<2> {scytale.status = [
      {kind = "loop_bound", message = "x is \"two\"", location = loc("step.py":4:5)},
      {kind = "overflow", message = "x is three", location = loc(unknown)}]})
    attributes {scytale.entry} {
  cf.assert %ok, "not ok" {scytale.check = "index", scytale.detail = "i < 7"} loc("step.py":3:5)
  %digit = cggi.split %x : <2> -> !cggi.digit<2>
  %s:2 = cggi.batched_circuit_bootstrap %digit [0, 1] : <2>
  %next = cggi.vertical_packing(%s#0, %s#1) [1, 2, 3, 0] : <2>
  %code = cggi.vertical_packing(%s#0, %s#1) [0, 0, 1, 2] : <2>
  %result = cggi.join %next : !cggi.digit<2> -> <2>
  %status = cggi.join %code : !cggi.digit<2> -> <2>
  return %result, %status : !cggi.word<2>, !cggi.word<2>
}
