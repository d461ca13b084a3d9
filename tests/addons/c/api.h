// The part of Node-API and of libuv that the test addons and the benchmark call.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Env* Env;
typedef struct Value* Value;
typedef struct Info* Info;
typedef void* Opaque;
typedef int Status;
typedef Value (*Callback)(Env, Info);
typedef void (*Finalize)(Env, void* data, void* hint);

typedef struct { const char* text; Value name; Callback method, getter, setter; Value value; int attributes; void* data; } Descriptor;
typedef struct { const char* message; void* reserved; uint32_t engine_code; Status status; } ErrorInfo;
typedef struct { int version; unsigned flags; const char* file; Value (*initialize)(Env, Value); const char* name; void* rest[5]; } Module;

#define AUTO_LENGTH SIZE_MAX
enum { WRITABLE = 1, ENUMERABLE = 2, CONFIGURABLE = 4, STATIC = 1024 };

void napi_module_register(Module*);
void napi_fatal_error(const char*, size_t, const char*, size_t);

Status
    // Primitives
    napi_typeof(Env, Value, int*), napi_get_undefined(Env, Value*), napi_get_null(Env, Value*), napi_get_global(Env, Value*),
    napi_get_boolean(Env, bool, Value*), napi_get_value_bool(Env, Value, bool*), napi_strict_equals(Env, Value, Value, bool*),
    napi_create_double(Env, double, Value*), napi_create_int32(Env, int32_t, Value*), napi_create_uint32(Env, uint32_t, Value*),
    napi_create_int64(Env, int64_t, Value*), napi_get_value_double(Env, Value, double*), napi_get_value_int32(Env, Value, int32_t*),
    napi_get_value_uint32(Env, Value, uint32_t*), napi_get_value_int64(Env, Value, int64_t*),
    napi_create_bigint_int64(Env, int64_t, Value*), napi_create_bigint_uint64(Env, uint64_t, Value*),
    napi_create_bigint_words(Env, int, size_t, const uint64_t*, Value*), napi_get_value_bigint_int64(Env, Value, int64_t*, bool*),
    napi_get_value_bigint_uint64(Env, Value, uint64_t*, bool*), napi_get_value_bigint_words(Env, Value, int*, size_t*, uint64_t*),
    napi_create_symbol(Env, Value, Value*), node_api_symbol_for(Env, const char*, size_t, Value*),
    napi_coerce_to_bool(Env, Value, Value*), napi_coerce_to_number(Env, Value, Value*), napi_coerce_to_string(Env, Value, Value*),
    napi_coerce_to_object(Env, Value, Value*),
    // Strings
    napi_create_string_utf8(Env, const void*, size_t, Value*), napi_create_string_latin1(Env, const void*, size_t, Value*),
    napi_create_string_utf16(Env, const void*, size_t, Value*), node_api_create_property_key_utf8(Env, const void*, size_t, Value*),
    node_api_create_property_key_latin1(Env, const void*, size_t, Value*), node_api_create_property_key_utf16(Env, const void*, size_t, Value*),
    napi_get_value_string_utf8(Env, Value, void*, size_t, size_t*), napi_get_value_string_latin1(Env, Value, void*, size_t, size_t*),
    napi_get_value_string_utf16(Env, Value, void*, size_t, size_t*),
    node_api_create_external_string_latin1(Env, char*, size_t, Finalize, void*, Value*, bool*),
    // Errors
    napi_get_last_error_info(Env, const ErrorInfo**), napi_is_exception_pending(Env, bool*), napi_get_and_clear_last_exception(Env, Value*),
    napi_throw(Env, Value), napi_throw_error(Env, const char*, const char*), napi_throw_type_error(Env, const char*, const char*),
    napi_create_error(Env, Value, Value, Value*), napi_create_type_error(Env, Value, Value, Value*),
    napi_create_range_error(Env, Value, Value, Value*), node_api_create_syntax_error(Env, Value, Value, Value*),
    napi_is_error(Env, Value, bool*), napi_fatal_exception(Env, Value),
    // Objects
    napi_create_object(Env, Value*), node_api_create_object_with_properties(Env, Value, const Value*, const Value*, size_t, Value*),
    napi_set_property(Env, Value, Value, Value), napi_get_property(Env, Value, Value, Value*), napi_has_property(Env, Value, Value, bool*),
    napi_has_own_property(Env, Value, Value, bool*), napi_delete_property(Env, Value, Value, bool*),
    napi_set_named_property(Env, Value, const char*, Value), napi_get_named_property(Env, Value, const char*, Value*),
    napi_has_named_property(Env, Value, const char*, bool*), napi_set_element(Env, Value, uint32_t, Value),
    napi_get_element(Env, Value, uint32_t, Value*), napi_has_element(Env, Value, uint32_t, bool*), napi_delete_element(Env, Value, uint32_t, bool*),
    napi_get_property_names(Env, Value, Value*), napi_get_all_property_names(Env, Value, int, int, int, Value*),
    napi_define_properties(Env, Value, size_t, const Descriptor*), napi_object_freeze(Env, Value), napi_object_seal(Env, Value),
    napi_get_prototype(Env, Value, Value*), node_api_set_prototype(Env, Value, Value), napi_instanceof(Env, Value, Value, bool*),
    napi_create_array(Env, Value*), napi_create_array_with_length(Env, size_t, Value*), napi_is_array(Env, Value, bool*),
    napi_get_array_length(Env, Value, uint32_t*), napi_create_date(Env, double, Value*), napi_is_date(Env, Value, bool*),
    napi_get_date_value(Env, Value, double*), napi_create_promise(Env, Opaque*, Value*), napi_resolve_deferred(Env, Opaque, Value),
    napi_reject_deferred(Env, Opaque, Value), napi_is_promise(Env, Value, bool*),
    // Functions
    napi_create_function(Env, const char*, size_t, Callback, void*, Value*), napi_get_cb_info(Env, Info, size_t*, Value*, Value*, void**),
    napi_get_new_target(Env, Info, Value*), napi_call_function(Env, Value, Value, size_t, const Value*, Value*),
    napi_new_instance(Env, Value, size_t, const Value*, Value*), napi_run_script(Env, Value, Value*),
    napi_define_class(Env, const char*, size_t, Callback, void*, size_t, const Descriptor*, Value*),
    // Lifetimes
    napi_open_handle_scope(Env, Opaque*), napi_close_handle_scope(Env, Opaque), napi_open_escapable_handle_scope(Env, Opaque*),
    napi_close_escapable_handle_scope(Env, Opaque), napi_escape_handle(Env, Opaque, Value, Value*),
    napi_create_reference(Env, Value, uint32_t, Opaque*), napi_delete_reference(Env, Opaque), napi_reference_ref(Env, Opaque, uint32_t*),
    napi_reference_unref(Env, Opaque, uint32_t*), napi_get_reference_value(Env, Opaque, Value*),
    napi_wrap(Env, Value, void*, Finalize, void*, Opaque*), napi_unwrap(Env, Value, void**), napi_remove_wrap(Env, Value, void**),
    napi_create_external(Env, void*, Finalize, void*, Value*), napi_get_value_external(Env, Value, void**),
    napi_add_finalizer(Env, Value, void*, Finalize, void*, Opaque*), node_api_post_finalizer(Env, Finalize, void*, void*),
    napi_type_tag_object(Env, Value, const uint64_t*), napi_check_object_type_tag(Env, Value, const uint64_t*, bool*),
    napi_adjust_external_memory(Env, int64_t, int64_t*), napi_set_instance_data(Env, void*, Finalize, void*), napi_get_instance_data(Env, void**),
    napi_add_env_cleanup_hook(Env, void (*)(void*), void*), napi_remove_env_cleanup_hook(Env, void (*)(void*), void*),
    napi_add_async_cleanup_hook(Env, void (*)(Opaque, void*), void*, Opaque*), napi_remove_async_cleanup_hook(Opaque),
    napi_get_version(Env, uint32_t*), napi_get_node_version(Env, const uint32_t**), node_api_get_module_file_name(Env, const char**),
    // Buffers
    napi_is_arraybuffer(Env, Value, bool*), node_api_is_sharedarraybuffer(Env, Value, bool*), napi_is_typedarray(Env, Value, bool*),
    napi_is_dataview(Env, Value, bool*), napi_is_buffer(Env, Value, bool*), napi_is_detached_arraybuffer(Env, Value, bool*),
    napi_create_arraybuffer(Env, size_t, void**, Value*), node_api_create_sharedarraybuffer(Env, size_t, void**, Value*),
    napi_create_buffer(Env, size_t, void**, Value*), napi_create_buffer_copy(Env, size_t, const void*, void**, Value*),
    napi_create_external_buffer(Env, size_t, void*, Finalize, void*, Value*),
    napi_create_external_arraybuffer(Env, void*, size_t, Finalize, void*, Value*),
    node_api_create_external_sharedarraybuffer(Env, void*, size_t, void (*)(void*, void*), void*, Value*),
    node_api_create_buffer_from_arraybuffer(Env, Value, size_t, size_t, Value*), napi_detach_arraybuffer(Env, Value),
    napi_create_typedarray(Env, int, size_t, Value, size_t, Value*), napi_create_dataview(Env, size_t, Value, size_t, Value*),
    napi_get_arraybuffer_info(Env, Value, void**, size_t*), napi_get_buffer_info(Env, Value, void**, size_t*),
    napi_get_typedarray_info(Env, Value, int*, size_t*, void**, Value*, size_t*), napi_get_dataview_info(Env, Value, size_t*, void**, Value*, size_t*),
    // Other threads
    napi_create_async_work(Env, Value, Value, void (*)(Env, void*), void (*)(Env, Status, void*), void*, Opaque*),
    napi_queue_async_work(Env, Opaque), napi_cancel_async_work(Env, Opaque), napi_delete_async_work(Env, Opaque),
    napi_async_init(Env, Value, Value, Opaque*), napi_async_destroy(Env, Opaque),
    napi_make_callback(Env, Opaque, Value, Value, size_t, const Value*, Value*), napi_open_callback_scope(Env, Value, Opaque, Opaque*),
    napi_close_callback_scope(Env, Opaque),
    napi_create_threadsafe_function(Env, Value, Value, Value, size_t, size_t, void*, Finalize, void*, void (*)(Env, Value, void*, void*), Opaque*),
    napi_call_threadsafe_function(Opaque, void*, int), napi_acquire_threadsafe_function(Opaque), napi_release_threadsafe_function(Opaque, int),
    napi_get_threadsafe_function_context(Opaque, void**), napi_ref_threadsafe_function(Env, Opaque), napi_unref_threadsafe_function(Env, Opaque),
    napi_get_uv_event_loop(Env, Opaque*);

/// As large as a `uv_async_t` or a `uv_work_t`.
typedef struct { void* data; void* rest[15]; } Uv;

int uv_async_init(Opaque, Uv*, void (*)(Uv*)), uv_async_send(Uv*), uv_queue_work(Opaque, Uv*, void (*)(Uv*), void (*)(Uv*, int)),
    uv_thread_create(uintptr_t*, void (*)(void*), void*), uv_thread_join(uintptr_t*), uv_mutex_init(Uv*), uv_mutex_trylock(Uv*);
int uv_timer_init(Opaque, Uv*), uv_timer_start(Uv*, void (*)(Uv*), uint64_t, uint64_t), uv_timer_stop(Uv*), uv_is_active(Uv*),
    uv_check_init(Opaque, Uv*), uv_check_start(Uv*, void (*)(Uv*)), uv_idle_init(Opaque, Uv*), uv_idle_start(Uv*, void (*)(Uv*)),
    uv_poll_init_socket(Opaque, Uv*, int), uv_poll_start(Uv*, int, void (*)(Uv*, int, int));
size_t uv_handle_size(int);
const char* uv_strerror(int);
void uv_unref(Uv*), uv_close(Uv*, void (*)(Uv*)), uv_sleep(unsigned), uv_mutex_lock(Uv*), uv_mutex_unlock(Uv*);
