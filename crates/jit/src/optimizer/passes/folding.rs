//! Simplifying one node, by what its inputs are. It is part of the pass that removes redundancy.

use crate::optimizer::ir::{Graph, Inputs, Math, Node, Op, Rep, Test, Type};
use glowplug_asm::{Cond, EQUAL, GREATER, LESS, UNORDERED};
use glowplug_vm::for_compilers::{Arithmetic, Value};

/// How many operations on doubles are looked through for the int32s behind them.
const MAX_WHOLE_OPERATIONS: u32 = 16;
/// A whole number below this is exact as a double.
const EXACT_LIMIT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// No int32 is as large, with or without a sign.
const WORD_LIMIT: f64 = (1u64 << 32) as f64;

pub(super) struct Folder<'a> {
    pub(super) graph: &'a mut Graph,
    /// New nodes, which must come before the one that is folded.
    pub(super) added: Vec<Node>,
}

impl Folder<'_> {
    fn add(&mut self, op: Op, inputs: &[Node]) -> Node {
        let node = self.graph.node(op, inputs);
        self.added.push(node);
        node
    }

    /// Changes the node in place, and folds it again.
    fn rewrite(&mut self, node: Node, op: Op, inputs: &[Node], keeps_exit: bool) -> Option<Node> {
        let data = &mut self.graph[node];
        (data.op, data.inputs, data.exit) = (op, Inputs::from_slice(inputs), data.exit.filter(|_| keeps_exit));
        self.fold(node)
    }

    /// The int32 that a double was made from, taken as signed.
    fn signed_source(&mut self, float: Node) -> Option<Node> {
        match self.graph[float].op {
            Op::ToFloat => Some(self.graph.input(float, 0)).filter(|&source| self.graph.rep(source) == Rep::Int32),
            Op::Float(bits) => Some(self.graph.int(Value::number(f64::from_bits(bits)).as_int()?)),
            _ => None,
        }
    }

    fn unsigned_source(&mut self, float: Node) -> Option<Node> {
        match self.graph[float].op {
            Op::UnsignedToFloat => Some(self.graph.input(float, 0)),
            Op::Float(bits) => {
                let whole = f64::from_bits(bits) as u32;
                (f64::from(whole).to_bits() == bits).then(|| self.graph.int(whole as i32))
            }
            _ => self.signed_source(float).filter(|&source| self.graph.upper_bound(source).is_some()),
        }
    }

    /// The low 32 bits of a double that is whole, and smaller than `WORD_LIMIT`.
    fn low_bits(&mut self, float: Node) -> Option<Node> {
        let of_phi = self.graph.low_bits.get(&float).map(|&bits| self.graph.resolve(bits));
        of_phi.or_else(|| self.signed_source(float)).or_else(|| self.unsigned_source(float))
    }

    /// The most that a double's magnitude can be, if it is made of int32s by operations that never round.
    fn whole_bound(&mut self, float: Node, budget: &mut u32) -> Option<f64> {
        use Arithmetic::{Add, Mul, Sub};
        let Op::Real(operator @ (Add | Sub | Mul)) = self.graph[float].op else {
            let bits = self.low_bits(float)?;
            return Some(match self.graph[float].op {
                Op::Float(constant) => f64::from_bits(constant).abs(),
                _ => self.graph.upper_bound(bits).map_or(WORD_LIMIT, f64::from),
            });
        };
        *budget = budget.checked_sub(1)?;
        let left = self.whole_bound(self.graph.input(float, 0), budget)?;
        let right = self.whole_bound(self.graph.input(float, 1), budget)?;
        Some(if operator == Mul { left * right } else { left + right }).filter(|&bound| bound < EXACT_LIMIT)
    }

    /// The low 32 bits of what has a `whole_bound`.
    fn wrapped(&mut self, float: Node) -> Option<Node> {
        let Op::Real(operator) = self.graph[float].op else { return self.low_bits(float) };
        let inputs = [self.wrapped(self.graph.input(float, 0))?, self.wrapped(self.graph.input(float, 1))?];
        Some(self.add(Op::Wrapping(operator), &inputs))
    }

    fn fold_conversion(&mut self, node: Node, op: Op, input: Node) -> Option<Node> {
        match (op, self.graph.rep(input)) {
            (_, Rep::Tagged) => {
                let number = self.graph.unboxed(input)?;
                self.rewrite(node, op, &[number], op == Op::ToInt32)
            }
            (_, rep) if rep == op.rep() => Some(input),
            (Op::ToFloat, _) => Some(self.graph.float(self.graph.int_of(input)?.into())),
            (Op::ToInt32, _) => self.signed_source(input),
            _ => self.whole_bound(input, &mut { MAX_WHOLE_OPERATIONS }).and_then(|_| self.wrapped(input)),
        }
    }

    fn fold_integers(&mut self, node: Node, op: Op, operator: Arithmetic, [left, right]: [Node; 2]) -> Option<Node> {
        use Arithmetic::*;
        match (self.graph.int_of(left), operator, self.graph.int_of(right)) {
            (Some(left), _, Some(right)) => Some(self.graph.int(operator.on_ints(left, right)?)),
            (Some(_), Add | Mul | BitAnd | BitOr | BitXor, None) => self.rewrite(node, op, &[right, left], true),
            (_, Add | Sub | BitOr | BitXor | Shl | Sar | Shr, Some(0))
            | (_, Mul | Div, Some(1))
            | (_, BitAnd, Some(-1)) => Some(left),
            (_, Add | Sub, _) if op == Op::Checked(operator) => {
                let is_small = |node| self.graph.upper_bound(node).is_some_and(|most| most < 1 << 30);
                (is_small(left) && is_small(right))
                    .then(|| self.rewrite(node, Op::Wrapping(operator), &[left, right], false))?
            }
            _ => None,
        }
    }

    /// A cheaper test with the same outcome.
    fn simpler_test(&mut self, test: Test, inputs: &[Node]) -> Option<(Test, Inputs)> {
        let both = |left, right| Inputs::from_slice(&[left, right]);
        match (test, inputs) {
            (Test::Truthy, &[value]) if self.graph[value].ty == Type::BOOLEAN => {
                Some((Test::Is(Value::TRUE), inputs.into()))
            }
            (Test::Truthy, &[value]) => match self.graph.unboxed(value)? {
                number if self.graph.rep(number) == Rep::Int32 => {
                    Some((Test::Int(Cond::Ne), both(number, self.graph.int(0))))
                }
                number => Some((Test::Float(LESS | GREATER), both(number, self.graph.float(0.0)))),
            },
            (Test::Equal { is_loose }, &[left, right]) => {
                if let Some((left, right)) = self.graph.unboxed(left).zip(self.graph.unboxed(right)) {
                    let floats =
                        [left, right].map(|number| match (self.graph.rep(number), self.graph.int_of(number)) {
                            (_, Some(whole)) => self.graph.float(whole.into()),
                            (Rep::Int32, _) => self.add(Op::ToFloat, &[number]),
                            _ => number,
                        });
                    return Some((Test::Float(EQUAL), floats[..].into()));
                }
                let is_unique = |node: Node| {
                    self.graph[node].ty.is(Type::UNIQUE) && !(is_loose && self.graph[node].ty.may_be(Type::NULLISH))
                };
                if is_unique(left) || is_unique(right) {
                    return Some((Test::Same, inputs.into()));
                }
                (self.graph.value_of(left).is_some() && self.graph.value_of(right).is_none())
                    .then(|| (test, both(right, left)))
            }
            (Test::Same, &[left, right]) => [(left, right), (right, left)]
                .into_iter()
                .find_map(|(value, other)| Some((Test::Is(self.graph.value_of(other)?), Inputs::from_slice(&[value])))),
            (Test::Float(outcomes), &[left, right]) => {
                let conds = match outcomes & !UNORDERED {
                    LESS => [Cond::Lt, Cond::Below],
                    GREATER => [Cond::Gt, Cond::Above],
                    EQUAL => [Cond::Eq; 2],
                    ordered if ordered == LESS | EQUAL => [Cond::Le, Cond::BelowEq],
                    ordered if ordered == GREATER | EQUAL => [Cond::Ge, Cond::AboveEq],
                    _ => [Cond::Ne; 2],
                };
                let signed = self.signed_source(left).zip(self.signed_source(right)).map(|sources| (conds[0], sources));
                let (cond, (left, right)) = signed
                    .or_else(|| Some((conds[1], self.unsigned_source(left).zip(self.unsigned_source(right))?)))?;
                Some((Test::Int(cond), both(left, right)))
            }
            _ => None,
        }
    }

    /// Gives a node that has the same value, or else may make this one simpler.
    pub(super) fn fold(&mut self, node: Node) -> Option<Node> {
        let (op, inputs) = (self.graph[node].op, self.graph.resolve_inputs(node));
        match (op, &inputs[..]) {
            (Op::ToInt32 | Op::ToFloat | Op::Truncate, &[input]) => self.fold_conversion(node, op, input),
            (Op::Payload, &[value]) => self.graph.unboxed(value).filter(|&number| self.graph.rep(number) == Rep::Int32),
            (Op::UnsignedToFloat, &[bits]) => {
                self.graph.upper_bound(bits).and_then(|_| self.rewrite(node, Op::ToFloat, &[bits], false))
            }
            (Op::Checked(operator) | Op::Wrapping(operator), &[left, right]) => {
                self.fold_integers(node, op, operator, [left, right])
            }
            (Op::Real(Arithmetic::Pow), &[base, exponent]) if self.graph[exponent].op == Op::Float(2f64.to_bits()) => {
                self.rewrite(node, Op::Real(Arithmetic::Mul), &[base, base], false)
            }
            (Op::Real(operator), &[left, right]) => {
                let (Op::Float(left), Op::Float(right)) = (self.graph[left].op, self.graph[right].op) else {
                    return None;
                };
                Some(self.graph.float(operator.on_doubles(f64::from_bits(left), f64::from_bits(right)).as_number()?))
            }
            (Op::Math(Math::Floor | Math::Ceil | Math::Trunc | Math::Round), &[float]) => {
                self.signed_source(float).map(|_| float)
            }
            (Op::Math(function @ (Math::Min | Math::Max)), &[left, right]) => {
                let sources = [self.signed_source(left)?, self.signed_source(right)?];
                let picked = self.add(Op::Pick(if function == Math::Min { Cond::Lt } else { Cond::Gt }), &sources);
                self.rewrite(node, Op::ToFloat, &[picked], false)
            }
            (Op::ObjectOr, &[value, other]) => {
                Some(if self.graph.decide(Test::Type(Type::OBJECT), &[value])? { value } else { other })
            }
            (Op::Guard(test, expected), _) => {
                let (test, inputs) = self.simpler_test(test, &inputs)?;
                self.rewrite(node, Op::Guard(test, expected), &inputs, true)
            }
            (Op::Branch(test), _) => {
                let (test, inputs) = self.simpler_test(test, &inputs)?;
                self.rewrite(node, Op::Branch(test), &inputs, false)
            }
            _ => None,
        }
    }

    /// Has a box of a double that was made from an int32 take the int32 itself.
    pub(super) fn narrow_box(&mut self, node: Node) {
        if self.graph[node].op == Op::Box
            && let Some(source) = self.signed_source(self.graph.input(node, 0))
        {
            (self.graph[node].inputs[0], self.graph[node].ty) = (source, Type::INT);
        }
    }
}
