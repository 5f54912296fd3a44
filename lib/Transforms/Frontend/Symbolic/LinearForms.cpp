//===- LinearForms.cpp - Secrets as sums with public weights --------------===//

#include "lib/Transforms/Frontend/Symbolic/LinearForms.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"
#include "lib/Transforms/Frontend/Symbolic/WideSums.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <map>

using namespace scytale;
using namespace scytale::frontend;

//===----------------------------------------------------------------------===//
// Bounds
//===----------------------------------------------------------------------===//

/// The signed bits of a bound. Two of them add without overflow.
constexpr unsigned kBoundBits = 63;

static std::optional<Bounds> ifSmall(Bounds bounds) {
  if (llvm::isIntN(kBoundBits, bounds.least) &&
      llvm::isIntN(kBoundBits, bounds.most))
    return bounds;
  return std::nullopt;
}

std::optional<Bounds> frontend::getBounds(const ConstantRange &range,
                                          Sign sign) {
  if (sign == Sign::Unsigned && range.getActiveBits() < kBoundBits)
    return Bounds{static_cast<int64_t>(range.getUnsignedMin().getZExtValue()),
                  static_cast<int64_t>(range.getUnsignedMax().getZExtValue())};
  if (sign == Sign::Signed && range.getMinSignedBits() <= kBoundBits)
    return Bounds{range.getSignedMin().getSExtValue(),
                  range.getSignedMax().getSExtValue()};
  return std::nullopt;
}

std::optional<Bounds> frontend::operator+(std::optional<Bounds> lhs,
                                          std::optional<Bounds> rhs) {
  if (!lhs || !rhs)
    return std::nullopt;
  return ifSmall({lhs->least + rhs->least, lhs->most + rhs->most});
}

std::optional<Bounds> frontend::operator*(std::optional<Bounds> lhs,
                                          std::optional<Bounds> rhs) {
  if (!lhs || !rhs)
    return std::nullopt;
  Bounds bounds{INT64_MAX, INT64_MIN};
  for (int64_t left : {lhs->least, lhs->most})
    for (int64_t right : {rhs->least, rhs->most}) {
      std::optional<int64_t> product = llvm::checkedMul(left, right);
      if (!product)
        return std::nullopt;
      bounds = {std::min(bounds.least, *product),
                std::max(bounds.most, *product)};
    }
  return ifSmall(bounds);
}

static bool fits(std::optional<Bounds> bounds, Sign sign, unsigned width) {
  if (!bounds)
    return false;
  if (sign == Sign::Signed)
    return llvm::isIntN(width, bounds->least) &&
           llvm::isIntN(width, bounds->most);
  return bounds->least >= 0 && llvm::isUIntN(width, bounds->most);
}

//===----------------------------------------------------------------------===//
// Forms
//===----------------------------------------------------------------------===//

Factor Factor::of(Term *scalar, Sign sign) {
  // An array may store a negative number in fewer bits than its type has, and
  // those would be read as another unsigned number.
  BitField field = BitField::of(scalar->range);
  if (scalar->kind != Kind::Extract ||
      (sign != field.sign && sign == Sign::Unsigned) ||
      scalar->operands[0]->kind == Kind::Lookup)
    return {scalar, sign};
  return {scalar->operands[0], sign, Affine::of(scalar->operands[1])};
}

uint64_t Addend::countTerms() const {
  uint64_t total = 1;
  for (SumLayout::Axis axis : axes)
    total = llvm::SaturatingMultiply<uint64_t>(total, axis.count);
  return total;
}

void LinearForm::append(const LinearForm &other, Arithmetic &math) {
  bias = math.add(bias, other.bias);
  llvm::append_range(addends, other.addends);
  origins.insert(other.origins.begin(), other.origins.end());
  isScaled |= other.isScaled;
}

/// Whether a term is linear in its secret operands, as long as nothing wraps.
static bool isLinear(const Term *term) {
  if (!term->secret || term->width > kFormWidth)
    return false;
  ArrayRef<Term *> operands = term->operands;
  switch (term->kind) {
  case Kind::Add:
  case Kind::Sub:
    return true;
  case Kind::Mul:
    return operands[0]->secret != operands[1]->secret;
  case Kind::Select:
    return !operands[0]->secret && !term->isArray();
  case Kind::Shl:
    return operands[1]->isConstant() &&
           operands[1]->getValue().ult(term->width);
  default:
    return isCast(term->kind) && operands[0]->width <= kFormWidth;
  }
}

/// The operand of a product or a shift that is secret.
static Term *getScaled(const Term *term) {
  return term->operands[term->operands[0]->secret ? 0 : 1];
}

/// What an extension extends, if it only undoes a truncation that lost nothing.
static Term *findUntruncated(const Term *extension, Sign sign) {
  const Term *narrowed = extension->operands[0];
  if (narrowed->kind != Kind::Truncate)
    return nullptr;
  Term *whole = narrowed->operands[0];
  bool isSame = whole->width >= extension->width &&
                whole->width <= kFormWidth &&
                fits(getBounds(whole->range, sign), sign, narrowed->width);
  return isSame ? whole : nullptr;
}

static Sign getExtensionSign(const Term *extension) {
  return extension->kind == Kind::ExtendS ? Sign::Signed : Sign::Unsigned;
}

/// The term that a cast stands for, if it is no leaf.
static Term *getUncast(const Term *cast) {
  Term *whole = cast->kind == Kind::Truncate
                    ? nullptr
                    : findUntruncated(cast, getExtensionSign(cast));
  return whole ? whole : cast->operands[0];
}

static Term *getPublicFactor(const Term *term) {
  return term->operands[term->operands[0]->secret ? 1 : 0];
}

Term *Linearizer::getFactor(Term *term, Sign sign) {
  if (term->kind == Kind::Shl)
    return graph.constant(APInt::getOneBitSet(
        kFormWidth, term->operands[1]->getValue().getZExtValue()));
  return math.resize(sign, getPublicFactor(term), kFormWidth);
}

Linearizer::Node Linearizer::describeLeaf(Term *value, Sign sign) const {
  Node node{value, sign, getBounds(value->range, sign)};
  if (value->kind == Kind::WideSum)
    node.size = measureWideSum(graph, value);
  else if (value->secret)
    node.size = {1, BitField::of(value->range).width};
  return node;
}

Linearizer::Node Linearizer::describe(Term *term) {
  if (!isLinear(term))
    return describeLeaf(term, BitField::of(term->range).sign);
  if (isCast(term->kind)) {
    Term *source = getUncast(term);
    Node node = nodes.at(source);
    Sign sign = getExtensionSign(term);
    if (source->width < term->width && !fits(node.bounds, sign, source->width))
      return describeLeaf(source, sign);
    node.leaf = nullptr;
    return node;
  }
  if (term->kind == Kind::Mul || term->kind == Kind::Shl) {
    const Node &scaled = nodes.at(getScaled(term));
    Sign sign = BitField::of(getPublicFactor(term)->range).sign;
    const Term *factor = getFactor(term, sign);
    uint64_t bits =
        term->kind == Kind::Shl ? 1 : BitField::of(factor->range).width;
    return {.sign = sign,
            .bounds = scaled.bounds * getBounds(factor->range, Sign::Signed),
            .size = {scaled.size.terms,
                     llvm::SaturatingMultiply(scaled.size.bitProducts, bits)}};
  }
  if (term->kind == Kind::Select) {
    const Node &ifTrue = nodes.at(term->operands[1]);
    const Node &ifFalse = nodes.at(term->operands[2]);
    // The sides may share nearly all, and a mere choice is no sum.
    Node node{.size = ifTrue.size.terms > ifFalse.size.terms ? ifTrue.size
                                                             : ifFalse.size};
    if (ifTrue.bounds && ifFalse.bounds)
      node.bounds = {std::min(ifTrue.bounds->least, ifFalse.bounds->least),
                     std::max(ifTrue.bounds->most, ifFalse.bounds->most)};
    return node;
  }
  const Node &lhs = nodes.at(term->operands[0]);
  const Node &rhs = nodes.at(term->operands[1]);
  int64_t direction = term->kind == Kind::Sub ? -1 : 1;
  return {.bounds = lhs.bounds + rhs.bounds * Bounds{direction, direction},
          .size = {
              llvm::SaturatingAdd(lhs.size.terms, rhs.size.terms),
              llvm::SaturatingAdd(lhs.size.bitProducts, rhs.size.bitProducts)}};
}

const Linearizer::Node &Linearizer::analyze(Term *root) {
  // A sum may be far too deep to recurse through.
  llvm::SetVector<Term *> unknown;
  auto reach = [&](Term *term) {
    if (!nodes.contains(term))
      unknown.insert(term);
  };
  reach(root);
  // Reaching appends to `unknown`.
  size_t numVisited = 0;
  while (numVisited < unknown.size()) {
    const Term *term = unknown[numVisited++];
    if (isLinear(term) && isCast(term->kind))
      reach(getUncast(term));
    else if (isLinear(term))
      llvm::for_each(term->operands, reach);
  }
  SmallVector<Term *, 0> terms = unknown.takeVector();
  llvm::sort(terms, [](Term *lhs, Term *rhs) { return lhs->id < rhs->id; });
  for (Term *term : terms) {
    Node node = describe(term);
    nodes[term] = node;
  }
  return nodes.at(root);
}

LinearForm Linearizer::open(Term *sum, Term *scale) {
  const SumLayout &layout = graph.sumLayouts[sum->slot];
  LinearForm form{math.mul(sum->operands[0], scale), {}, layout.origins};
  form.isScaled = layout.scaledAt || scale->range.abs().getUnsignedMax().ugt(2);
  for (auto [number, part] : llvm::enumerate(layout.parts)) {
    SumOperands operands = SumOperands::of(sum, number);
    auto read = [&](Term *array, Term *base, int64_t offset, Sign sign,
                    int64_t SumLayout::Axis::*stride) -> Factor {
      if (base->isArray())
        return {array, sign, {offset}, base};
      Affine position = Affine::of(base) + Affine{offset};
      if (llvm::any_of(part.axes, [&](auto axis) { return axis.*stride != 0; }))
        return {array, sign, position};
      // The array may be a mere list of scalars.
      return Factor::of(arrays.extract(array, position.build(graph, math)),
                        sign);
    };
    for (auto [value, weight] :
         llvm::zip(part.valueOffsets, part.weightOffsets))
      form.addends.push_back(
          {read(operands.values, operands.valueBase, value, part.valueSign,
                &SumLayout::Axis::valueStride),
           read(operands.weights, operands.weightBase, weight, part.weightSign,
                &SumLayout::Axis::weightStride),
           math.mul(operands.scale, scale), part.axes});
  }
  return form;
}

namespace {

/// A weight on its way to the leaves. A choice passes `c·w` to one side and
/// `w - c·w` to the other. Those shares are kept apart, so that they cancel in
/// what both sides hold.
class Weight {
public:
  explicit Weight(Term *fixed) : fixed(fixed) {}

  void addShare(Term *share, int64_t times) {
    shares[share] += times;
    if (shares[share] == 0)
      shares.erase(share);
  }
  void add(const Weight &other, Arithmetic &math, bool negates = false) {
    fixed =
        negates ? math.sub(fixed, other.fixed) : math.add(fixed, other.fixed);
    for (auto [share, times] : other.shares)
      addShare(share, negates ? -times : times);
    // More than branches nest, in a chain of choices where nothing cancels.
    constexpr size_t kMostShares = 8;
    if (shares.size() > kMostShares || llvm::any_of(shares, [](auto share) {
          return std::abs(share.second) > 2;
        }))
      *this = Weight(build(math));
  }
  Term *build(Arithmetic &math) const {
    Term *total = fixed;
    for (auto [share, times] : shares)
      total = math.add(total, math.mul(share, math.constantLike(share, times)));
    return total;
  }

private:
  Term *fixed;
  llvm::SmallMapVector<Term *, int64_t, 1> shares;
};

} // namespace

LinearForm Linearizer::linearize(Term *term,
                                 llvm::function_ref<bool(Term *)> mayOpen) {
  analyze(term);
  Term *zero = graph.constant(kFormWidth, 0);
  Term *one = graph.constant(kFormWidth, 1);
  LinearForm form{zero};
  // Newest first, so that a term has its whole weight before it passes it on.
  auto isNewer = [](Term *lhs, Term *rhs) { return lhs->id > rhs->id; };
  std::map<Term *, Weight, decltype(isNewer)> pending;
  llvm::MapVector<std::pair<Term *, unsigned>, Weight> leaves;
  auto weightOf = [&](Term *each) -> Weight & {
    return pending.try_emplace(each, zero).first->second;
  };
  auto pass = [&](Term *to, const Weight &weight, bool negates = false) {
    weightOf(to).add(weight, math, negates);
  };
  pass(term, Weight(one));
  bool isExtended = false;
  while (!pending.empty()) {
    ++graph.steps;
    auto [each, weight] = *pending.begin();
    pending.erase(pending.begin());
    const Node &node = nodes.at(each);
    isExtended |= each->width < term->width ||
                  (node.leaf && node.leaf->width < term->width);
    if (!each->secret) {
      form.bias = math.add(form.bias,
                           math.mul(weight.build(math),
                                    math.resize(node.sign, each, kFormWidth)));
    } else if (node.leaf) {
      leaves.try_emplace({node.leaf, static_cast<unsigned>(node.sign)}, zero)
          .first->second.add(weight, math);
    } else if (isCast(each->kind)) {
      pass(getUncast(each), weight);
    } else if (each->kind == Kind::Mul || each->kind == Kind::Shl) {
      pass(getScaled(each),
           Weight(math.mul(weight.build(math), getFactor(each, node.sign))));
    } else if (each->kind == Kind::Select) {
      Term *share = math.select(each->operands[0], weight.build(math), zero);
      weightOf(each->operands[1]).addShare(share, 1);
      weight.addShare(share, -1);
      pass(each->operands[2], weight);
    } else {
      pass(each->operands[0], weight);
      pass(each->operands[1], weight, each->kind == Kind::Sub);
    }
  }

  for (auto &[leaf, weight] : llvm::reverse(leaves)) {
    Term *sum = leaf.first;
    if (sum->kind != Kind::WideSum ||
        (isExtended && !fits(graph.sumLayouts[sum->slot].bounds,
                             static_cast<Sign>(leaf.second), sum->width)) ||
        !mayOpen(sum))
      continue;
    Term *scale = weight.build(math);
    LinearForm inner = open(sum, scale);
    // A total that a branch adds to is both in the sum and beside it.
    llvm::erase_if(inner.addends, [&](const Addend &addend) {
      auto *beside = leaves.find(
          {addend.value.term, static_cast<unsigned>(addend.value.sign)});
      if (scale->isOne() || beside == leaves.end() || !addend.axes.empty() ||
          !addend.weight.term->isOne() || addend.scale != scale)
        return false;
      beside->second.add(weight, math);
      return true;
    });
    form.append(inner, math);
    weight = Weight(zero);
  }
  for (const auto &[leaf, total] : llvm::reverse(leaves))
    if (Term *weight = total.build(math); !weight->isZero())
      form.addends.push_back(
          {Factor::of(leaf.first, static_cast<Sign>(leaf.second)),
           {weight, Sign::Signed},
           one});
  return form;
}
