/* A small form of the caller that python/scytale/frontends/c writes, for an
   entry `byte f(secret byte x[4], int n)`. */

typedef unsigned char byte;
byte f(byte *x, int n);

void __scytale_entry(const char *name);
void __scytale_parameter(const void *storage, const char *name, int kind,
                         int is_secret);

struct {
  byte value[4];
} x_storage;
struct {
  int value;
} n_storage;
struct {
  byte value;
} result_storage;

void __scytale_caller(void) {
  __scytale_entry("f");
  __scytale_parameter(&result_storage, "return", /*returned*/ 3, 0);
  __scytale_parameter(&x_storage, "x", /*array*/ 1, 1);
  __scytale_parameter(&n_storage, "n", /*value*/ 0, 0);
  result_storage.value = f(x_storage.value, n_storage.value);
}
