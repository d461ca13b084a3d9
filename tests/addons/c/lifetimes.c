// The part of addon.c on scopes, references, finalizers and the end of a runtime.

/// Makes many large arrays, each in a scope, and calls back while the last is open.
EXPORT(churn) {
  for (int64_t left = integer(env, a[0]); left > 0; left--) {
    Opaque scope;
    Value array;
    TRY(napi_open_handle_scope(env, &scope));
    TRY(napi_create_array_with_length(env, 1000, &array));
    TRY(napi_set_element(env, array, 0, string(env, "item")));
    if (left == 1) TRY(napi_call_function(env, a[1], a[1], 0, NULL, NULL));
    TRY(napi_close_handle_scope(env, scope));
  }
  return 0;
}

/// Gives a value that has escaped from an inner scope, and one that only the outermost has kept, after `a[0]` has collected garbage.
EXPORT(escape) {
  Opaque outer, inner;
  // The collector does not look in this memory.
  Value *values = malloc(2 * sizeof(Value)), unused;
  values[0] = string(env, "kept by the call");
  TRY(napi_open_escapable_handle_scope(env, &outer));
  if (integer(env, a[1])) TRY(napi_open_handle_scope(env, &inner));
  TRY(napi_escape_handle(env, outer, string(env, "has escaped"), values + 1));
  Status again = napi_escape_handle(env, outer, values[0], &unused);
  if (integer(env, a[1])) TRY(napi_close_handle_scope(env, inner));
  TRY(napi_call_function(env, a[0], a[0], 0, NULL, NULL));
  TRY(napi_close_escapable_handle_scope(env, outer));
  TRY(napi_call_function(env, a[0], a[0], 0, NULL, NULL));
  Status mismatch = napi_close_handle_scope(env, outer), status = LIST(values[0], values[1], number(env, again), number(env, mismatch));
  free(values);
  return status;
}

READS(create_reference, Opaque, from_pointer, a[0], INDEX) DOES(delete_reference, pointer(env, a[0]))
READS(reference_ref, uint32_t, napi_create_uint32, pointer(env, a[0])) READS(reference_unref, uint32_t, napi_create_uint32, pointer(env, a[0]))
EXPORT(reference_value) { TRY(napi_get_reference_value(env, pointer(env, a[0]), out)); if (!*out) *out = string(env, "gone"); return 0; }

/// Keeps a reference in static data, as many addons do. Gives the statuses of reading and of deleting the one that was there.
EXPORT(replace_static) {
  static Env owner;
  static Opaque reference;
  Status read = napi_get_reference_value(owner, reference, &(Value){0}), deleted = napi_delete_reference(owner, reference);
  TRY(napi_create_reference(owner = env, a[0], 1, &reference));
  return LIST(number(env, read), number(env, deleted));
}

/// The finalizers that have run, by kind.
enum { WRAP, EXTERNAL, ADDED, BUFFER, POSTED, STRING, KIND_COUNT };
static atomic_int finalized[KIND_COUNT];
static void count(Env env, void* data, void* kind) { finalized[(uintptr_t)kind]++; }
static void count_and_free(Env env, void* data, void* kind) { count(env, data, kind); free(data); }
static void count_and_post(Env env, void* data, void* kind) { count(env, data, kind); node_api_post_finalizer(env, count, NULL, (void*)POSTED); }
static void free_shared(void* data, void* hint) { free(data); }
EXPORT(finalized) { return napi_create_int32(env, finalized[integer(env, a[0])], out); }

DOES(wrap, a[0], pointer(env, a[1]), count, (void*)WRAP, NULL) READS(unwrap, void*, from_pointer, a[0]) READS(remove_wrap, void*, from_pointer, a[0])
MAKES(create_external, pointer(env, a[0]), count, (void*)EXTERNAL) READS(get_value_external, void*, from_pointer, a[0])
READS(add_finalizer, Opaque, from_pointer, a[0], NULL, count_and_post, (void*)ADDED)
MAKES(create_external_buffer, 8, strdup("external"), count_and_free, (void*)BUFFER)
MAKES(create_external_arraybuffer, strdup("external"), 8, count_and_free, (void*)BUFFER)
enum { LARGE = 64 << 20 };
static void say_last_byte(Env env, void* data, void* hint) { printf("the last byte is %d\n", ((char*)data)[LARGE - 1]); free(data); }
EXPORT(external_ones) { return napi_create_external_buffer(env, LARGE, memset(malloc(LARGE), 1, LARGE), say_last_byte, NULL, out); }
EXPORT(external_shared) { return node_api_create_external_sharedarraybuffer(env, strdup("external"), 8, free_shared, NULL, out); }
EXPORT(external_string) { return node_api_create_external_string_latin1(env, strdup("caf\xe9"), AUTO_LENGTH, count_and_free, (void*)STRING, out, &(bool){0}); }
DOES(type_tag_object, a[0], ((uint64_t[]){integer(env, a[1]), integer(env, a[2])}))
TESTS(check_object_type_tag, a[0], ((uint64_t[]){integer(env, a[1]), integer(env, a[2])}))
READS(adjust_external_memory, int64_t, napi_create_int64, integer(env, a[0]))

EXPORT(about) {
  uint32_t version;
  const uint32_t* node;
  const char* file;
  napi_get_version(env, &version), napi_get_node_version(env, &node), node_api_get_module_file_name(env, &file);
  return LIST(number(env, version), number(env, node[0]), string(env, file));
}

EXPORT(variable) { char *name = new_text(env, a[0]), *value = getenv(name); free(name); *out = value ? string(env, value) : NULL; return 0; }

// These print without flushing, as addons do.
static void say(void* text) { puts(text); }
static void say_finally(Env env, void* text, void* hint) {
  Value global, unused;
  napi_get_global(env, &global);
  printf("%s, where a script gives %d\n", (char*)text, napi_get_named_property(env, global, "Object", &unused));
}
static void say_goodbye(void) { puts("exit handler"); }
static void pause_briefly(Uv* request) { uv_sleep(20); }
static void finish_hook(Uv* request, int status) { puts("async hook ends"); napi_remove_async_cleanup_hook(request->data); free(request); }
static void start_hook(Opaque handle, void* loop) {
  Uv* request = malloc(sizeof *request);
  request->data = handle;
  puts("async hook starts");
  uv_queue_work(loop, request, pause_briefly, finish_hook);
}

DOES(set_instance_data, new_text(env, a[0]), say_finally, NULL)
EXPORT(instance_data) { void* data; TRY(napi_get_instance_data(env, &data)); *out = data ? string(env, data) : NULL; return 0; }
EXPORT(say_when_finalized) { return napi_add_finalizer(env, a[0], new_text(env, a[1]), say_finally, NULL, NULL); }
EXPORT(add_hooks) {
  Opaque loop, cancelled;
  static char removed[] = "removed hook";
  atexit(say_goodbye);
  TRY(napi_get_uv_event_loop(env, &loop));
  TRY(napi_add_async_cleanup_hook(env, start_hook, loop, NULL));
  TRY(napi_add_async_cleanup_hook(env, start_hook, loop, &cancelled));
  TRY(napi_remove_async_cleanup_hook(cancelled));
  TRY(napi_add_env_cleanup_hook(env, say, "first hook"));
  TRY(napi_add_env_cleanup_hook(env, say, removed));
  TRY(napi_add_env_cleanup_hook(env, say, "second hook"));
  return napi_remove_env_cleanup_hook(env, say, removed);
}
