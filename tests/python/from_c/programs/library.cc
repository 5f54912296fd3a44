// The standard library of C++.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <scytale.h>
#include <span>
#include <tuple>
#include <utility>

using Bytes = std::array<uint8_t, 5>;

// rotations 45
SCYTALE_PROGRAM void sorts(SCYTALE_SECRET std::array<uint8_t, 5> &a) {
  std::sort(a.begin(), a.end(), std::greater<>());
}

struct Offer {
  uint8_t price, seller;
};

SCYTALE_PROGRAM uint8_t orders(SCYTALE_SECRET std::array<Offer, 4> &offers,
                               SCYTALE_SECRET Bytes a) {
  std::sort(offers.begin(), offers.end(), [](const Offer &x, const Offer &y) {
    return x.price % 4 < y.price % 4;
  });
  std::nth_element(a.begin(), a.begin() + 2, a.end());
  return a[2];
}

SCYTALE_PROGRAM std::pair<int, std::array<uint8_t, 8>>
searches(SCYTALE_SECRET const Bytes &a, SCYTALE_SECRET uint8_t key) {
  auto first = a.begin(), last = a.end();
  auto [least, most] = std::minmax_element(first, last);
  return {std::accumulate(first, last, 0),
          {uint8_t(std::find(first, last, key) - first),
           uint8_t(*most - *least),
           uint8_t(std::max_element(first, last) - first),
           uint8_t(std::count_if(first, last, [&](int x) { return x < key; })),
           std::any_of(first, last, [](int x) { return x & 1; }),
           std::is_sorted(first, last), std::clamp<uint8_t>(key, 2, 9),
           uint8_t(std::popcount(key) + std::gcd(key, a[0]))}};
}

// shape to=5
SCYTALE_PROGRAM long moves(SCYTALE_SECRET std::span<const uint8_t, 5> from,
                           std::span<uint8_t> to, SCYTALE_SECRET uint8_t key) {
  Bytes a, b;
  std::copy(from.begin(), from.end(), a.begin());
  std::rotate(a.begin(), a.begin() + (key & 3), a.end());
  std::iota(b.begin(), b.end(), key);
  std::transform(a.begin(), a.end(), b.begin(), b.begin(), std::bit_xor<>());
  std::partial_sum(b.rbegin(), b.rend(), to.begin());
  auto end = std::remove(a.begin(), a.end(), key);
  std::fill(end, a.end(), 0);
  std::ranges::sort(a);
  return std::lower_bound(a.begin(), a.end(), key) - a.begin() + (a == b);
}

// range i=0..5 fails abort
SCYTALE_PROGRAM int holders(SCYTALE_SECRET const Bytes &a,
                            SCYTALE_SECRET uint8_t i) {
  std::optional<uint8_t> found;
  if (i < a.size())
    found = a.at(i);
  auto [x, y] = std::make_tuple(found.value(), std::exchange(i, 0));
  return std::tie(x, y) < std::tie(a[0], a[1]) ? x : std::max({1, 2 * y, 3});
}
