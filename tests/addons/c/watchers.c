// The part of addon.c on libuv's timer, check, idle and poll handles.

enum { CHECK_HANDLE = 2, IDLE_HANDLE = 6, POLL_HANDLE = 8, TIMER_HANDLE = 13 };

typedef struct { Env env; Opaque callback; } Listener;

static void report(Uv* handle, int detail) {
  Listener* listener = handle->data;
  Env env = listener->env;
  Opaque scope;
  Value function, value;
  napi_open_handle_scope(env, &scope);
  napi_get_reference_value(env, listener->callback, &function);
  value = number(env, detail);
  napi_call_function(env, function, function, 1, &value, NULL);
  napi_close_handle_scope(env, scope);
}
static void on_due(Uv* handle) { report(handle, uv_is_active(handle)); }
static void on_ready(Uv* handle, int status, int events) { report(handle, status < 0 ? status : events); }
static void on_watcher_closed(Uv* handle) { free(handle->data), free(handle); }

static int32_t integer_of(Env env, Value value) {
  int32_t integer = 0;
  napi_get_value_int32(env, value, &integer);
  return integer;
}

/// Takes a kind and a callback, then a timer's delay and period, or a poll's descriptor and events.
EXPORT(start_watcher) {
  Opaque loop;
  int kind = integer_of(env, a[0]), first = integer_of(env, a[2]), second = integer_of(env, a[3]);
  Uv* handle = malloc(uv_handle_size(kind));
  Listener* listener = handle->data = malloc(sizeof *listener);
  listener->env = env;
  TRY(napi_get_uv_event_loop(env, &loop));
  TRY(napi_create_reference(env, a[1], 1, &listener->callback));
  if (kind == CHECK_HANDLE) TRY(uv_check_init(loop, handle) || uv_check_start(handle, on_due));
  if (kind == IDLE_HANDLE) TRY(uv_idle_init(loop, handle) || uv_idle_start(handle, on_due));
  if (kind == POLL_HANDLE) TRY(uv_poll_init_socket(loop, handle, first) || uv_poll_start(handle, second, on_ready));
  if (kind == TIMER_HANDLE) TRY(uv_timer_init(loop, handle) || uv_timer_start(handle, on_due, first, second));
  return napi_create_external(env, handle, NULL, NULL, out);
}

static Uv* watcher_of(Env env, Value value) {
  void* handle = NULL;
  napi_get_value_external(env, value, &handle);
  return handle;
}
EXPORT(stop_timer) { return uv_timer_stop(watcher_of(env, a[0])); }
EXPORT(unref_watcher) { return uv_unref(watcher_of(env, a[0])), 0; }
EXPORT(close_watcher) { return uv_close(watcher_of(env, a[0]), on_watcher_closed), 0; }
EXPORT(describe_error) { return napi_create_string_utf8(env, uv_strerror(integer_of(env, a[0])), AUTO_LENGTH, out); }
