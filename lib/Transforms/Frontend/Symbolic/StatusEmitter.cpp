//===- StatusEmitter.cpp - Writes a status out as selects -----------------===//

#include "lib/Transforms/Frontend/Symbolic/StatusEmitter.h"

#include "lib/Transforms/Frontend/Symbolic/Failures.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

Value frontend::emitStatus(OpBuilder &builder, const Term *first,
                           ArrayRef<uint32_t> secretChecks,
                           function_ref<Value(const Term *)> getValue) {
  auto constant = [&](uint64_t value) -> Value {
    return arith::ConstantOp::create(
        builder, first->loc,
        builder.getIntegerAttr(builder.getIntegerType(first->width),
                               APInt(first->width, value)));
  };
  // The status of all that is newer, or null before there is any.
  Value later;
  SmallVector<Term *> statuses = listStatuses(first);
  for (ArrayRef<Term *> rest = statuses; !rest.empty();) {
    const Term *next = rest.consume_front();
    Location loc = next->loc;
    Value fails;
    Value code;
    if (next->kind == Kind::Failure) {
      fails = getValue(next->operands[0]);
      // A run of one check, as in an unrolled loop, needs no order within it.
      while (!rest.empty() && rest.front()->kind == Kind::Failure &&
             rest.front()->slot == next->slot)
        fails = arith::OrIOp::create(
            builder, loc, fails, getValue(rest.consume_front()->operands[0]));
      code = first->width == 1
                 ? fails
                 : constant(llvm::lower_bound(secretChecks, next->slot) -
                            secretChecks.begin() + 1);
    } else {
      code = getValue(next);
    }

    if (first->width == 1) {
      later = later ? arith::OrIOp::create(builder, loc, code, later) : code;
    } else if (!fails && !later) {
      later = code;
    } else {
      if (!fails)
        fails = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne,
                                      code, constant(0));
      later = arith::SelectOp::create(builder, loc, fails, code,
                                      later ? later : constant(0));
    }
  }
  return later;
}
