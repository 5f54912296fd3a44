// RUN: scytale-opt %S/Inputs/checks.mlir --attach-parameters --check-noise --mlir-print-debuginfo \
// RUN:   | scytale-translate --emit-tfhe-rust | FileCheck %s

// The status is no result of the typed function.
// CHECK:      ) -> Result<Encrypted<Unsigned<2>>> {
// CHECK:          rt.set_status(&results.1, circuit::SECRET_CHECKS, {{[0-9]+}}, ResultNoise {
// CHECK-NEXT:     Ok(rt.{{.*}}_result(&results.0,

// CHECK:      rt.assert(&v1, &CHECK_0);
// CHECK:      static CHECK_0: Check = Check::detailed(CheckKind::Index, r#"not ok"#, r#"step.py"#, 3, r#"i < 7"#);
// CHECK:      pub static SECRET_CHECKS: &[Check] = &[
// CHECK-NEXT:     Check::at(CheckKind::LoopBound, r#"x is "two""#, r#"step.py"#, 4),
// CHECK-NEXT:     Check::new(CheckKind::Overflow, r#"x is three"#),
// CHECK-NEXT: ];
