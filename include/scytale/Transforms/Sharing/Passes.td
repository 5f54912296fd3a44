//===- Passes.td - Passes that share work ------------------*- tablegen -*-===//

#ifndef SCYTALE_TRANSFORMS_SHARING_PASSES_TD
#define SCYTALE_TRANSFORMS_SHARING_PASSES_TD

include "mlir/Pass/PassBase.td"

def LutMergeTables : Pass<"lut-merge-tables"> {
  let summary = "Merge tables that read the same set of inputs";
  let description = [{
    Algorithm 2 of the Scytale paper, extended to inputs in any order. The
    merged table takes the place and the input order of the first one.

    ```mlir
    %x = lut.table(%a, %b) 0x2
    %y = lut.table(%b, %a) 0x2
    // becomes
    %x, %y = lut.multi_table(%a, %b) [0x2, 0x4]
    ```
  }];
  let statistics = [
    Statistic<"numMerged", "merged", "Tables that joined an earlier one">,
  ];
}

def CGGIShareBootstraps : Pass<"cggi-share-bootstraps"> {
  let summary = "Bootstrap a digit once, however many circuits read it";
  let description = [{
    Circuits are lowered one at a time, so each splits and bootstraps its own
    inputs. Where an earlier bootstrap of the same digit is in scope, this pass
    has that one give the further selectors.

    ```mlir
    %low = cggi.batched_circuit_bootstrap %d [0] : <2>
    %high = cggi.batched_circuit_bootstrap %d [1] : <2>
    // becomes
    %low, %high = cggi.batched_circuit_bootstrap %d [0, 1] : <2>
    ```
  }];
  let statistics = [
    Statistic<"numSaved", "saved", "Bootstraps that were removed">,
  ];
}

#endif // SCYTALE_TRANSFORMS_SHARING_PASSES_TD
