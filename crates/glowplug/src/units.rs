//! The contents of strings, in place.

use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::JsString;
/// The code units of a string. See [`Context::units`] for an example.
pub use glowplug_vm::for_builtins::Units;

impl<'s> Context<'s> {
    /// The code units of a value, converted to a string as a template literal does.
    ///
    /// ```
    /// # use glowplug::Units;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let lone = cx.string_from_units(Units::Utf16(&[0x61, 0xd800]))?;
    /// assert!(cx.units(lone)?.iter().eq([0x61, 0xd800]));
    /// assert_eq!(cx.to_string(lone)?, "a\u{fffd}");
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn units(&mut self, value: Value<'s>) -> Result<'s, Units<'_>> {
        let flat = value.raw.as_string().and_then(|string| string.as_flat(self.vm));
        let flat = flat.map_or_else(|| self.run(|vm| value.raw.to_flat(vm)), Ok)?;
        Ok(flat.units(self.vm))
    }

    /// A new string, which may have lone surrogates.
    ///
    /// See [`Context::units`] for an example.
    pub fn string_from_units(&mut self, units: Units) -> Result<'s> {
        self.value(|vm| JsString::from_units(vm, units))
    }
}
