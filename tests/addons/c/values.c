// The part of addon.c on primitives, objects, functions and buffers.

#define MAKES(name, ...) EXPORT(name) { return napi_##name(env, __VA_ARGS__, out); }
#define DOES(name, ...) EXPORT(name) { return napi_##name(env, __VA_ARGS__); }
#define READS(name, type, make, ...) EXPORT(name) { type found; TRY(napi_##name(env, __VA_ARGS__, &found)); return make(env, found, out); }
#define TESTS(name, ...) READS(name, bool, napi_get_boolean, __VA_ARGS__)
#define INDEX integer(env, a[1])

EXPORT(type_of) { int type; TRY(napi_typeof(env, a[0], &type)); return napi_create_int32(env, type, out); }
EXPORT(constants) { Value v[3]; napi_get_undefined(env, v); napi_get_null(env, v + 1); napi_get_global(env, v + 2); return list(env, v, 3, out); }
TESTS(get_value_bool, a[0]) TESTS(strict_equals, a[0], a[1])
READS(get_value_double, double, napi_create_double, a[0]) READS(get_value_int32, int32_t, napi_create_int32, a[0])
READS(get_value_uint32, uint32_t, napi_create_uint32, a[0]) READS(get_value_int64, int64_t, napi_create_int64, a[0])
MAKES(coerce_to_bool, a[0]) MAKES(coerce_to_number, a[0]) MAKES(coerce_to_string, a[0]) MAKES(coerce_to_object, a[0])
MAKES(create_symbol, or_null(env, a[0]))
EXPORT(symbol_for) { return node_api_symbol_for(env, "shared and more", 6, out); }
EXPORT(odd_nan) { union { uint64_t bits; double value; } all_ones = {UINT64_MAX}; return napi_create_double(env, all_ones.value, out); }

EXPORT(as_int64) { int64_t n; bool is_exact; Value v; TRY(napi_get_value_bigint_int64(env, a[0], &n, &is_exact)); napi_create_bigint_int64(env, n, &v); return LIST(v, boolean(env, is_exact)); }
EXPORT(as_uint64) { uint64_t n; bool is_exact; Value v; TRY(napi_get_value_bigint_uint64(env, a[0], &n, &is_exact)); napi_create_bigint_uint64(env, n, &v); return LIST(v, boolean(env, is_exact)); }
EXPORT(through_words) {
  uint64_t words[4] = {0};
  size_t count = integer(env, a[1]);
  int sign;
  Value copy;
  TRY(napi_get_value_bigint_words(env, a[0], &sign, &count, words));
  TRY(napi_create_bigint_words(env, sign, 4, words, &copy));
  return LIST(copy, number(env, count));
}

/// Copies a string out through a buffer of some capacity and back, as a string and as a key.
#define THROUGH(encoding) EXPORT(through_##encoding) {                           \
    uint16_t buffer[64] = {0};                                                   \
    size_t whole, copied;                                                        \
    Value copy, key;                                                             \
    TRY(napi_get_value_string_##encoding(env, a[0], NULL, 0, &whole));           \
    TRY(napi_get_value_string_##encoding(env, a[0], buffer, INDEX, &copied));    \
    TRY(napi_create_string_##encoding(env, buffer, copied, &copy));              \
    TRY(node_api_create_property_key_##encoding(env, buffer, AUTO_LENGTH, &key)); \
    return LIST(number(env, whole), copy, key);                                  \
  }
THROUGH(utf8) THROUGH(latin1) THROUGH(utf16)
EXPORT(bad_utf8) { return napi_create_string_utf8(env, "\xef\xbb\xbf" "a\xff\xe2\x82", AUTO_LENGTH, out); }

MAKES(create_error, or_null(env, a[0]), a[1]) MAKES(create_type_error, or_null(env, a[0]), a[1]) MAKES(create_range_error, or_null(env, a[0]), a[1])
EXPORT(create_syntax_error) { return node_api_create_syntax_error(env, or_null(env, a[0]), a[1], out); }
TESTS(is_error, a[0]) DOES(throw, a[0]) DOES(throw_type_error, "ERR_MINE", "mine") DOES(fatal_exception, a[0])
EXPORT(fatal_error) { napi_fatal_error("here", AUTO_LENGTH, "all is lost", 3); return 0; }
EXPORT(call_while_throwing) { napi_throw(env, a[0]); TRY(napi_create_object(env, out)); return napi_call_function(env, a[1], a[1], 0, NULL, NULL); }
EXPORT(with_null_pointers) {
  Value v;
  Status all[] = {
      napi_create_object(NULL, &v), napi_create_object(env, NULL), napi_typeof(env, NULL, &(int){0}), napi_get_value_int32(env, a[0], NULL),
      napi_create_string_utf8(env, NULL, 1, &v), napi_create_string_utf8(env, "", (size_t)INT32_MAX + 1, &v),
      napi_get_named_property(env, a[0], NULL, &v), napi_create_function(env, "f", 1, NULL, NULL, &v), napi_delete_reference(env, NULL),
      napi_call_function(env, a[0], a[0], 1, NULL, &v), napi_throw_error(env, NULL, NULL), napi_close_handle_scope(env, NULL),
      napi_define_properties(env, a[0], 1, NULL), napi_queue_async_work(env, NULL), napi_create_string_utf8(env, NULL, 0, &v),
  };
  napi_create_array(env, out);
  for (size_t index = 0; index < sizeof all / sizeof *all; index++) napi_set_element(env, *out, index, number(env, all[index]));
  return 0;
}

DOES(set_property, a[0], a[1], a[2]) MAKES(get_property, a[0], a[1]) TESTS(has_property, a[0], a[1]) TESTS(has_own_property, a[0], a[1])
TESTS(delete_property, a[0], a[1]) DOES(set_named_property, a[0], "clé", a[1]) MAKES(get_named_property, a[0], "clé") TESTS(has_named_property, a[0], "clé")
DOES(set_element, a[0], INDEX, a[2]) MAKES(get_element, a[0], INDEX) TESTS(has_element, a[0], INDEX) TESTS(delete_element, a[0], INDEX)
MAKES(get_property_names, a[0]) MAKES(get_all_property_names, a[0], integer(env, a[1]), integer(env, a[2]), integer(env, a[3]))
DOES(object_freeze, a[0]) DOES(object_seal, a[0]) MAKES(get_prototype, a[0]) TESTS(instanceof, a[0], a[1])
EXPORT(set_prototype) { return node_api_set_prototype(env, a[0], a[1]); }
EXPORT(object_with) { return node_api_create_object_with_properties(env, or_null(env, a[0]), a + 1, a + 2, 1, out); }
EXPORT(define_value) { return napi_define_properties(env, a[0], 1, &(Descriptor){.name = a[1], .value = a[2], .attributes = integer(env, a[3])}); }
MAKES(create_array_with_length, integer(env, a[0])) TESTS(is_array, a[0]) READS(get_array_length, uint32_t, napi_create_uint32, a[0])
MAKES(create_date, integer(env, a[0])) TESTS(is_date, a[0]) READS(get_date_value, double, napi_create_double, a[0]) TESTS(is_promise, a[0])
EXPORT(settled) {
  Opaque deferred;
  TRY(napi_create_promise(env, &deferred, out));
  return (integer(env, a[0]) ? napi_resolve_deferred : napi_reject_deferred)(env, deferred, a[1]);
}

MAKES(call_function, a[0], a[1], 2, a + 2) MAKES(new_instance, a[0], 2, a + 1) MAKES(run_script, a[0])

/// Gives `[this, new.target, count, first, second, data]`, or throws its second argument.
static Value describe_call(Env env, Info info) {
  Value a[2], this, target, result, *out = &result;
  size_t count = 2;
  void* data;
  napi_get_cb_info(env, info, &count, a, &this, &data);
  napi_get_new_target(env, info, &target);
  if (or_null(env, a[1])) return napi_throw(env, a[1]), a[0];
  LIST(this, target ? target : string(env, "none"), number(env, count), a[0], a[1], string(env, data));
  return result;
}
EXPORT(describer) { return napi_create_function(env, "describe it", 8, describe_call, "data", out); }

static void free_data(Env env, void* data, void* hint) { free(data); }
static double* count_of(Env env, Info info, Value* argument) {
  Value this;
  void* count = NULL;
  napi_get_cb_info(env, info, &(size_t){1}, argument, &this, NULL);
  if (napi_unwrap(env, this, &count)) napi_throw_error(env, NULL, "not a counter");
  return count;
}
static Value counter_new(Env env, Info info) {
  Value start, this;
  double* count = malloc(sizeof *count);
  napi_get_cb_info(env, info, &(size_t){1}, &start, &this, NULL);
  napi_get_value_double(env, start, count);
  napi_wrap(env, this, count, free_data, NULL, NULL);
  return NULL;
}
static Value counter_add(Env env, Info info) { Value amount; double* count = count_of(env, info, &amount); return number(env, *count += integer(env, amount)); }
static Value counter_get(Env env, Info info) { Value unused; double* count = count_of(env, info, &unused); return count ? number(env, *count) : NULL; }
static Value counter_set(Env env, Info info) { Value value; double* count = count_of(env, info, &value); *count = integer(env, value); return NULL; }
EXPORT(counter_class) {
  Descriptor members[] = {
      {"add", .method = counter_add, .attributes = WRITABLE | CONFIGURABLE},
      {"count", .getter = counter_get, .setter = counter_set, .attributes = ENUMERABLE},
      {.name = a[0], .value = number(env, 1)},
      {"describe", .method = describe_call, .attributes = STATIC, .data = "static"},
  };
  return napi_define_class(env, "Counter", AUTO_LENGTH, counter_new, NULL, 4, members, out);
}

TESTS(is_arraybuffer, a[0]) TESTS(is_typedarray, a[0]) TESTS(is_dataview, a[0]) TESTS(is_buffer, a[0]) TESTS(is_detached_arraybuffer, a[0])
EXPORT(is_shared) { bool is; TRY(node_api_is_sharedarraybuffer(env, a[0], &is)); return napi_get_boolean(env, is, out); }
DOES(detach_arraybuffer, a[0]) MAKES(create_buffer_copy, 4, "copy", NULL)
MAKES(create_typedarray, integer(env, a[0]), integer(env, a[1]), a[2], integer(env, a[3])) MAKES(create_dataview, integer(env, a[0]), a[1], integer(env, a[2]))
EXPORT(buffer_from) { return node_api_create_buffer_from_arraybuffer(env, a[0], integer(env, a[1]), integer(env, a[2]), out); }
EXPORT(filled) {
  void* data;
  Status (*makers[])(Env, size_t, void**, Value*) = {napi_create_arraybuffer, node_api_create_sharedarraybuffer, napi_create_buffer};
  TRY(makers[integer(env, a[0])](env, INDEX, &data, out));
  memset(data, 7, INDEX);
  return 0;
}
EXPORT(arraybuffer_info) { void* data; size_t length; Value v; TRY(napi_get_arraybuffer_info(env, a[0], &data, &length)); from_pointer(env, data, &v); return LIST(v, number(env, length)); }
EXPORT(buffer_info) { void* data; size_t length; Value v; TRY(napi_get_buffer_info(env, a[0], &data, &length)); from_pointer(env, data, &v); return LIST(v, number(env, length)); }
EXPORT(view_info) {
  int type = -1;
  size_t length, offset;
  void* data;
  Value buffer, address;
  if (napi_get_dataview_info(env, a[0], &length, &data, &buffer, &offset)) TRY(napi_get_typedarray_info(env, a[0], &type, &length, &data, &buffer, &offset));
  from_pointer(env, data, &address);
  return LIST(number(env, type), number(env, length), address, buffer, number(env, offset));
}
EXPORT(poke) { *(uint8_t*)pointer(env, a[0]) = INDEX; return 0; }
