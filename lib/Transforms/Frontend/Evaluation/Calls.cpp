//===- Calls.cpp - Inlines a call, or shares its callee -------------------===//

#include "lib/Transforms/Frontend/Evaluation/Rolling.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"

#include <memory>

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// How often a shared function is compiled again for wider ranges, before it
/// takes any values.
constexpr unsigned kMostWiderRanges = 2;
/// Interpreting this many steps takes about as long as compiling a gate.
constexpr uint64_t kStepsPerGate = 1'000;

namespace {

/// All that a call can read: its arguments, then the buffers that they or a
/// global lead to.
struct CallInputs {
  Data data;
  llvm::SetVector<BufferId> buffers;
  /// Equal for two calls if one compiled body can serve both: the secrecy of
  /// each part and of the path, and how the memrefs lie in the buffers.
  std::vector<int64_t> pattern;
};

/// A callee as compiled for one pattern of inputs. Constants on which all calls
/// so far agree are compiled in.
struct SharedFunction {
  Scope *body = nullptr;
  /// The inputs of the first call, and which parts later calls may change.
  Data inputs;
  SmallVector<Slots> inputSlots;
  /// What its parameters hold.
  SmallVector<ConstantRange, 0> ranges;
  unsigned numWiderRanges = 0;
  /// The results, each buffer of the inputs that is written, and the checks.
  Data outputs;
  SmallVector<Slots> outputSlots;
  SmallVector<bool> writesBuffer;
};

class Caller {
public:
  explicit Caller(Evaluator &evaluator)
      : evaluator(evaluator), graph(evaluator.graph),
        symbols(evaluator.module) {
    evaluator.module.walk([&](func::CallOp call) {
      callers[getCallee(call)].push_back(call->getParentOfType<func::FuncOp>());
    });
    evaluator.module.walk([&](core::IntrinsicOp op) {
      if (core::isFromLibrary(op.getFunction()))
        alwaysInline(op->getParentOfType<func::FuncOp>());
    });
  }

  FailureOr<Data> call(func::CallOp op);

private:
  func::FuncOp getCallee(func::CallOp op) {
    return symbols.lookup<func::FuncOp>(op.getCalleeAttr().getAttr());
  }
  void alwaysInline(Operation *function);
  uint64_t countCopies(Operation *function);
  std::optional<CallInputs> collectInputs(const Data &arguments);
  LogicalResult compile(SharedFunction &shared, func::FuncOp callee,
                        const CallInputs &inputs);
  FailureOr<Data> callShared(SharedFunction &shared, func::FuncOp callee,
                             const CallInputs &inputs);

  Evaluator &evaluator;
  Graph &graph;
  SymbolTable symbols;
  DenseMap<Operation *, SmallVector<Operation *>> callers;
  DenseSet<Operation *> inlined;
  DenseMap<Operation *, uint64_t> copies;
  /// An entry with no value stands for a callee that cannot be shared.
  std::map<std::pair<Operation *, std::vector<int64_t>>,
           std::optional<SharedFunction>>
      sharedFunctions;
};

} // namespace

/// A function of the C library becomes a table on the few bits that its operand
/// comes from, which a call would hide.
void Caller::alwaysInline(Operation *function) {
  if (inlined.insert(function).second)
    for (Operation *caller : callers.lookup(function))
      alwaysInline(caller);
}

/// How many copies of a function there would be with every call inlined.
uint64_t Caller::countCopies(Operation *function) {
  if (uint64_t known = copies.lookup(function))
    return known;
  uint64_t count = 0;
  for (Operation *caller : callers.lookup(function))
    count = llvm::SaturatingAdd(count, countCopies(caller));
  return copies[function] = std::max<uint64_t>(count, 1);
}

static bool isLiteral(const Datum &datum) {
  if (const auto *array = std::get_if<Array>(&datum))
    return !array->base->scope && array->overlay.isEmpty();
  return std::get<Term *>(datum)->isConstant();
}

/// Fails if a memref's place is known only at run time.
std::optional<CallInputs> Caller::collectInputs(const Data &arguments) {
  CallInputs inputs{arguments};
  inputs.buffers.insert_range(evaluator.mutableGlobals);
  for (const Datum &argument : arguments) {
    if (const auto *array = std::get_if<Array>(&argument))
      llvm::append_range(inputs.pattern, array->shape);
    const auto *reference = std::get_if<Reference>(&argument);
    if (!reference)
      continue;
    if (reference->size() != 1 ||
        !reference->front().layout.origin.axes.empty())
      return std::nullopt;
    const auto &[guard, buffer, layout, width, isOpaque] = reference->front();
    if (!guard->isOne())
      return std::nullopt;
    inputs.buffers.insert(buffer);
    const Buffer &storage = evaluator.memory[buffer];
    llvm::append_values(inputs.pattern,
                        llvm::find(inputs.buffers, buffer) -
                            inputs.buffers.begin(),
                        storage.contents.size(), storage.contents.base->width,
                        storage.isConstant, isOpaque, layout.origin.offset,
                        layout.origin.isVoid);
    llvm::append_range(inputs.pattern, layout.sizes);
    llvm::append_range(inputs.pattern, layout.strides);
  }
  for (BufferId id : inputs.buffers)
    inputs.data.push_back(evaluator.memory[id].contents);
  for (const Datum &datum : inputs.data)
    inputs.pattern.push_back(isSecret(datum));
  inputs.pattern.push_back(evaluator.checks.isOnSecretPath());
  return inputs;
}

LogicalResult Caller::compile(SharedFunction &shared, func::FuncOp callee,
                              const CallInputs &inputs) {
  Memory &memory = evaluator.memory;
  shared.body = graph.addScope(Scope::Role::Function);
  shared.body->name = callee.getSymName();
  auto inside = graph.enter(shared.body);
  // Hints name buffers, and this body stands for calls with others too.
  llvm::SaveAndRestore hints(evaluator.rollingHints, {});
  llvm::SaveAndRestore trial(graph.trial, Graph::Trial::None);

  Data parameters;
  for (auto [slots, datum] : llvm::zip(shared.inputSlots, inputs.data))
    parameters.push_back(
        slots.parameterize(datum, graph, shared.body, shared.ranges));
  ArrayRef<Datum> contents =
      ArrayRef(parameters).take_back(inputs.buffers.size());
  Memory::Transaction transaction(memory);
  for (auto [id, datum] : llvm::zip(inputs.buffers, contents))
    memory.update(id, std::get<Array>(datum));
  auto callerPath = evaluator.checks.enterFunction();
  Memory::Transaction writes(memory);
  FailureOr<Data> results = evaluator.run(callee.getBody(), parameters);
  if (failed(results) || llvm::any_of(*results, [](const Datum &result) {
        return std::holds_alternative<Reference>(result);
      }))
    return failure();

  Checks::State checks = evaluator.checks.getState();
  Memory::Changes changes = writes.rollBack();
  shared.outputs = std::move(*results);
  shared.writesBuffer.clear();
  for (BufferId id : inputs.buffers) {
    shared.writesBuffer.push_back(changes.contains(id));
    if (changes.contains(id))
      shared.outputs.push_back(changes.at(id));
  }
  llvm::append_values(shared.outputs, checks.assertions, checks.status);
  shared.outputSlots.assign(shared.outputs.size(), Slots(evaluator.arrays));
  for (auto [slots, datum] : llvm::zip(shared.outputSlots, shared.outputs)) {
    if (!isLiteral(datum))
      slots.coverWhole(datum);
    slots.gather(datum, shared.body->yields);
  }
  return success();
}

/// Makes room for `arguments` in the ranges of the parameters. Returns whether
/// the function must be compiled again, as it must if those have changed.
static bool widenRanges(SharedFunction &shared, ArrayRef<Term *> arguments,
                        bool hasNewParameters) {
  if (hasNewParameters) {
    shared.ranges.clear();
    for (const Term *argument : arguments)
      shared.ranges.push_back(argument->secret
                                  ? roundUpToBits(argument->range)
                                  : ConstantRange::getFull(argument->width));
    return true;
  }
  bool isWider = false;
  for (auto [range, argument] : llvm::zip_equal(shared.ranges, arguments)) {
    if (range.contains(argument->range))
      continue;
    isWider = true;
    range = shared.numWiderRanges < kMostWiderRanges
                ? roundUpToBits(range.unionWith(argument->range))
                : ConstantRange::getFull(argument->width);
  }
  shared.numWiderRanges += isWider;
  return isWider;
}

FailureOr<Data> Caller::callShared(SharedFunction &shared, func::FuncOp callee,
                                   const CallInputs &inputs) {
  bool isStale = !shared.body;
  for (auto [slots, first, now] :
       llvm::zip(shared.inputSlots, shared.inputs, inputs.data))
    if (!std::holds_alternative<Reference>(now) &&
        (!isLiteral(now) || !isSame(first, now)))
      isStale |= slots.coverWhole(now);
  SmallVector<Term *> arguments;
  for (auto [slots, datum] : llvm::zip(shared.inputSlots, inputs.data))
    slots.gather(datum, arguments);
  if (widenRanges(shared, arguments, isStale)) {
    // The body is compiled once, so it adds nothing to a loop around the call.
    WorkEstimate estimate = graph.estimate;
    LogicalResult compiled = compile(shared, callee, inputs);
    graph.estimate = estimate;
    if (failed(compiled))
      return failure();
  }

  SmallVector<Term *> results =
      graph.addResults(graph.addControl(Kind::Call, arguments, {shared.body}));

  ArrayRef<Term *> rest = results;
  Data outputs;
  for (auto [slots, datum] : llvm::zip(shared.outputSlots, shared.outputs))
    outputs.push_back(slots.scatter(datum, rest));
  Term *status = std::get<Term *>(outputs.pop_back_val());
  evaluator.checks.append({std::get<Term *>(outputs.pop_back_val()), status});
  for (size_t i : llvm::reverse(llvm::seq(inputs.buffers.size())))
    if (shared.writesBuffer[i])
      evaluator.memory.write(inputs.buffers[i],
                             std::get<Array>(outputs.pop_back_val()));
  return outputs;
}

FailureOr<Data> Caller::call(func::CallOp op) {
  func::FuncOp callee = getCallee(op);
  Data arguments = evaluator.get(op.getOperands());
  auto runInline = [&] { return evaluator.run(callee.getBody(), arguments); };
  uint64_t numCopies = countCopies(callee);
  if ((numCopies == 1 && !callee.getNoInline()) || inlined.contains(callee))
    return runInline();
  std::optional<CallInputs> inputs = collectInputs(arguments);
  if (!inputs)
    return runInline();

  std::pair key{callee.getOperation(), inputs->pattern};
  if (!sharedFunctions.contains(key) && !callee.getNoInline()) {
    UnrollMeter meter(graph);
    uint64_t startSteps = graph.steps;
    Memory::Transaction transaction(evaluator.memory);
    FailureOr<Data> results = runInline();
    uint64_t gates =
        meter.getGates() + (graph.steps - startSteps) / kStepsPerGate;
    if (failed(results) || gates < evaluator.budgets.smallestShared ||
        llvm::SaturatingMultiply(gates, numCopies - 1) <=
            evaluator.budgets.inlined) {
      transaction.commit();
      return results;
    }
    meter.discard();
  }

  std::optional<SharedFunction> &shared =
      sharedFunctions
          .try_emplace(
              key, SharedFunction{nullptr, inputs->data,
                                  SmallVector<Slots>(inputs->data.size(),
                                                     Slots(evaluator.arrays))})
          .first->second;
  if (shared) {
    FailureOr<Data> results = callShared(*shared, callee, *inputs);
    if (succeeded(results))
      return results;
    shared.reset();
  }
  return runInline();
}

void frontend::addCallRules(Evaluator &evaluator) {
  evaluator.addRule([caller = std::make_shared<Caller>(evaluator)](
                        func::CallOp op) { return caller->call(op); });
}
