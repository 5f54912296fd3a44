//===- Pipeline.h - The whole way from source to cggi -----------*- C++ -*-===//

#ifndef SCYTALE_PIPELINE_PIPELINE_H
#define SCYTALE_PIPELINE_PIPELINE_H

namespace scytale {

/// Registers Scytale's passes, and all of them in order as
/// `--mlir-to-cggi-cbs`.
void registerAllPasses();

} // namespace scytale

#endif // SCYTALE_PIPELINE_PIPELINE_H
