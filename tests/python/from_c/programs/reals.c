// float and double.
#include <math.h>
#include <scytale.h>

typedef struct {
  float x, y, z;
} Vector;

static Vector turn(Vector v) { return (Vector){v.z, -v.x, fabsf(v.y)}; }

// A product and a sum round one by one.
SCYTALE_PROGRAM Vector vectors(SCYTALE_SECRET Vector v, float scale) {
  Vector w = turn(v);
  w.x = w.x * scale + w.y;
  return w;
}

SCYTALE_PROGRAM int conversions(SCYTALE_SECRET const float a[3],
                                SCYTALE_SECRET int8_t n, double *wide) {
  float most = -INFINITY;
  for (int i = 0; i < 3; i++)
    if (a[i] > most)
      most = a[i];
  *wide = fmin(most, n + 0.5);
  return (int)floorf(a[0]) + lroundf(a[1]) + isinf(1 / a[2]) +
         4 * fpclassify(a[0]) + !!signbit(a[1]);
}

// range n=-1200..1100
SCYTALE_PROGRAM double functions(SCYTALE_SECRET uint8_t x, double y, int n,
                                 float *curve, float *scaled) {
  *curve = expf(x / 64.0f) + sqrtf(x);
  *scaled = ldexpf(y, n / 7);
  return ldexp(y, n);
}
