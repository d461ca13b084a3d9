//! TypeScript, as far as it is JavaScript with types.

use crate::{Context, Result, Units, Value};
use glowplug_syntax::{Source, StripProblem, Stripped};

/// Why the types of a source could not be removed. See [`Context::strip_types`] for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeScriptError {
    /// What is wrong, as a sentence.
    pub message: &'static str,
    /// Where, in UTF-16 units.
    pub position: u32,
    /// The source is TypeScript, but of a kind that would need code to be generated, such as an `enum`.
    pub is_unsupported: bool,
}

impl<'s> Context<'s> {
    /// The source with spaces in place of its types, so that every position stays the same. Nothing is type-checked.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let [typed, generating] = [cx.string("let a: number = 1")?, cx.string("enum A {}")?];
    /// let plain = cx.strip_types(typed)?.unwrap();
    /// assert_eq!(cx.to_string(plain)?, "let a         = 1");
    /// assert!(cx.strip_types(generating)?.is_err_and(|error| error.is_unsupported));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn strip_types(&mut self, source: Value<'s>) -> Result<'s, std::result::Result<Value<'s>, TypeScriptError>> {
        let outcome = self.run(|vm| {
            let flat = source.raw.to_flat(vm)?;
            let text = match flat.units(vm) {
                Units::Latin1(bytes) => Source::Latin1(bytes),
                Units::Utf16(units) => Source::Utf16(units),
            };
            match glowplug_syntax::strip_types(text, vm.stack_limit()) {
                Err(error) if error.problem == StripProblem::TooDeep => vm.poll().and_then(|()| Err(vm.overflow())),
                outcome => Ok(outcome),
            }
        })?;
        Ok(match outcome {
            Ok(Stripped::Latin1(bytes)) => Ok(self.string_from_units(Units::Latin1(&bytes))?),
            Ok(Stripped::Utf16(units)) => Ok(self.string_from_units(Units::Utf16(&units))?),
            Err(error) => Err(TypeScriptError {
                message: error.message,
                position: error.start,
                is_unsupported: error.problem == StripProblem::Unsupported,
            }),
        })
    }
}
