//! The graph: blocks of nodes in SSA form.
//!
//! Constants and boxes *float*: they are in no block, and are made again at each use. A node that can leave the code has
//! a state, which says what the interpreter's frames would hold there. No edge goes from a block with several successors to
//! one with several predecessors, and a loop's header has the block before the loop as its first predecessor.

mod decide;
mod dominators;
mod memory;
mod op;
mod print;
mod row;
mod table;
mod types;
mod verify;

pub(crate) use dominators::Dominators;
pub(crate) use memory::Memory;
pub(crate) use op::{Allocation, Field, Math, Op, Test};
pub(crate) use row::{Definition, Nature, Use};
pub(crate) use types::{Rep, Type};

use crate::prologue::Prologue;
use glowplug_vm::for_compilers::{ExitReason, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

macro_rules! ids {
    ($($name:ident => $list:ident: $data:ty,)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub(crate) struct $name(pub(crate) u32);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$name> for Graph {
            type Output = $data;

            fn index(&self, id: $name) -> &$data {
                &self.$list[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $data {
                &mut self.$list[id.index()]
            }
        }
    )*};
}

ids! {
    Node => nodes: NodeData,
    Block => blocks: BlockData,
    State => states: StateData,
}

pub(crate) type Inputs = SmallVec<[Node; 4]>;

#[derive(Clone)]
pub(crate) struct NodeData {
    pub(crate) op: Op,
    pub(crate) inputs: Inputs,
    pub(crate) exit: Option<(State, ExitReason)>,
    /// What a tagged result can be.
    pub(crate) ty: Type,
}

#[derive(Default)]
pub(crate) struct BlockData {
    /// Each has an input for each predecessor.
    pub(crate) phis: Vec<Node>,
    /// The last is the one that ends the block.
    pub(crate) nodes: Vec<Node>,
    pub(crate) predecessors: SmallVec<[Block; 2]>,
    pub(crate) successors: SmallVec<[Block; 2]>,
}

/// One frame, as [`glowplug_vm::for_compilers::ExitFrame`] describes it.
#[derive(Clone)]
pub(crate) struct StateData {
    pub(crate) caller: Option<State>,
    pub(crate) base: u16,
    pub(crate) pc: u32,
    pub(crate) registers: Vec<(u16, Node)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub(crate) header: Block,
    /// For checks that are moved to before the loop. `None` once one such has failed.
    pub(crate) exit: Option<(State, ExitReason)>,
    /// For moved exits that blame nothing.
    pub(crate) state: State,
}

pub(crate) struct Graph {
    pub(crate) name: String,
    pub(crate) nodes: Vec<NodeData>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) states: Vec<StateData>,
    /// The blocks that can run. Only a loop's back edge goes to an earlier one.
    pub(crate) order: Vec<Block>,
    /// Each comes before those inside it.
    pub(crate) loops: Vec<Loop>,
    /// What [`Test::Shape`] refers to.
    pub(crate) shape_sets: Vec<Vec<u32>>,
    /// The units of the atoms of [`Test::Text`] that are short and narrow.
    pub(crate) texts: FxHashMap<u32, Vec<u8>>,
    /// For phis of doubles that are whole and within 32 bits: the int32 that has their low bits.
    pub(crate) low_bits: FxHashMap<Node, Node>,
    constants: FxHashMap<Op, Node>,
    pub(crate) entry: Entry,
}

/// What the code needs to know of its function.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) prologue: Prologue,
    /// Frames that are already running enter it, so it has no use for the prologue.
    pub(crate) is_at_loop: bool,
    /// The heap offset of the function's generation, and the value for which the code is good.
    pub(crate) generation: (u32, u8),
    pub(crate) serial: u8,
    pub(crate) is_stressed: bool,
}

impl Graph {
    pub(crate) fn new(name: String, entry: Entry) -> Graph {
        let (nodes, blocks, states, order, loops, shape_sets, texts, low_bits, constants) = Default::default();
        Graph { name, nodes, blocks, states, order, loops, shape_sets, texts, low_bits, constants, entry }
    }

    /// A node that is in no block yet.
    pub(crate) fn node(&mut self, op: Op, inputs: &[Node]) -> Node {
        let ty = match op {
            Op::Box if self.rep(inputs[0]) == Rep::Int32 => Type::INT,
            _ => op.row().ty,
        };
        self.nodes.push(NodeData { op, inputs: inputs.into(), exit: None, ty });
        Node(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block(self.blocks.len() as u32 - 1)
    }

    pub(crate) fn state(&mut self, state: StateData) -> State {
        self.states.push(state);
        State(self.states.len() as u32 - 1)
    }

    /// The one floating node of an operation that has no inputs.
    pub(crate) fn constant(&mut self, op: Op) -> Node {
        self.constants.get(&op).copied().unwrap_or_else(|| {
            let node = self.node(op, &[]);
            self.constants.insert(op, node);
            node
        })
    }

    pub(crate) fn int(&mut self, value: i32) -> Node {
        self.constant(Op::Int(value))
    }

    pub(crate) fn float(&mut self, value: f64) -> Node {
        self.constant(Op::Float(value.to_bits()))
    }

    pub(crate) fn boxed(&mut self, number: Node) -> Node {
        match self[number].op {
            Op::Int(value) => self.constant(Op::Constant(Value::int(value))),
            Op::Float(bits) => self.constant(Op::Constant(Value::number(f64::from_bits(bits)))),
            _ => self.node(Op::Box, &[number]),
        }
    }

    /// The int32 or double that a tagged node is known to stand for.
    pub(crate) fn unboxed(&mut self, node: Node) -> Option<Node> {
        match self[node].op {
            Op::Box => Some(self.input(node, 0)),
            Op::Constant(value) if value.is_int() => Some(self.int(value.payload() as i32)),
            Op::Constant(value) => Some(self.float(value.as_number()?)),
            _ => None,
        }
    }

    pub(crate) fn rep(&self, node: Node) -> Rep {
        self[self.resolve(node)].op.rep()
    }

    pub(crate) fn value_of(&self, node: Node) -> Option<Value> {
        if let Op::Constant(value) = self[node].op { Some(value) } else { None }
    }

    pub(crate) fn int_of(&self, node: Node) -> Option<i32> {
        if let Op::Int(value) = self[node].op { Some(value) } else { None }
    }

    /// Has every use of `old` mean `new`. The caller takes `old` out of its block.
    pub(crate) fn replace(&mut self, old: Node, new: Node) {
        self[old] = NodeData { op: Op::Replaced, inputs: Inputs::from_slice(&[new]), exit: None, ty: Type::ANY };
    }

    pub(crate) fn resolve(&self, mut node: Node) -> Node {
        while self[node].op == Op::Replaced {
            node = self[node].inputs[0];
        }
        node
    }

    pub(crate) fn input(&self, node: Node, index: usize) -> Node {
        self.resolve(self[node].inputs[index])
    }

    /// Brings the node's inputs up to date with replacements, and gives them.
    pub(crate) fn resolve_inputs(&mut self, node: Node) -> Inputs {
        let inputs: Inputs = self[node].inputs.iter().map(|&input| self.resolve(input)).collect();
        self[node].inputs.copy_from_slice(&inputs);
        inputs
    }

    pub(crate) fn connect(&mut self, from: Block, to: Block) {
        self[from].successors.push(to);
        self[to].predecessors.push(from);
    }

    /// Leaves the successors of `from` to the caller.
    pub(crate) fn remove_predecessor(&mut self, to: Block, from: Block) {
        let Some(index) = self[to].predecessors.iter().position(|&block| block == from) else { return };
        self[to].predecessors.remove(index);
        for phi in self[to].phis.clone() {
            self[phi].inputs.remove(index);
        }
    }

    /// Puts a node just before the one that ends the block.
    pub(crate) fn append(&mut self, block: Block, node: Node) {
        let nodes = &mut self[block].nodes;
        nodes.insert(nodes.len() - 1, node);
    }

    /// The state and those of its callers.
    pub(crate) fn frames(&self, state: State) -> impl Iterator<Item = State> {
        std::iter::successors(Some(state), |&state| self[state].caller)
    }

    /// The blocks from which a loop can turn again, in order. It is empty if the loop never does.
    pub(crate) fn body_of(&self, header: Block, places: &[u32]) -> Vec<Block> {
        let mut pending = self[header].predecessors.get(1..).unwrap_or_default().to_vec();
        let mut body = rustc_hash::FxHashSet::from_iter(pending.first().map(|_| header));
        while let Some(block) = pending.pop() {
            if body.insert(block) {
                pending.extend(&self[block].predecessors);
            }
        }
        let mut body = Vec::from_iter(body);
        body.sort_unstable_by_key(|block| places[block.index()]);
        body
    }

    /// By block: its place in the order.
    pub(crate) fn places(&self) -> Vec<u32> {
        let mut places = vec![u32::MAX; self.blocks.len()];
        (0..).zip(&self.order).for_each(|(place, block)| places[block.index()] = place);
        places
    }
}
