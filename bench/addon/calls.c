// The addon of `cargo xtask bench addon`: a function for each common kind of call.

#include <stdlib.h>

#include "../../tests/addons/c/api.h"

static Value nothing(Env env, Info info) { return NULL; }

static Value add(Env env, Info info) {
  Value arguments[2], sum;
  double left, right;
  napi_get_cb_info(env, info, &(size_t){2}, arguments, NULL, NULL);
  napi_get_value_double(env, arguments[0], &left);
  napi_get_value_double(env, arguments[1], &right);
  napi_create_double(env, left + right, &sum);
  return sum;
}

static Value first_argument(Env env, Info info) {
  Value argument;
  napi_get_cb_info(env, info, &(size_t){1}, &argument, NULL, NULL);
  return argument;
}

static Value copy_text(Env env, Info info) {
  char text[64];
  size_t length;
  Value copy;
  napi_get_value_string_utf8(env, first_argument(env, info), text, sizeof text, &length);
  napi_create_string_utf8(env, text, length, &copy);
  return copy;
}

static Value first_byte(Env env, Info info) {
  void* bytes;
  Value byte;
  napi_get_buffer_info(env, first_argument(env, info), &bytes, NULL);
  napi_create_int32(env, *(uint8_t*)bytes, &byte);
  return byte;
}

static Value make_point(Env env, Info info) {
  Value coordinate = first_argument(env, info), point;
  napi_create_object(env, &point);
  napi_set_named_property(env, point, "x", coordinate);
  napi_set_named_property(env, point, "y", coordinate);
  return point;
}

static Value call_back(Env env, Info info) {
  Value function = first_argument(env, info), result;
  napi_call_function(env, function, function, 0, NULL, &result);
  return result;
}

static void free_count(Env env, void* count, void* hint) { free(count); }

static Value counter_new(Env env, Info info) {
  Value this;
  napi_get_cb_info(env, info, NULL, NULL, &this, NULL);
  napi_wrap(env, this, calloc(1, sizeof(int32_t)), free_count, NULL, NULL);
  return this;
}

static Value counter_next(Env env, Info info) {
  Value this, result;
  void* count;
  napi_get_cb_info(env, info, NULL, NULL, &this, NULL);
  napi_unwrap(env, this, &count);
  napi_create_int32(env, ++*(int32_t*)count, &result);
  return result;
}

Value napi_register_module_v1(Env env, Value exports) {
  Value counter;
  napi_define_class(env, "Counter", AUTO_LENGTH, counter_new, NULL, 1, &(Descriptor){"next", .method = counter_next}, &counter);
  Descriptor all[] = {
      {"nothing", .method = nothing},     {"add", .method = add},            {"copyText", .method = copy_text},
      {"firstByte", .method = first_byte}, {"makePoint", .method = make_point}, {"callBack", .method = call_back},
      {"Counter", .value = counter},
  };
  napi_define_properties(env, exports, sizeof all / sizeof *all, all);
  return exports;
}
