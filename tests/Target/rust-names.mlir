// RUN: scytale-opt %s --attach-parameters --check-noise | scytale-translate --emit-tfhe-rust \
// RUN:   | FileCheck %s --implicit-check-not='panic!'

// CHECK:      pub fn f______panic________(
// CHECK-NEXT:     evaluator: &Evaluator,
// CHECK-NEXT:     fn_: &bool,
// CHECK-NEXT:     rt_2: &i16,
// CHECK-NEXT:     none: &Signed<3>,
// CHECK-NEXT:     none_2: &Unsigned<200>,
// CHECK-NEXT:     arg0: &i128,
// CHECK-NEXT: ) -> Result<()> {
func.func @"f() {\0A panic!(); }\22 "(
    %a: i1 {scytale.name = "fn"},
    %b: i16 {scytale.name = "rt"},
    %c: i3 {scytale.name = "None"},
    %d: i200 {scytale.name = "none", scytale.type = ui200},
    %e: i128 {scytale.name = "0"}) attributes {scytale.entry} {
  return
}
