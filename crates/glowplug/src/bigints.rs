//! `BigInt`s of any size.

use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::BigInt;

impl<'s> Context<'s> {
    /// A `BigInt` with this magnitude, the least significant word first.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let large = cx.bigint(true, &[0, 1, 0])?;
    /// assert!(large.is_bigint() && !large.is_symbol());
    /// assert_eq!(cx.to_string(large)?, "-18446744073709551616");
    /// assert_eq!(cx.bigint_words(large), Some((true, &[0, 1][..])));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bigint(&mut self, is_negative: bool, words: &[u64]) -> Result<'s> {
        self.value(|vm| {
            if let &[word] = words {
                return Ok(BigInt::from_i128(vm, if is_negative { -i128::from(word) } else { word.into() }));
            }
            vm.ensure_room(size_of_val(words))?;
            let halves = words.iter().flat_map(|&word| [word as u32, (word >> u32::BITS) as u32]).collect();
            let sign = if is_negative { num_bigint::Sign::Minus } else { num_bigint::Sign::Plus };
            BigInt::from_num(vm, &num_bigint::BigInt::new(sign, halves))
        })
    }

    /// Whether a `BigInt` is negative, and its magnitude, which for zero has no words. `None` for any other type.
    ///
    /// See [`Context::bigint`] for an example.
    pub fn bigint_words(&self, value: Value<'s>) -> Option<(bool, &[u64])> {
        value.raw.as_bigint().map(|bigint| (bigint.is_negative(self.vm), bigint.limbs(self.vm)))
    }
}
