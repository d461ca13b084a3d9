// The part of addon.c on async work, thread-safe functions and libuv.

static void call_back(Env env, Opaque reference, double argument) {
  Value function, value = number(env, argument);
  napi_get_reference_value(env, reference, &function);
  napi_delete_reference(env, reference);
  napi_call_function(env, function, function, 1, &value, NULL);
}

typedef struct { Opaque work, callback; } Job;
static atomic_bool is_gate_shut;
static void execute(Env env, void* job) {
  // It needs more stack than a thread of Rust has by default.
  volatile char deep[4 << 20];
  for (deep[0] = 1; is_gate_shut;) uv_sleep(deep[0]);
}
static void complete(Env env, Status status, void* data) {
  Job* job = data;
  napi_delete_async_work(env, job->work);
  call_back(env, job->callback, status);
  free(job);
}
EXPORT(shut_gate) { is_gate_shut = integer(env, a[0]); return 0; }
EXPORT(queue_work) {
  Job* job = malloc(sizeof *job);
  TRY(napi_create_reference(env, a[0], 1, &job->callback));
  TRY(napi_create_async_work(env, NULL, string(env, "test"), execute, complete, job, &job->work));
  TRY(napi_queue_async_work(env, job->work));
  return from_pointer(env, job->work, out);
}
DOES(cancel_async_work, pointer(env, a[0]))

READS(async_init, Opaque, from_pointer, NULL, string(env, "test")) DOES(async_destroy, pointer(env, a[0]))
MAKES(make_callback, pointer(env, a[0]), a[1], a[1], 0, NULL)
EXPORT(in_callback_scope) {
  Opaque scope;
  TRY(napi_open_callback_scope(env, a[1], pointer(env, a[0]), &scope));
  TRY(napi_call_function(env, a[1], a[1], 0, NULL, out));
  return napi_close_callback_scope(env, scope);
}

#define MAX_THREADS 4
typedef struct { Opaque function, on_closed; uintptr_t threads[MAX_THREADS]; int thread_count, item_count, returned_count; } Channel;
static void deliver(Env env, Value function, void* channel, void* item) {
  if (!env) return (void)((Channel*)channel)->returned_count++;
  Value value = number(env, (uintptr_t)item);
  napi_call_function(env, function, function, 1, &value, NULL);
}
static void on_closed(Env env, void* data, void* context) {
  Channel* channel = context;
  for (int index = 0; index < channel->thread_count; index++) uv_thread_join(channel->threads + index);
  call_back(env, channel->on_closed, channel->returned_count);
  free(channel);
}
static void produce(void* data) {
  Channel* channel = data;
  for (uintptr_t item = 0; item < (uintptr_t)channel->item_count; item++) {
    if (napi_call_threadsafe_function(channel->function, (void*)item, 1)) return;
  }
  napi_release_threadsafe_function(channel->function, 0);
}

/// Of a function, another for its closing, and the queue's capacity. The script is its one user.
EXPORT(open_channel) {
  Channel* channel = calloc(1, sizeof *channel);
  TRY(napi_create_reference(env, a[1], 1, &channel->on_closed));
  TRY(napi_create_threadsafe_function(env, a[0], NULL, string(env, "test"), integer(env, a[2]), 1, NULL, on_closed, channel, deliver, &channel->function));
  return from_pointer(env, channel->function, out);
}
EXPORT(add_producer) {
  Channel* channel;
  TRY(napi_get_threadsafe_function_context(pointer(env, a[0]), (void**)&channel));
  TRY(napi_acquire_threadsafe_function(channel->function));
  if (channel->thread_count == 0) channel->item_count = INDEX;
  return uv_thread_create(channel->threads + channel->thread_count++, produce, channel);
}
EXPORT(send) { return napi_create_int32(env, napi_call_threadsafe_function(pointer(env, a[0]), (void*)INDEX, 0), out); }
EXPORT(acquire) { return napi_create_int32(env, napi_acquire_threadsafe_function(pointer(env, a[0])), out); }
EXPORT(release) { return napi_create_int32(env, napi_release_threadsafe_function(pointer(env, a[0]), INDEX), out); }
DOES(ref_threadsafe_function, pointer(env, a[0])) DOES(unref_threadsafe_function, pointer(env, a[0]))

typedef struct { Uv handle; Env env; Opaque callback; uintptr_t thread; int wake_count; } Waker;
static void wake_later(void* waker) { uv_sleep(10); uv_async_send(waker); }
static void on_waker_closed(Uv* handle) {
  Waker* waker = handle->data;
  Opaque scope;
  napi_open_handle_scope(waker->env, &scope);
  call_back(waker->env, waker->callback, waker->wake_count);
  napi_close_handle_scope(waker->env, scope);
  free(waker);
}
static void on_woken(Uv* handle) {
  Waker* waker = handle->data;
  waker->wake_count++;
  uv_thread_join(&waker->thread);
  uv_close(handle, on_waker_closed);
}
EXPORT(wake_through_libuv) {
  Opaque loop;
  Waker* waker = calloc(1, sizeof *waker);
  waker->env = env, waker->handle.data = waker;
  TRY(napi_get_uv_event_loop(env, &loop));
  TRY(napi_create_reference(env, a[0], 1, &waker->callback));
  TRY(uv_async_init(loop, &waker->handle, on_woken));
  return uv_thread_create(&waker->thread, wake_later, waker);
}

/// Gives whether trying a mutex fails while it is held, and after.
EXPORT(try_mutex) {
  Uv mutex;
  TRY(uv_mutex_init(&mutex));
  uv_mutex_lock(&mutex);
  Value while_held = boolean(env, uv_mutex_trylock(&mutex) < 0);
  uv_mutex_unlock(&mutex);
  return LIST(while_held, boolean(env, uv_mutex_trylock(&mutex) < 0));
}
