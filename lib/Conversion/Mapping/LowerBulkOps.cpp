//===- LowerBulkOps.cpp - Lookups and wide sums in cggi form --------------===//

#include "Steps.h"

#include "scytale/Analysis/NoiseClasses.h"
#include "scytale/Analysis/SumPlans.h"
#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace scytale;

/// Appends the selectors of a word's low `bits`.
static void bootstrapIndex(OpBuilder &builder, Location loc, Value word,
                           unsigned bits, unsigned digitWidth,
                           SmallVector<Value> &selectors) {
  unsigned width = bulk::getWordWidth(word.getType());
  SmallVector<Type> types;
  for (unsigned low = 0; low < width; low += digitWidth)
    types.push_back(
        builder.getType<cggi::DigitType>(std::min(digitWidth, width - low)));
  auto split = cggi::SplitOp::create(builder, loc, types, word);
  for (unsigned low = 0; low < bits; low += digitWidth) {
    auto wanted = static_cast<int32_t>(std::min(digitWidth, bits - low));
    llvm::append_range(
        selectors,
        cggi::createBootstrap(builder, loc, split.getDigits()[low / digitWidth],
                              llvm::to_vector(llvm::seq(wanted)))
            ->getResults());
  }
}

/// Replaces `op` by a `Packed`, which has the `leading` operands too.
template <typename Packed, typename Op, typename... Values>
static void lowerAccess(Op op, unsigned digitWidth, Values... leading) {
  OpBuilder builder(op);
  SmallVector<Value> selectors;
  for (auto [index, bits] :
       llvm::zip_equal(op.getIndices(), op.getRows().getBits().asArrayRef()))
    bootstrapIndex(builder, op.getLoc(), index, bits, digitWidth, selectors);
  op->replaceAllUsesWith(Packed::create(builder, op.getLoc(), op.getType(),
                                        op.getTable(), op.getBase(), leading...,
                                        selectors, op.getRows()));
  op.erase();
}

void scytale::lowerBulkOps(ModuleOp module, const ParameterSet &set) {
  SmallVector<bulk::WideSumOp> sums;
  module.walk([&](Operation *op) {
    if (auto sum = dyn_cast<bulk::WideSumOp>(op))
      sums.push_back(sum);
    else if (auto lookup = dyn_cast<bulk::LookupOp>(op))
      lowerAccess<bulk::PackedLookupOp>(lookup, set->digitWidth);
    else if (auto store = dyn_cast<bulk::StoreOp>(op))
      lowerAccess<bulk::PackedStoreOp>(store, set->digitWidth, store.getRow());
  });
  if (sums.empty())
    return;

  NoiseClasses classes(module);
  SumPlanner planner(set);
  for (bulk::WideSumOp sum : sums) {
    // A narrower word would leave with upper bits that it is not to show.
    auto staysWide = [&](Operation *user) {
      Value word = user->getResult(0);
      return classes.ofResult(word) == noise::NoiseClass::Result &&
             bulk::getWordWidth(word.getType()) >= sum.getType().getWidth();
    };
    if (llvm::all_of(sum->getUsers(), staysWide) &&
        planner.plan(sum, /*isReturned=*/true))
      for (Operation *user : sum->getUsers())
        cast<bulk::WideWordOp>(user).setReturned(true);
  }
}
