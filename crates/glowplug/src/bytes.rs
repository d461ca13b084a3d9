//! The contents of buffers and strings, in place.

use crate::{Context, Result, Value};
/// The code units of a string. See [`Context::units`] for an example.
pub use glowplug_vm::Units;
use glowplug_vm::{Buffer, Intrinsic, JsString, Kind, View};

impl<'s> Context<'s> {
    /// Where the bytes of a buffer, a typed array or a data view are.
    fn span(&mut self, value: Value<'s>) -> Result<'s, (usize, usize)> {
        let vm = &mut *self.vm;
        let view = View::typed_array(vm, value.raw).or(value.raw.as_kind(vm, Kind::DataView).map(View));
        match (view, Buffer::from_value(vm, value.raw)) {
            (Some(view), _) => Ok(view.span(vm)),
            (_, Some(buffer)) => Ok((buffer.data(vm), buffer.len(vm) as usize)),
            _ => Err(self.type_error("The value is not an ArrayBuffer or a view of one")),
        }
    }

    /// The bytes of a buffer, or those that a typed array or a data view shows. A detached buffer has none.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let buffer = cx.array_buffer(&[1, 2, 3])?;
    /// let tail = cx.eval("tail.js", "(buffer) => new Uint8Array(buffer, 1)")?;
    /// let view = cx.apply(tail, (buffer,))?;
    /// cx.bytes(view)?.fill(9);
    /// assert_eq!(cx.bytes(buffer)?, [1, 9, 9]);
    /// cx.detach_buffer(buffer)?;
    /// assert!(cx.bytes(view)?.is_empty());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bytes(&mut self, value: Value<'s>) -> Result<'s, &mut [u8]> {
        let (start, len) = self.span(value)?;
        Ok(self.vm.heap.buffers.bytes_mut(start, len))
    }

    /// An `ArrayBuffer` that holds a copy.
    ///
    /// See [`Context::bytes`] for an example.
    pub fn array_buffer(&mut self, bytes: &[u8]) -> Result<'s> {
        self.value(|vm| {
            let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
            let buffer = Buffer::new(vm, Kind::ArrayBuffer, prototype, bytes.len() as u64, None)?;
            buffer.bytes_mut(vm).copy_from_slice(bytes);
            Ok(buffer.0)
        })
    }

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
    pub fn units(&mut self, value: Value<'s>) -> Result<'s, Units<'_>> {
        let flat = self.run(|vm| value.raw.to_flat(vm))?;
        Ok(flat.units(self.vm))
    }

    /// A new string, which may have lone surrogates.
    ///
    /// See [`Context::units`] for an example.
    pub fn string_from_units(&mut self, units: Units) -> Result<'s> {
        self.value(|vm| JsString::from_units(vm, units))
    }
}
