// A sealed-bid auction: the highest of the first `len` bids, and whose it is.
// Of equal bids, the last wins. The attributes are those of Sunscreen's
// Parasol.
//
//   scytale compile auction.c --shape bids=32 --bind len=32 -o auction.scy

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint16_t bid;
  uint16_t bidder;
} Winner;

[[clang::fhe_program]] void auction([[clang::encrypted]] const uint16_t *bids,
                                    uint16_t len,
                                    [[clang::encrypted]] Winner *winner) {
  *winner = (Winner){bids[0], 0};
  for (uint16_t i = 1; i < len; i++) {
    if (bids[i] >= winner->bid) {
      winner->bid = bids[i];
      winner->bidder = i;
    }
  }
}
