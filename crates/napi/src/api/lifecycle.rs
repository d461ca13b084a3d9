//! What an addon knows of its runtime, what it keeps there, and the hooks that run when that ends.

use crate::abi::{Data, Out, Owned, Status, given, lock};
use crate::env::{Env, EnvPointer};
use crate::finalizers::{Finalize, Finalizer};
use crate::libuv::Loop;
use crate::mailbox::Mailbox;
use glowplug::{Context, Result};
use std::cell::RefCell;
use std::ffi::c_char;
use std::sync::{Arc, Mutex};

/// `napi_node_version`
#[repr(C)]
pub struct NodeVersion {
    numbers: [u32; 3],
    release: *const c_char,
}

impl From<[u32; 3]> for NodeVersion {
    /// From the major, minor and patch numbers.
    fn from(numbers: [u32; 3]) -> NodeVersion {
        NodeVersion { numbers, release: c"node".as_ptr() }
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_version(env: EnvPointer, result: Out<u32>) -> Status {
    env.run(|_, _| result.set(crate::VERSION))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_node_version(env: EnvPointer, result: Out<&'static NodeVersion>) -> Status {
    env.run(|env, _| result.set(&env.addons.host.node_version))
}

#[unsafe(no_mangle)]
extern "C" fn node_api_get_module_file_name(env: EnvPointer, result: Out<*const c_char>) -> Status {
    env.run(|env, _| result.set(env.url.as_ptr()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_uv_event_loop(env: EnvPointer, result: Out<&'static Loop>) -> Status {
    env.run(|env, _| result.set(&env.addons.uv))
}

/// Data that is replaced is not finalized.
#[unsafe(no_mangle)]
extern "C" fn napi_set_instance_data(env: EnvPointer, data: Data, finalize: Option<Finalize>, hint: Data) -> Status {
    env.run(|env, _| {
        let id = finalize.map(|function| Finalizer { env, function, data, hint }.register());
        if let (_, Some(earlier)) = env.instance_data.replace((data, id)) {
            env.addons.finalizers.take(earlier);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_instance_data(env: EnvPointer, result: Out<Data>) -> Status {
    env.run(|env, _| result.set(env.instance_data.get().0))
}

/// How far an asynchronous cleanup hook has got. A `napi_async_cleanup_hook_handle` points at one.
type Progress = Arc<Mutex<Stage>>;

enum Stage {
    Waiting,
    /// It has been called, and the shutdown waits for a message.
    Running(Arc<Mailbox>),
    Removed,
}

enum Action {
    Plain(extern "C" fn(Data)),
    Async(extern "C" fn(Owned<Progress>, Data), Owned<Progress>, Progress),
}

pub(crate) struct Hook {
    env: &'static Env,
    action: Action,
    data: Data,
}

impl Hook {
    fn is(&self, function: extern "C" fn(Data), data: Data) -> bool {
        self.data == data && matches!(self.action, Action::Plain(own) if std::ptr::fn_addr_eq(own, function))
    }

    fn is_removed(&self) -> bool {
        matches!(&self.action, Action::Async(.., progress) if matches!(*lock(progress), Stage::Removed))
    }

    pub(crate) fn run<'s>(self, cx: &mut Context<'s>) -> Result<'s, ()> {
        let Hook { env, action, data } = self;
        match action {
            Action::Plain(function) => env.call_addon(cx, || function(data)),
            Action::Async(function, handle, progress) => {
                let running = Stage::Running(Arc::clone(&env.addons.mailbox));
                if matches!(std::mem::replace(&mut *lock(&progress), running), Stage::Removed) {
                    return Ok(());
                }
                env.addons.await_message(cx, true);
                env.call_addon(cx, || function(handle, data))
            }
        }
    }
}

/// In the order that they were added.
#[derive(Default)]
pub(crate) struct CleanUps(RefCell<Vec<Hook>>);

impl CleanUps {
    pub(crate) fn take_newest(&self) -> Option<Hook> {
        self.0.borrow_mut().pop()
    }

    fn add(&self, hook: Hook) {
        let mut hooks = self.0.borrow_mut();
        // Removing an asynchronous hook cannot reach this list, so they are cleared out before it grows.
        if hooks.len() == hooks.capacity() {
            hooks.retain(|hook| !hook.is_removed());
        }
        hooks.push(hook);
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_env_cleanup_hook(env: EnvPointer, function: Option<extern "C" fn(Data)>, data: Data) -> Status {
    env.run(|env, _| {
        env.addons.clean_ups.add(Hook { env, action: Action::Plain(given(function)?), data });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_env_cleanup_hook(
    env: EnvPointer,
    function: Option<extern "C" fn(Data)>,
    data: Data,
) -> Status {
    env.run(|env, _| {
        let (function, mut hooks) = (given(function)?, env.addons.clean_ups.0.borrow_mut());
        if let Some(index) = hooks.iter().rposition(|hook| hook.is(function, data)) {
            hooks.remove(index);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_async_cleanup_hook(
    env: EnvPointer,
    function: Option<extern "C" fn(Owned<Progress>, Data)>,
    data: Data,
    result: Out<Owned<Progress>>,
) -> Status {
    env.run(|env, _| {
        let (function, progress) = (given(function)?, Arc::new(Mutex::new(Stage::Waiting)));
        let handle = Owned::new(Arc::clone(&progress));
        result.offer(handle.alias());
        env.addons.clean_ups.add(Hook { env, action: Action::Async(function, handle, progress), data });
        Ok(())
    })
}

/// It cancels a hook that has not been called, and ends one that has. Any thread may call it.
#[unsafe(no_mangle)]
extern "C" fn napi_remove_async_cleanup_hook(handle: Owned<Progress>) -> Status {
    let Ok(progress) = handle.take() else { return Status::InvalidArgument };
    if let Stage::Running(mailbox) = std::mem::replace(&mut *lock(&progress), Stage::Removed) {
        mailbox.post(|cx, addons| {
            addons.await_message(cx, false);
            Ok(())
        });
    }
    Status::Ok
}
