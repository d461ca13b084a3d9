// Addons that cannot be loaded. With -DNEEDS=name, an initializer calls that function. With -DVERSION=n, it asks for that version.

#ifdef NEEDS
void NEEDS(void);
__attribute__((constructor)) static void start(void) { NEEDS(); }
#endif

#ifdef VERSION
int node_api_module_get_api_version_v1(void) { return VERSION; }
void* napi_register_module_v1(void* env, void* exports) { return exports; }
#endif

int unrelated;
