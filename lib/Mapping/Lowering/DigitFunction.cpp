//===- DigitFunction.cpp - A phase as a function of a few bits ------------===//

#include "lib/Mapping/Lowering/DigitFunction.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace scytale::mapping {

DigitFunction::DigitFunction(llvm::ArrayRef<Literal> literals,
                             const Phases &table) {
  for (const Literal &literal : literals) {
    if (literal.atom.isConstant() || llvm::is_contained(atoms(), literal.atom))
      continue;
    unsigned position = numAtoms++;
    for (; position > 0 && literal.atom < storage[position - 1]; --position)
      storage[position] = storage[position - 1];
    storage[position] = literal.atom;
  }

  for (unsigned row = 0; row < 1U << numAtoms; ++row) {
    unsigned oldRow = 0;
    for (auto [oldPosition, literal] : llvm::enumerate(literals)) {
      // A constant is not found, and so reads a bit past those of `row`.
      size_t position = llvm::find(atoms(), literal.atom) - storage.data();
      if (((row >> position & 1) != 0) != literal.inverted)
        oldRow |= 1U << oldPosition;
    }
    phases[row] = table[oldRow];
  }

  for (unsigned position = 0; position < numAtoms; ++position) {
    if (!dependsOn(position)) {
      *this = cofactor(storage[position], false);
      return;
    }
  }
}

bool DigitFunction::dependsOn(unsigned position) const {
  for (unsigned row = 0; row < 1U << numAtoms; ++row)
    if (phases[row] != phases[row ^ 1U << position])
      return true;
  return false;
}

DigitFunction DigitFunction::ofBits(llvm::ArrayRef<Signal> bits) {
  assert(bits.size() <= maxAtoms && "wider than any digit");
  std::array<Literal, maxAtoms> literals;
  for (auto [position, bit] : llvm::enumerate(bits))
    literals[position] = {Atom::ofWire(bit.wire()), bit.isInverted()};
  Phases table{};
  for (unsigned value = 0; value < 1U << bits.size(); ++value)
    table[value] = encode(value, DigitFormat::canonical(bits.size()));
  return {{literals.data(), bits.size()}, table};
}

DigitFunction DigitFunction::cofactor(Atom atom, bool value) const {
  return substitute([&](Atom other) {
    return other == atom ? Literal{{}, value} : Literal{other};
  });
}

DigitFunction DigitFunction::operator-() const {
  DigitFunction result = *this;
  for (Phase &phase : result.phases)
    phase = -phase;
  return result;
}

DigitFunction DigitFunction::operator+(Phase offset) const {
  DigitFunction result = *this;
  for (unsigned row = 0; row < 1U << numAtoms; ++row)
    result.phases[row] += offset;
  return result;
}

std::optional<DigitFunction::Affine>
DigitFunction::fromDigit(WireId first, unsigned width) const {
  std::array<Signal, maxAtoms> bits;
  for (unsigned bit = 0; bit < width; ++bit)
    bits[bit] = Signal(first + bit);
  DigitFunction digit = ofBits({bits.data(), width});
  if (*this == digit + phases[0])
    return Affine{false, phases[0]};
  if (*this == -digit + phases[0])
    return Affine{true, phases[0]};
  return std::nullopt;
}

unsigned DigitFunction::KeyInfo::getHashValue(const DigitFunction &function) {
  llvm::hash_code hash = llvm::hash_combine_range(function.phases);
  for (Atom atom : function.atoms())
    hash = llvm::hash_combine(hash, atom.cell, atom.id);
  return hash;
}

} // namespace scytale::mapping
