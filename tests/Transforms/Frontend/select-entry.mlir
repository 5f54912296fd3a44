// RUN: split-file %s %t
// RUN: scytale-opt %t/one-public.mlir --select-entry | FileCheck %s --check-prefix=ONLY
// RUN: scytale-opt %t/several.mlir --select-entry=entry=g | FileCheck %s --check-prefix=CHOSEN
// RUN: scytale-opt %t/main.mlir --select-entry | FileCheck %s --check-prefix=MAIN
// RUN: not scytale-opt %t/several.mlir --select-entry 2>&1 | FileCheck %s --check-prefix=SEVERAL
// RUN: not scytale-opt %t/several.mlir --select-entry=entry=h 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not scytale-opt %t/empty.mlir --select-entry 2>&1 | FileCheck %s --check-prefix=EMPTY

// ONLY-NOT: @unused
// ONLY: func.func private @helper
// ONLY: func.func @f() attributes {scytale.entry}
// CHOSEN-NOT: @f
// CHOSEN: func.func @g() attributes {scytale.entry}
// MAIN-NOT: @f
// MAIN: func.func @main() attributes {scytale.entry}
// SEVERAL: several.mlir:1:1: error: several functions could be the entry; choose one with --entry: f, g
// UNKNOWN: error: there is no function named 'h'; choose one with --entry: f, g
// EMPTY: error: there is no func.func with a body to compile

//--- one-public.mlir
func.func private @unused(%x: f32) { return }
func.func private @helper() { return }
func.func @f() {
  call @helper() : () -> ()
  return
}

//--- several.mlir
func.func @f() { return }
func.func @g() { return }

//--- main.mlir
module {
  module @exported {
    func.func @f() { return }
    func.func @main() { return }
  }
}

//--- empty.mlir
func.func private @declared()
