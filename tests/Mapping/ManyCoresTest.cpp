//===- ManyCoresTest.cpp - Rotations that are traded for depth ------------===//

#include "tests/Mapping/Checks.h"
#include "tests/Mapping/Design.h"

#include <gtest/gtest.h>

namespace scytale::mapping {
namespace {

void expectDepth(const Netlist &netlist, unsigned cores, unsigned depth,
                 uint64_t rotations) {
  MapperStatistics found = checkMapping(netlist, Setting::onCores(cores));
  EXPECT_EQ(std::pair(found.timing.depth, found.timing.work.blindRotations),
            std::pair(depth, rotations));
}

TEST(ManyCores, Multiply) {
  Design design;
  std::vector<Word> x = design.secrets(2, 64);
  design.outputs = {design.multiply(x[0], x[1])};
  expectDepth(design, /*cores=*/1, /*depth=*/15, /*rotations=*/101);
  expectDepth(design, 64, 2, 128);
}

TEST(ManyCores, DotProduct) {
  Design design;
  SumCell sum;
  for (const Word &x : design.secrets(16, 16))
    sum.terms.push_back({x, signExtended(design.secret(8), 32)});
  design.outputs = {design.cell(sum, 32)};
  expectDepth(design, 1, 10, 227);
  expectDepth(design, 256, 3, 235);
}

TEST(ManyCores, LongCarryChains) {
  Design design;
  std::vector<Word> x = design.secrets(3, 1024);
  design.outputs = {design.add(x[0], x[1])};
  expectDepth(design, 1024, 2, 1034);
  design.outputs = {design.add(design.outputs[0], x[2], /*subtracts=*/true)};
  expectDepth(design, 1024, 2, 1579);
  design.outputs = {{design.less(x[0], x[1]), design.equal(x[0], x[1])}};
  expectDepth(design, 1024, 2, 1039);
}

TEST(ManyCores, Auction) {
  Design design;
  design.addAuction(32, 16);
  expectDepth(design, 64, 8, 296);
}

TEST(ManyCores, Membership) {
  Design design;
  design.addMembership(100, 32);
  expectDepth(design, 1024, 3, 1626);
}

TEST(ManyCores, SpendsNothingWhereTheCoresAreBusy) {
  Design design;
  for (const Word &x : design.secrets(16, 32))
    design.outputs.push_back(design.multiply(x, design.secret(32)));
  EXPECT_EQ(checkMapping(design, Setting::onCores(2), 1).timing.work,
            checkMapping(design, Setting(), 1).timing.work);
}

} // namespace
} // namespace scytale::mapping
