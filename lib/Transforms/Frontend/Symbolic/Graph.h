//===- Graph.h - The term graph of the residual program ---------*- C++ -*-===//
//
// The partial evaluator records run-time work as a graph of pure, numbered
// terms, not as IR. A term that no result reaches is never emitted, so trying
// a loop or a call one way and then another needs no undoing.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_GRAPH_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_GRAPH_H

#include "lib/Transforms/Frontend/Symbolic/Layouts.h"
#include "scytale/Dialect/Scytale/Attributes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/UniqueVector.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/SaveAndRestore.h"

#include <array>
#include <deque>
#include <optional>
#include <vector>

namespace scytale::frontend {

using attributes::Check;
using llvm::APInt;
using llvm::ArrayRef;
using llvm::ConstantRange;
using llvm::SmallVector;

/// The width of `index`, and of every position and round number.
constexpr unsigned kIndexWidth = 64;

enum class Kind : uint8_t {
  Constant,
  Parameter, ///< Of a function or a loop; `slot` says which.
  Counter,   ///< The number of the round, in a counted loop.
  Result,    ///< (control); `slot` says which.

  // The core ops of circuit form.
  Add,
  Sub,
  Mul,
  DivU,
  DivS,
  RemU,
  RemS,
  And,
  Or,
  Xor,
  Shl,
  ShrU,
  ShrS,
  Equal,
  LessU,
  LessS,
  Select, ///< (condition, if true, if false)
  ExtendU,
  ExtendS,
  Truncate,

  Intrinsic, ///< (operands...); `slot` says which. See IntrinsicTerms.h.

  // On secrets only.
  Bit,    ///< (word); `slot` says which.
  Pack,   ///< (bits, lowest first)
  Choose, ///< (index, choices...)

  // Arrays. Positions are public and in range.
  Splat,    ///< (element)
  Elements, ///< (elements...)
  Insert,   ///< (array, position, element)
  Extract,  ///< (array, position)

  // On whole arrays; `slot` is the number of the layout.
  Lookup,  ///< (table, base, secret indices...); a row, which is only read.
  Store,   ///< (table, base, row, secret indices...)
  WideSum, ///< (bias, then the `SumOperands` of each part)

  // Checks; `slot` says which.
  Assert,  ///< (earlier assertions, public condition); stops the call if false.
  Failure, ///< (bit); the check's status if the bit is set, and else 0.
  First,   ///< (status, status); the first that is not 0.

  // Control, which is always public.
  For,   ///< (initial values..., number of rounds)
  While, ///< (initial values...); runs while the first carried value is true.
  If,    ///< (condition)
  Call,  ///< (arguments...)
};

struct TermType {
  unsigned width = 0;
  /// The number of elements, or 0 for a scalar.
  uint32_t length = 0;
  bool secret = false;
};

struct Scope;

struct Term : TermType {
  Kind kind;
  /// A constant that stands for poison, so that a merge may ignore it.
  bool undefined = false;
  /// Terms are numbered after their operands and after their bodies.
  uint32_t id;
  uint32_t slot;
  ArrayRef<Term *> operands;
  /// Where it is computed. Constants and arrays of them have no scope.
  Scope *scope = nullptr;
  /// Of control: the loop's body, the callee, or the two sides.
  std::array<Scope *, 2> bodies = {};
  mlir::Location loc;
  /// Holds the value, or every element.
  ConstantRange range;

  bool isArray() const { return length != 0; }
  bool isConstant() const { return kind == Kind::Constant; }
  const APInt &getValue() const { return range.getLower(); }
  bool isZero() const { return isConstant() && getValue().isZero(); }
  bool isOne() const { return isConstant() && getValue().isOne(); }
  bool isAllOnes() const { return isConstant() && getValue().isAllOnes(); }
  /// The control of this kind of which it is a result, or null.
  const Term *getControl(Kind control) const {
    return kind == Kind::Result && operands[0]->kind == control ? operands[0]
                                                                : nullptr;
  }
  /// The array that a write or a counted loop makes this one from, or null.
  Term *getEarlierArray() const;
  /// For a term that `body` can read, or that is made inside it: whether it is
  /// the latter.
  bool isWithin(const Scope &body) const;
};

/// What is known of a value that a loop carries.
struct CarriedRange {
  /// At the start of any round, and at the end of any.
  ConstantRange before, after;
  /// Unless `mixesSlots`, the value is its initial one or is in `assigned`,
  /// plus something in `growth`.
  ConstantRange assigned, growth;
  bool mixesSlots;
};

/// The body of a function or a loop, or one side of a public branch.
struct Scope {
  enum class Role : uint8_t { Function, Loop, Branch };

  Role role;
  Scope *parent;
  unsigned depth;
  /// Set on a side of a branch that runs unconditionally after all.
  bool dissolved = false;
  llvm::StringRef name;
  /// Of a loop: the source's rounds in this body.
  uint32_t rounds = 1;
  Term *counter = nullptr;
  SmallVector<Term *> parameters;
  SmallVector<Term *> yields;
  /// Of a loop: one for each parameter.
  SmallVector<CarriedRange, 0> carried;
  /// Of a counted loop: the source op that it runs, and whether its readers
  /// compute its elements themselves.
  mlir::Operation *source = nullptr;
  bool isFused = false;

  /// The scope that this one's terms end up in.
  Scope *resolve() { return dissolved ? parent->resolve() : this; }
};

/// The terms of `body` that `roots` lead to, operands first. `follow` gives the
/// terms that one leads to, which by default are its operands.
std::vector<Term *> collectTerms(
    const Scope &body, ArrayRef<Term *> roots,
    llvm::function_ref<SmallVector<Term *, 2>(const Term *)> follow = nullptr);

/// Running totals, by which the evaluator weighs one way against another.
struct WorkEstimate {
  /// Estimated gates, public work included.
  uint64_t gates = 0;
  uint64_t secretTerms = 0;
  /// Loops, branches and calls, each of which ends a circuit.
  uint64_t controls = 0;
  /// Control, and products and quotients of secrets: worth branching around.
  uint64_t costlyTerms = 0;
  /// Loops whose length is known only at run time: unsafe to speculate.
  uint64_t openLoops = 0;
  uint64_t arrayReads = 0;
  /// Those that give the same secret in every round of a rolled loop.
  uint64_t invariantReads = 0;
  /// Those of a sparse array: constants, but for a few secrets at positions
  /// known only at run time. Every element then has to be taken for secret.
  uint64_t sparseReads = 0;
  /// Writes at a secret index.
  uint64_t secretWrites = 0;
};

class Graph {
public:
  explicit Graph(mlir::Location loc) : loc(loc) {}

  Term *constant(const APInt &value);
  Term *constant(unsigned width, uint64_t value);
  Term *index(int64_t value) { return constant(kIndexWidth, value); }
  Term *undefined(unsigned width);

  /// The one visible term with this kind and these operands, unsimplified. It
  /// is placed outside every loop that it does not depend on.
  Term *get(Kind kind, ArrayRef<Term *> operands, unsigned width,
            uint32_t length = 0, uint32_t slot = 0);

  /// A scope under the current one; or with no parent, for a function.
  Scope *addScope(Scope::Role role);
  [[nodiscard]] llvm::SaveAndRestore<Scope *> enter(Scope *scope) {
    return {current, scope};
  }
  Scope *getScope() const { return current; }
  /// Whether `term` is a parameter of the first scope, which is the entry.
  bool isArgument(const Term *term) const {
    return term->kind == Kind::Parameter && term->scope == &scopes.front();
  }
  Term *addParameter(Scope *scope, TermType type,
                     std::optional<ConstantRange> range = std::nullopt);
  Term *addCounter(Scope *scope, const APInt &mostRounds);
  Term *addControl(Kind kind, ArrayRef<Term *> operands,
                   std::array<Scope *, 2> bodies);
  /// One term for each value that the bodies of `control` yield.
  SmallVector<Term *> addResults(Term *control);

  /// Checks that read the same share a number.
  uint32_t numberCheck(Check check);
  const Check &getCheck(uint32_t number) const { return checks[number]; }

  /// Whether the current scope can read `term`.
  bool isVisible(const Term *term) const;
  /// Whether `term` is computed before the rolled loop that is being evaluated.
  bool isLoopInvariant(const Term *term) const {
    return current->role == Scope::Role::Loop && term->scope &&
           term->scope->resolve() != current;
  }

  size_t getNumTerms() const { return terms.size(); }
  /// Whether `percent` of the limit on time or on memory is used up.
  bool hasUsed(unsigned percent) const;
  bool isExhausted() const { return hasTooManyChoices || hasUsed(100); }

  llvm::UniqueVector<LookupLayout> lookupLayouts;
  llvm::UniqueVector<SumLayout> sumLayouts;
  /// The loops whose sums come from an interchange.
  std::set<mlir::Operation *> interchanged;

  /// Where new terms come from in the source.
  mlir::Location loc;
  /// Whoever drops some work puts this back to what it was.
  WorkEstimate estimate;
  /// Counts toward `limits::kSteps`, and never goes back.
  uint64_t steps = 0;
  /// Whether an access has passed `limits::kChoices`.
  bool hasTooManyChoices = false;
  /// Whether a read of a secret array stays in a loop that it does not depend
  /// on, so that it counts once for each round.
  bool keepsReadsInLoops = false;
  /// What the loop that is being traced is tried as. Both trials see through
  /// public branches, and the second has the loops inside fused.
  enum class Trial : uint8_t { None, Sum, Interchange } trial = Trial::None;

private:
  /// The kind, width, length, slot and operands of a term.
  using Key = std::tuple<Kind, unsigned, uint32_t, uint32_t, ArrayRef<Term *>>;

  Term *add(Kind kind, TermType type, ArrayRef<Term *> operands, uint32_t slot,
            ConstantRange range);
  Scope *findHome(Kind kind, ArrayRef<Term *> operands) const;

  Scope *current = nullptr;
  std::deque<Term> terms;
  std::deque<Scope> scopes;
  llvm::BumpPtrAllocator operandLists;
  llvm::DenseMap<Key, Term *> numbered;
  llvm::DenseMap<APInt, Term *> constants;
  llvm::DenseMap<unsigned, Term *> undefinedByWidth;
  std::vector<Check> checks;
  llvm::DenseMap<mlir::DictionaryAttr, uint32_t> checkNumbers;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_GRAPH_H
