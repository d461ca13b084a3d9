// The test addon. Most exports make one call of Node-API, and give its result or a description of its failure.
// With -DOLD it is of version 8, and registers from a static constructor.

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"

#define MAX_ARGUMENTS 6
#define MAX_EXPORTS 200

static Descriptor exported[MAX_EXPORTS];
static size_t export_count;

/// `{ status, message, thrown }`, if the last call has failed or thrown.
static Value outcome(Env env, Status status, Value result) {
  const ErrorInfo* info;
  napi_get_last_error_info(env, &info);
  const char* message = info->status == status ? info->message : "The last error is another";
  bool is_pending;
  napi_is_exception_pending(env, &is_pending);
  if (status == 0 && !is_pending) return result;
  Value thrown, field;
  napi_get_and_clear_last_exception(env, &thrown);
  napi_create_object(env, &result);
  napi_create_int32(env, status, &field);
  napi_set_named_property(env, result, "status", field);
  if (message && !napi_create_string_utf8(env, message, AUTO_LENGTH, &field)) napi_set_named_property(env, result, "message", field);
  if (is_pending) napi_set_named_property(env, result, "thrown", thrown);
  return result;
}

/// Declares an export, whose body has its arguments in `a`, stores its result in `*out` and gives a status.
#define EXPORT(name)                                                                              \
  static Status name##_body(Env env, Value* a, Value* out);                                       \
  static Value name##_callback(Env env, Info info) {                                              \
    Value arguments[MAX_ARGUMENTS], result = NULL;                                                \
    napi_get_cb_info(env, info, &(size_t){MAX_ARGUMENTS}, arguments, NULL, NULL);                 \
    Status status = name##_body(env, arguments, &result);                                         \
    return outcome(env, status, result);                                                          \
  }                                                                                               \
  __attribute__((constructor)) static void name##_add(void) {                                     \
    exported[export_count++] = (Descriptor){#name, .method = name##_callback, .attributes = ENUMERABLE}; \
  }                                                                                               \
  static Status name##_body(Env env, Value* a, Value* out)

#define TRY(call) do { Status failure = (call); if (failure) return failure; } while (0)
#define LIST(...) list(env, (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value), out)

static Value number(Env env, double value) { Value result; napi_create_double(env, value, &result); return result; }
static Value boolean(Env env, bool value) { Value result; napi_get_boolean(env, value, &result); return result; }
static Value string(Env env, const char* text) { Value result; napi_create_string_utf8(env, text, AUTO_LENGTH, &result); return result; }
static int64_t integer(Env env, Value value) { int64_t result = 0; napi_get_value_int64(env, value, &result); return result; }
static Value or_null(Env env, Value value) { int type; napi_typeof(env, value, &type); return type == 0 ? NULL : value; }

/// Scripts hold pointers as BigInts.
static Status from_pointer(Env env, void* address, Value* out) { return napi_create_bigint_uint64(env, (uintptr_t)address, out); }
static void* pointer(Env env, Value value) { uint64_t bits = 0; napi_get_value_bigint_uint64(env, value, &bits, &(bool){0}); return (void*)bits; }

static char* new_text(Env env, Value value) {
  size_t length = 0;
  napi_get_value_string_utf8(env, value, NULL, 0, &length);
  char* text = calloc(length + 1, 1);
  napi_get_value_string_utf8(env, value, text, length + 1, NULL);
  return text;
}

static Status list(Env env, Value* items, size_t count, Value* out) {
  TRY(napi_create_array(env, out));
  for (size_t index = 0; index < count; index++) TRY(napi_set_element(env, *out, index, items[index]));
  return 0;
}

#include "values.c"
#include "lifetimes.c"
#include "threads.c"
#include "watchers.c"

static Value initialize(Env env, Value exports) {
  napi_define_properties(env, exports, export_count, exported);
  return NULL;
}

#ifdef OLD
static Module module = {1, 0, __FILE__, initialize, "old"};
__attribute__((constructor)) static void announce(void) { napi_module_register(&module); }
#else
int32_t node_api_module_get_api_version_v1(void) { return 10; }
Value napi_register_module_v1(Env env, Value exports) { return initialize(env, exports); }
#endif
