//! The text of `--print-ir`. Nodes and blocks are numbered as they come, and heap offsets are left out or numbered too, so
//! that the same program always gives the same text.

use super::{Allocation, Block, Field, Graph, Node, Op, Test, Type};
use glowplug_vm::for_compilers::{Value, tag};
use rustc_hash::FxHashMap;
use std::fmt::{self, Debug, Display, Formatter};
use std::hash::Hash;

impl Debug for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let names = ["int", "double", "string", "object", "boolean", "nullish", "symbol", "bigint", "internal"];
        let present = (0..).zip(names).filter(|(bit, _)| self.0 >> bit & 1 != 0).map(|(_, name)| name);
        out.write_str(&present.collect::<Vec<_>>().join("|"))
    }
}

fn number_in<K: Hash + Eq>(numbers: &mut FxHashMap<K, usize>, key: K) -> usize {
    let next = numbers.len();
    *numbers.entry(key).or_insert(next)
}

struct Printer<'a> {
    graph: &'a Graph,
    nodes: FxHashMap<Node, usize>,
    cells: FxHashMap<u32, usize>,
}

impl Printer<'_> {
    fn cell(&mut self, offset: u32) -> String {
        format!("#{}", number_in(&mut self.cells, offset))
    }

    fn value(&mut self, value: Value) -> String {
        match value {
            Value::UNDEFINED => "undefined".into(),
            Value::NULL => "null".into(),
            Value::HOLE => "hole".into(),
            Value::TRUE | Value::FALSE => (value == Value::TRUE).to_string(),
            // A link between frames is a tiny double.
            _ if value.tag() < 1 << 20 && value.bits() != 0 => "link".into(),
            _ if value.tag() <= tag::INT => value.as_number().unwrap_or_default().to_string(),
            _ => format!("{:?}{}", Type::of(value), self.cell(value.payload())),
        }
    }

    fn test(&mut self, test: Test) -> String {
        match test {
            Test::Is(value) => format!("Is({})", self.value(value)),
            Test::Text(cell) => format!("Text({})", self.cell(cell)),
            Test::Code(cell) => format!("Code({})", self.cell(cell)),
            Test::Shape(set) => {
                let shapes = Vec::from_iter(self.graph.shape_sets[set as usize].iter().map(|&shape| self.cell(shape)));
                format!("Shape({})", shapes.join(" "))
            }
            _ => format!("{test:?}"),
        }
    }

    fn op(&mut self, op: Op) -> String {
        match op {
            Op::Constant(value) => self.value(value),
            Op::Int(value) => value.to_string(),
            Op::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Offset(cell) => self.cell(cell),
            Op::Address(_) => "address".into(),
            Op::Guard(test, expected) => format!("Guard {}{}", if expected { "" } else { "not " }, self.test(test)),
            Op::Branch(test) => format!("Branch {}", self.test(test)),
            Op::Load(Field::Property { displacement, .. }) => format!("Load(+{displacement})"),
            Op::Store(Field::Property { displacement, .. }) => format!("Store(+{displacement})"),
            Op::Transition { to, .. } => format!("Transition({})", self.cell(to)),
            Op::LoadShared(kind, _) => format!("LoadShared({kind:?})"),
            Op::LoadTyped(kind, _) => format!("LoadTyped({kind:?})"),
            Op::StoreTyped(kind, _) => format!("StoreTyped({kind:?})"),
            Op::Allocate(Allocation::Scope) => "Allocate(Scope)".into(),
            Op::Allocate(cell) => cell
                .header()
                .map(|(shape, kind, _)| format!("Allocate({kind:?} {})", self.cell(shape)))
                .unwrap_or_default(),
            Op::OfNumber(_) => "OfNumber".into(),
            Op::Count(_) => "Count".into(),
            Op::Call { window, .. } => format!("Call({window})"),
            Op::Stub { stub, .. } => format!("Stub({stub:?})"),
            _ => format!("{op:?}"),
        }
    }

    fn input(&mut self, node: Node) -> String {
        let node = self.graph.resolve(node);
        match self.graph[node].op {
            Op::Box => format!("box {}", self.input(self.graph[node].inputs[0])),
            op if op.floats() => self.op(op),
            _ => format!("v{}", number_in(&mut self.nodes, node)),
        }
    }

    fn line(&mut self, node: Node) -> String {
        let data = &self.graph[node];
        let result = if data.op.rep() == super::Rep::None { String::new() } else { format!("{} = ", self.input(node)) };
        let (op, inputs) = (self.op(data.op), Vec::from_iter(data.inputs.iter().map(|&input| self.input(input))));
        format!("{result}{op} {}", inputs.join(", ")).trim_end().to_owned()
    }
}

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (mut printer, places) =
            (Printer { graph: self, nodes: Default::default(), cells: Default::default() }, self.places());
        let name = |block: &Block| format!("b{}", places[block.index()]);
        write!(out, "function {}{}", self.name, if self.entry.is_at_loop { ", from a loop" } else { "" })?;
        for block in &self.order {
            write!(out, "\n{}:", name(block))?;
            self[*block]
                .phis
                .iter()
                .chain(&self[*block].nodes)
                .try_for_each(|&node| write!(out, "\n  {}", printer.line(node)))?;
            self[*block].successors.iter().try_for_each(|successor| write!(out, " -> {}", name(successor)))?;
        }
        writeln!(out)
    }
}
