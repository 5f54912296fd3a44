/* How a generated caller describes the entry. lib/Import/C reads what clang
   makes of these calls. */

void __scytale_entry(const char *__name);
void __scytale_parameter(const void *__storage, const char *__name, int __kind,
                         int __is_secret);
enum {
  __SCYTALE_VALUE,
  __SCYTALE_ARRAY,
  __SCYTALE_UNSHAPED_POINTER,
  __SCYTALE_RETURNED,
  __SCYTALE_REFERENCE
};
