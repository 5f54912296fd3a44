//===- Support.h - What the steps on LLVM IR share --------------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_SUPPORT_H
#define SCYTALE_IMPORT_C_SUPPORT_H

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace scytale::c {

using Builder = llvm::IRBuilder<>;

/// A place in the C source.
struct Place {
  std::string file;
  unsigned line = 0, column = 0;

  static Place of(const llvm::Instruction &instruction);
};

/// Something in the C source that cannot be compiled.
struct SourceError : llvm::ErrorInfo<SourceError> {
  SourceError(Place place, std::string text)
      : place(std::move(place)), text(std::move(text)) {}
  void log(llvm::raw_ostream &out) const override { out << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static char ID; // NOLINT(readability-identifier-naming): LLVM's name
  Place place;
  std::string text;
};

llvm::Error refuse(const llvm::Instruction &at, const llvm::Twine &text);

/// A marker is a call to a function with no body, which LLVM cannot reason
/// about. Those of a binary op have its name, such as "sdiv".
namespace marker {
/// (pointer, size): the same pointer, to an array that is a field of a struct.
constexpr llvm::StringLiteral kField = "field";
/// (view, indices...)
constexpr llvm::StringLiteral kLoad = "load";
/// (view, indices..., value)
constexpr llvm::StringLiteral kStore = "store";
/// (counter, rounds, most): the test of a loop that counts from zero by one.
/// `most` is a proved limit on the rounds, or 0.
constexpr llvm::StringLiteral kCounted = "counted";
/// (pointer, size): these bytes are about to be read or written.
constexpr llvm::StringLiteral kAccess = "access";
/// (condition, check): the call fails unless the condition holds.
constexpr llvm::StringLiteral kCheck = "check";
/// (op, operands...): an operation on floats, which are given by their bits.
constexpr llvm::StringLiteral kFloat = "float";

llvm::CallInst *create(Builder &builder, llvm::StringRef kind,
                       llvm::Type *result,
                       llvm::ArrayRef<llvm::Value *> inputs);
/// The kind of marker that calls this function, or nothing.
llvm::StringRef kindOf(llvm::StringRef function);
llvm::StringRef kindOf(const llvm::Value *value);
llvm::SmallVector<llvm::CallInst *> collect(llvm::Function &function,
                                            llvm::StringRef kind);
} // namespace marker

/// Emits a loop over a 64-bit counter before the builder's instruction, and
/// leaves the builder there.
void emitLoop(Builder &builder, llvm::Value *rounds,
              llvm::function_ref<void(llvm::Value *)> body);

/// The bytes of a global, or of a local with a fixed size.
std::optional<uint64_t> getVariableSize(const llvm::Value *value,
                                        const llvm::DataLayout &layout);

/// As the source spells it, and not as the linker does.
std::string getSourceName(const llvm::Value &symbol);

/// How the source declares a global variable; null for any other value.
const llvm::DIGlobalVariable *findSourceVariable(const llvm::Value *value);

/// A function's instructions of one class, safe to change while visiting.
template <typename T>
llvm::SmallVector<T *> collect(llvm::Function &function) {
  llvm::SmallVector<T *> found;
  for (llvm::BasicBlock &block : function)
    for (llvm::Instruction &instruction : block)
      if (auto *match = llvm::dyn_cast<T>(&instruction))
        found.push_back(match);
  return found;
}

void replace(llvm::Instruction *old, llvm::Value *replacement);

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_SUPPORT_H
