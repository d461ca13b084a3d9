//! The end of a runtime's native addons. `lib/internal/addons.js` loads them, and the `napi` crate is their interface.

use glowplug::Context;

/// For a runtime whose event loop has ended: finishes or cancels the addons' async work, and runs
/// their cleanup hooks and finalizers. No script may run afterwards. It costs next to nothing if no addon was loaded.
pub(crate) fn shut_down(cx: &mut Context) {
    // A write may be reading an addon's bytes, which a finalizer would free.
    crate::bindings::tasks::finish_writes(cx);
    glowplug_napi::shut_down(cx);
}
