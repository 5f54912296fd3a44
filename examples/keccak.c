// Keccak-f[1600], and the hashes SHA3-256 (FIPS 202) and Keccak-256 of a secret
// message of any length. A block is 136 bytes.
//
//   scytale compile keccak.c --entry sha3_256 --params one-bit-128
//       --shape message=200 --bind length=200 -o sha3.scy

#include <scytale.h>
#include <string.h>

// Fewer make a small test, and no secure hash.
#ifndef ROUNDS
#define ROUNDS 24
#endif

enum { RATE = 136, SHA3_PADDING = 0x06, KECCAK_PADDING = 0x01 };

static const uint64_t ROUND_CONSTANTS[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808A,
    0x8000000080008000, 0x000000000000808B, 0x0000000080000001,
    0x8000000080008081, 0x8000000000008009, 0x000000000000008A,
    0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
    0x000000008000808B, 0x800000000000008B, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080,
    0x000000000000800A, 0x800000008000000A, 0x8000000080008081,
    0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

static const int ROTATIONS[5][5] = {{0, 1, 62, 28, 27},
                                    {36, 44, 6, 55, 20},
                                    {3, 10, 43, 25, 39},
                                    {41, 45, 15, 21, 8},
                                    {18, 2, 61, 56, 14}};

static uint64_t rotl(uint64_t lane, int n) {
  return lane << n | lane >> (-n & 63);
}

// Lane (x, y) is a[x + 5 * y].
SCYTALE_PROGRAM void keccak_f(SCYTALE_SECRET uint64_t a[25]) {
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t c[5], b[5][5];
    // theta, rho and pi
    for (int x = 0; x < 5; x++)
      c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    for (int x = 0; x < 5; x++) {
      uint64_t d = c[(x + 4) % 5] ^ rotl(c[(x + 1) % 5], 1);
      for (int y = 0; y < 5; y++)
        b[(2 * x + 3 * y) % 5][y] = rotl(a[x + 5 * y] ^ d, ROTATIONS[y][x]);
    }
    // chi and iota
    for (int y = 0; y < 5; y++)
      for (int x = 0; x < 5; x++)
        a[x + 5 * y] = b[y][x] ^ (~b[y][(x + 1) % 5] & b[y][(x + 2) % 5]);
    a[0] ^= ROUND_CONSTANTS[round];
  }
}

static void absorb(uint64_t state[25], const uint8_t block[RATE]) {
  for (int i = 0; i < RATE; i++)
    state[i / 8] ^= (uint64_t)block[i] << 8 * (i % 8);
  keccak_f(state);
}

static void sponge(const uint8_t *message, size_t length, uint8_t padding,
                   uint8_t digest[32]) {
  uint64_t state[25] = {0};
  for (; length >= RATE; length -= RATE, message += RATE)
    absorb(state, message);

  uint8_t last[RATE] = {0};
  memcpy(last, message, length);
  last[length] ^= padding;
  last[RATE - 1] ^= 0x80;
  absorb(state, last);
  for (int i = 0; i < 32; i++)
    digest[i] = state[i / 8] >> 8 * (i % 8);
}

SCYTALE_PROGRAM void sha3_256(SCYTALE_SECRET const uint8_t *message,
                              size_t length, uint8_t digest[32]) {
  sponge(message, length, SHA3_PADDING, digest);
}

SCYTALE_PROGRAM void keccak_256(SCYTALE_SECRET const uint8_t *message,
                                size_t length, uint8_t digest[32]) {
  sponge(message, length, KECCAK_PADDING, digest);
}
