//! Opening an addon's library, and having it fill in its exports. A library is never closed, since its threads may outlive a runtime.

use crate::abi::{Local, Text, lock};
use crate::addons::Addons;
use crate::env::{Env, EnvPointer};
use crate::imports::{self, Verdict};
use glowplug::{Context, Result, Value};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int, c_uint, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// What an addon that names no version was written for.
const DEFAULT_VERSION: u32 = 8;
const EXPERIMENTAL_VERSION: u32 = i32::MAX as u32;

type Register = extern "C" fn(EnvPointer, Local) -> Local;

/// The start of `napi_module`.
#[repr(C)]
struct Module {
    version: c_int,
    flags: c_uint,
    file_name: Text,
    register: Option<Register>,
}

thread_local! {
    /// What a static constructor has registered during this thread's `dlopen`.
    static JUST_REGISTERED: Cell<Option<Register>> = const { Cell::new(None) };
}

/// A static constructor runs once in a process, so what it registered is kept for later loads, by the library's handle.
static REGISTERED: Mutex<BTreeMap<usize, Register>> = Mutex::new(BTreeMap::new());
static HAS_LOADED_ANY: AtomicBool = AtomicBool::new(false);
/// How many living runtimes have loaded an addon.
static USER_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Counts its runtime in `USER_COUNT`.
struct User;

impl Default for User {
    fn default() -> User {
        USER_COUNT.fetch_add(1, SeqCst);
        HAS_LOADED_ANY.store(true, SeqCst);
        User
    }
}

impl Drop for User {
    fn drop(&mut self) {
        USER_COUNT.fetch_sub(1, SeqCst);
    }
}

pub(crate) fn has_loaded_any() -> bool {
    HAS_LOADED_ANY.load(SeqCst)
}

/// Whether any other runtime that has loaded an addon is alive.
pub(crate) fn has_other_users(cx: &mut Context) -> bool {
    cx.state::<User>();
    USER_COUNT.load(SeqCst) > 1
}

#[unsafe(no_mangle)]
extern "C" fn napi_module_register(module: Option<&Module>) {
    JUST_REGISTERED.set(module.and_then(|module| module.register));
}

/// Gives the addon's initializer and the version that it was written for, or a message.
fn open(path: &str, flags: c_int) -> std::result::Result<(Register, u32), String> {
    let flags = match imports::judge(path) {
        Verdict::Loadable => flags,
        Verdict::Unknown => flags & !libc::RTLD_LAZY | libc::RTLD_NOW,
        Verdict::Refused(reason) => return Err(format!("The addon {path} {reason}.")),
    };
    let name = CString::new(path).map_err(|_| "The path of an addon cannot have a null byte in it.")?;
    // Held throughout, so that no thread finds a library open whose registration has not been recorded.
    let mut registered = lock(&REGISTERED);
    JUST_REGISTERED.take();
    // SAFETY: the name ends with a zero, and the program has asked for this code to be run.
    let library = unsafe { libc::dlopen(name.as_ptr(), flags) };
    if library.is_null() {
        // SAFETY: after a failure `dlerror` gives a string, which lasts until this thread's next call.
        return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned());
    }
    registered.extend(JUST_REGISTERED.take().map(|register| (library.addr(), register)));
    // SAFETY: the library is open, and Node-API gives these two symbols these types.
    let (register, version) = unsafe {
        let find = |name: &CStr| libc::dlsym(library, name.as_ptr());
        (
            std::mem::transmute::<*mut c_void, Option<Register>>(find(c"napi_register_module_v1")),
            std::mem::transmute::<*mut c_void, Option<extern "C" fn() -> u32>>(find(
                c"node_api_module_get_api_version_v1",
            )),
        )
    };
    let register = registered.get(&library.addr()).copied().or(register);
    let register = register.ok_or_else(|| format!("Module did not self-register: '{path}'."))?;
    match version.map_or(DEFAULT_VERSION, |version| version()) {
        version @ (..=crate::VERSION | EXPERIMENTAL_VERSION) => Ok((register, version)),
        version => Err(format!("The addon {path} needs Node-API {version}, and Glowplug has {}.", crate::VERSION)),
    }
}

/// Loads an addon with these flags of `dlopen`, and gives its exports: `exports`, or what it has made in their place. `url` is what
/// the addon is told of its file. A library that cannot be loaded is an error with the code `ERR_DLOPEN_FAILED`.
pub fn load<'s>(cx: &mut Context<'s>, path: &str, url: &str, flags: c_int, exports: Value<'s>) -> Result<'s> {
    let addons = Addons::of(cx).ok_or_else(|| cx.error("Node-API has not been set up in this runtime"))?;
    cx.state::<User>();
    addons.uv.make_default();
    let (register, version) = match addons.enter(cx, || open(path, flags)) {
        Ok(found) => found,
        Err(message) => {
            let (error, code) = (cx.error(&message), cx.string("ERR_DLOPEN_FAILED")?);
            return cx.add_property(error.value(), "code", code).and(Err(error));
        }
    };
    let env = Env::new(addons, version, CString::new(url).unwrap_or_default());
    let result = env.call_addon(cx, || register(env.pointer(), exports.into()))?;
    Ok(result.optional().unwrap_or(exports))
}
