#include <scytale.h>
#include <string.h>

#define SECRET SCYTALE_SECRET

typedef struct {
  int8_t x, y;
} Point;
typedef struct {
  uint8_t r, g, b;
} Colour;
typedef struct {
  Point corners[2];
  bool filled;
  uint32_t id;
  Colour colour;
} Shape;
typedef struct {
  uint16_t price;
  uint8_t stock;
  int16_t rank;
} Item;
typedef struct {
  int a;
  short b;
  int c;
} Twelve;
typedef struct {
  uint64_t a, b;
  uint8_t c[9];
} Large;

static Point add(Point p, Point q) { return (Point){p.x + q.x, p.y + q.y}; }
static Colour invert(Colour c) { return (Colour){~c.b, ~c.g, ~c.r}; }
static Twelve turn(Twelve t) { return (Twelve){t.c, t.b, t.a}; }
static Large flip(Large l) {
  l.a ^= l.b;
  l.c[8] = l.c[0];
  return l;
}

SCYTALE_PROGRAM Point small_by_value(SECRET Point p, Point q,
                                     SECRET Colour *c) {
  *c = invert(*c);
  return add(add(p, q), p);
}

SCYTALE_PROGRAM Large large_by_value(SECRET Large l, SECRET Twelve t,
                                     Twelve *turned) {
  *turned = turn(t);
  Large flipped = flip(l);
  flipped.b = l.a;
  return flipped;
}

// shape shapes=2
SCYTALE_PROGRAM Shape nested(SECRET Shape *shapes, SECRET bool first) {
  shapes[1].corners[first].y = shapes[0].colour.g;
  shapes[0].filled ^= 1;
  return first ? shapes[0] : shapes[1];
}

// range i=0..4 rotations 4 unchecked 2
SCYTALE_PROGRAM Item constant_records(SECRET uint8_t i) {
  static const Item items[5] = {
      {100, 1, -1}, {250, 0, 7}, {9999, 200, -300}, {1}};
  return items[i];
}

// bind items=[[5,1,-1],[700,0,2],[9,3,4]] range i=0..2
SCYTALE_PROGRAM uint16_t bound_records(const Item items[3], SECRET uint8_t i) {
  return items[i].stock ? items[i].price : 0;
}

// no status
SCYTALE_PROGRAM Point sort_records(SECRET Item items[3]) {
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2 - i; j++)
      if (items[j].stock > items[j + 1].stock) {
        Item kept = items[j];
        items[j] = items[j + 1];
        items[j + 1] = kept;
      }
  const Item *best = items;
  for (const Item *item = items; item != items + 3; item++)
    if (item->rank > best->rank)
      best = item;
  return (Point){best->stock, best - items};
}

typedef union {
  uint32_t word;
  uint8_t bytes[4];
  struct {
    uint16_t low, high;
  };
} Word;

SCYTALE_PROGRAM Word unions(SECRET Word w, SECRET uint8_t i) {
  w.bytes[i & 3] = 0;
  w.high ^= w.low;
  return w;
}

typedef struct {
  unsigned kind : 3;
  int delta : 7;
  bool urgent : 1;
  uint8_t tail;
} Header;
typedef struct __attribute__((packed)) {
  uint8_t tag;
  uint32_t value;
} Packed;

SCYTALE_PROGRAM int bit_fields(SECRET Header headers[2],
                               SECRET Packed *packed) {
  headers[0].delta += headers[1].kind;
  headers[1].urgent = headers[0].delta < 0;
  packed->value ^= packed->tag;
  return headers[1].delta;
}

typedef struct {
  const uint8_t *data;
  size_t length;
} Slice;
typedef struct {
  uint8_t buffer[4];
  uint8_t used;
  uint16_t digest;
} Hasher;
typedef struct {
  uint8_t count, mask;
} Job;

static void append(uint8_t *buffer, uint8_t position, uint8_t byte) {
  buffer[position] = byte;
}

static void update(Hasher *hasher, Slice slice) {
  for (size_t i = 0; i < slice.length; i++) {
    append(hasher->buffer, hasher->used++, slice.data[i]);
    if (hasher->used == 4) {
      for (int j = 0; j < hasher->used; j++)
        hasher->digest = hasher->digest << 3 ^ hasher->buffer[j];
      hasher->used = 0;
    }
  }
}

static uint16_t work(Job job, uint16_t x) {
  while (job.count--)
    x = x << 1 ^ job.mask;
  return x;
}

// The public fields bound loops, so they must stay public beside secret ones.
// shape data=9 range n=0..9
SCYTALE_PROGRAM uint16_t public_fields(SECRET const uint8_t *data, uint8_t n) {
  Hasher hasher;
  memset(&hasher, 0, sizeof hasher);
  update(&hasher, (Slice){data, n});
  while (hasher.used-- > 0)
    hasher.digest ^= hasher.buffer[hasher.used];
  return work((Job){n, data[0]}, hasher.digest);
}

typedef struct Node {
  uint8_t value;
  struct Node *next;
} Node;

SCYTALE_PROGRAM uint8_t linked_list(SECRET const uint8_t x[3]) {
  Node nodes[3], *head = NULL;
  for (int i = 0; i < 3; i++) {
    nodes[i] = (Node){x[i], head};
    head = &nodes[i];
  }
  uint8_t result = 0;
  for (const Node *node = head; node; node = node->next)
    result = result << 1 ^ node->value;
  return result;
}

typedef struct {
  uint8_t length, data[2], check;
} Text;
typedef struct {
  uint8_t tag[2], value;
} Tagged;

static const Text *text_of(const uint8_t *data) {
  return (const Text *)(data - offsetof(Text, data));
}

// A pointer may go from a struct's array back to the struct. no status
SCYTALE_PROGRAM Text container_of(SECRET Text text, SECRET Tagged tagged) {
  Text copy = *text_of(text.data);
  copy.length ^= text_of(text.data)->check ^ ((Tagged *)tagged.tag)->value;
  return copy;
}
