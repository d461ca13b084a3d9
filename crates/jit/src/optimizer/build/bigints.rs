//! Arithmetic on BigInts.
//!
//! Hashes and random generators keep only the low 64 bits of each result. Those follow from the low bits of the operands, so such a
//! result is computed on words, and the BigInts along the way are left unused.

use super::Builder;
use crate::optimizer::ir::{Node, Op, Type};
use glowplug_vm::for_compilers::{Arithmetic, Value};

/// How many operations are looked through for the words behind them.
const MAX_OPERATIONS: u32 = 32;
const WORD_BITS: i32 = u64::BITS as i32;

impl Builder<'_> {
    /// The value of a constant BigInt that is a word with no sign.
    fn constant_word(&self, bigint: Node) -> Option<u64> {
        let known = self.graph.value_of(bigint).and_then(Value::as_bigint)?;
        (known.limb_count(self.vm) <= 1 && !known.is_negative(self.vm)).then(|| known.low_bits(self.vm))
    }

    fn is_unsigned_word(&self, bigint: Node) -> bool {
        self.graph[bigint].op == Op::BigIntOfWord { is_signed: false } || self.constant_word(bigint).is_some()
    }

    fn shift_count(&mut self, bigint: Node) -> Option<Node> {
        self.constant_word(bigint).filter(|&count| count < WORD_BITS as u64).map(|count| self.graph.int(count as i32))
    }

    /// The value is known to be a BigInt.
    pub(super) fn low_word(&mut self, bigint: Node) -> Node {
        self.low_word_within(bigint, &mut { MAX_OPERATIONS })
    }

    fn low_word_within(&mut self, bigint: Node, budget: &mut u32) -> Node {
        use Arithmetic::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Sub};
        let (op, inputs) = (self.graph[bigint].op, self.graph[bigint].inputs.clone());
        *budget = budget.saturating_sub(1);
        if let Some(known) = self.graph.value_of(bigint).and_then(Value::as_bigint) {
            return self.graph.constant(Op::Long(known.low_bits(self.vm)));
        }
        let count = inputs.get(1).filter(|_| op == Op::BigInt(Shl)).and_then(|&count| self.shift_count(count));
        let (operator, right) = match (op, count) {
            (Op::BigIntOfWord { .. }, _) => return inputs[0],
            (_, Some(count)) if *budget > 0 => (Shl, count),
            (Op::BigInt(operator @ (Add | Sub | Mul | BitAnd | BitOr | BitXor)), _) if *budget > 0 => {
                (operator, self.low_word_within(inputs[1], budget))
            }
            _ => return self.add(Op::LowWord, &[bigint]),
        };
        let left = self.low_word_within(inputs[0], budget);
        self.add(Op::OnWords(operator), &[left, right])
    }

    pub(super) fn bigint_arithmetic(&mut self, operator: Arithmetic, values @ [left, right]: [Node; 2]) -> Node {
        values.into_iter().for_each(|value| self.require(value, Type::BIGINT));
        let on_words = match (operator, values.map(|value| self.is_unsigned_word(value))) {
            (Arithmetic::BitAnd, [true, _] | [_, true]) | (Arithmetic::BitOr | Arithmetic::BitXor, [true, true]) => {
                Some((operator, self.low_word(right)))
            }
            (Arithmetic::Sar, [true, _]) => self.shift_count(right).map(|count| (Arithmetic::Shr, count)),
            _ => None,
        };
        let Some((operator, right)) = on_words else { return self.checked(Op::BigInt(operator), &values) };
        let left = self.low_word(left);
        let word = self.add(Op::OnWords(operator), &[left, right]);
        self.add(Op::BigIntOfWord { is_signed: false }, &[word])
    }

    /// `BigInt.asIntN` or `asUintN`, if the result fits a word.
    pub(super) fn wrap_bigint(&mut self, bits: i32, value: Node, is_signed: bool) -> Option<Node> {
        (1..=WORD_BITS).contains(&bits).then(|| self.require(value, Type::BIGINT))?;
        let (mut word, unused) = (self.low_word(value), self.graph.int(WORD_BITS - bits));
        if bits < WORD_BITS {
            for shift in [Arithmetic::Shl, if is_signed { Arithmetic::Sar } else { Arithmetic::Shr }] {
                word = self.add(Op::OnWords(shift), &[word, unused]);
            }
        }
        Some(self.add(Op::BigIntOfWord { is_signed }, &[word]))
    }
}
