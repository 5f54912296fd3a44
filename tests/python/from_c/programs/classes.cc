// The language of C++.
#include <scytale.h>

namespace shapes {
inline namespace v1 {

template <typename T, int N>
struct Row {
  T at[N];
  T &operator[](int i) { return at[i]; }
  const T &operator[](int i) const { return at[i]; }
  const T *begin() const { return at; }
  const T *end() const { return at + N; }
};

struct Named {
  uint8_t id;
  static int count;
};
struct Nothing {};

class Account : public Named, Nothing {
public:
  Account() : Named{1}, balance{0}, flags{} {}
  explicit Account(int16_t start) : Account() { balance = start; }
  bool take(int16_t amount) noexcept {
    if (amount > balance)
      return false;
    balance -= amount;
    return true;
  }
  friend bool operator<(const Account &a, const Account &b) {
    return a.balance < b.balance;
  }

private:
  int16_t balance;
  uint8_t flags : 3;
};

} // namespace v1
} // namespace shapes

using namespace shapes;

enum class Op : uint8_t { Add, Xor, Keep };

constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
template <typename... T>
constexpr auto sum(T... terms) {
  return (terms + ...);
}
static int weigh(int) { return 1; }
static int weigh(char) { return 20; }

SCYTALE_PROGRAM int templates(SCYTALE_SECRET const Row<uint8_t, 3> &counts,
                              const Row<int8_t, 3> &prices,
                              SCYTALE_SECRET Op op = Op::Add) {
  int total = factorial(4) + weigh('a') + weigh(0);
  for (int i = 0; auto count : counts)
    total += count * prices[i++];
  switch (op) {
  case Op::Add:
    return sum(total, counts[0], 3);
  case Op::Xor:
    return total ^ counts[1];
  default:
    return total;
  }
}

// What the call leaves alone keeps its value. takes 3
SCYTALE_PROGRAM Account references(SCYTALE_SECRET Account &account,
                                   SCYTALE_SECRET int16_t amount,
                                   SCYTALE_SECRET Row<uint8_t, 2> &log,
                                   bool &done) {
  done = account.take(amount);
  log[1] = account.id;
  Account other(amount);
  return other < account ? account : other;
}

struct Counter {
  int &count;
  ~Counter() { count += 100; }
};
struct Pair {
  int8_t low, high;
  int twice(int x) const { return 2 * x + low; }
  int half(int x) const { return x / 2 + high; }
};
static int table[4];
static const bool isFilled = [] {
  for (int i = 0; i < 4; i++)
    table[i] = i * i;
  return true;
}();

SCYTALE_PROGRAM int lambdas(SCYTALE_SECRET Pair pair,
                            SCYTALE_SECRET uint8_t (&bytes)[3]) {
  int count = 0;
  auto [low, high] = pair;
  auto each = [&](auto visit) {
    for (uint8_t &byte : bytes)
      visit(byte);
  };
  each([&count, low = low](uint8_t &byte) {
    Counter counter{count};
    if (byte < low)
      return;
    byte ^= count++;
  });
  static Counter *none = nullptr;
  int (Pair::*method)(int) const = high < 0 ? &Pair::twice : &Pair::half;
  return (pair.*method)(count) + table[high & 3] + (none == nullptr);
}

struct Shape {
  virtual ~Shape() = default;
  virtual void grow() = 0;
  virtual int side() const = 0;
  virtual int edge() const { return 4 * side(); }
};
struct Square final : Shape {
  int size;
  Square(int size) : size(size) {}
  void grow() override { size++; }
  int side() const override { return size; }
};
struct Triangle : Shape {
  int size = 2;
  void grow() override { size *= 2; }
  int side() const override { return size; }
  int edge() const override { return 3 * side(); }
};

SCYTALE_PROGRAM int virtuals(SCYTALE_SECRET uint8_t x,
                             SCYTALE_SECRET bool which) {
  Square square(x);
  Triangle triangle;
  Shape *shapes[] = {&square, &triangle};
  shapes[which]->grow();
  int total = 0;
  for (const Shape *shape : shapes)
    total += shape->edge();
  return total;
}
