//===- SumBounds.h - The range of a sum, from its weights -------*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SUMBOUNDS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SUMBOUNDS_H

#include "lib/Transforms/Frontend/Symbolic/Affine.h"

namespace scytale::frontend {

/// Bounds one part of a wide sum, wherever in `weights` its base may be. Each
/// bit of the range costs bootstraps, so this looks at the single weights if
/// they are known: a trained layer's add up to far less than their type allows.
std::optional<Bounds> boundPart(const SumLayout::Part &part, const Term *values,
                                const Term *weights, const Affine &weightBase);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_SUMBOUNDS_H
