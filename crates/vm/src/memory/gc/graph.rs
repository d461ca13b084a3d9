//! The live cells and their references as a graph with names, for heap snapshots.
//!
//! The collector's own `trace` finds the references, so the graph has just what keeps a cell alive. Each then gets the name of the
//! property, element or variable at its address. An object's stores count as part of the object.

use super::trace::{Tracer, size_of_cell, trace, values};
use crate::Vm;
use crate::buffer::Buffer;
use crate::execution::Scope;
use crate::memory::cell::HEADER_SIZE;
use crate::memory::table::ENTRY_VALUE;
use crate::memory::{Cell, Kind, Table, TableStore, Values, prefix};
use crate::object::{Function, Object};
use crate::value::{JsString, Value, string};
use glowplug_heap::Generation;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A string's node is named with no more of its units than this.
const LONGEST_NAME: usize = 1024;

/// The kinds of node that DevTools tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum HeapNodeKind {
    Hidden,
    Array,
    String,
    Object,
    Code,
    Closure,
    RegExp,
    Native,
    Synthetic,
    ConcatenatedString,
    SlicedString,
    Symbol,
    BigInt,
    Shape,
}

/// A cell, or a group of roots.
#[derive(Clone, Copy, Debug)]
pub struct HeapNode {
    /// What it is.
    pub kind: HeapNodeKind,
    /// An index into [`HeapGraph::names`].
    pub name: u32,
    /// The same in each graph of the runtime, for as long as the cell lives. A later cell may then get it.
    pub id: u32,
    /// In bytes, with its stores and its buffer.
    pub size: u64,
    /// Its edges follow those of the node before it.
    pub edge_count: u32,
}

/// How a node refers to another. A `u32` of a name is an index into [`HeapGraph::names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapEdgeLabel {
    /// By name.
    Variable(u32),
    /// By index.
    Element(u32),
    /// By name.
    Property(u32),
    /// By name.
    Internal(u32),
    /// By its place among the node's edges.
    Hidden(u32),
    /// By name. It does not keep its target alive.
    Weak(u32),
}

/// All that is alive. The first node is the root.
#[derive(Debug, Default)]
pub struct HeapGraph {
    /// In the order in which a breadth-first search finds them.
    pub nodes: Vec<HeapNode>,
    /// Each with the index of its target.
    pub edges: Vec<(HeapEdgeLabel, u32)>,
    /// Each occurs once.
    pub names: Vec<String>,
}

/// What one cell refers to.
struct References<'a> {
    vm: &'a Vm,
    /// Each address, with the cell that it refers to.
    strong: Vec<(u32, u32)>,
    weak: Vec<u32>,
    store_bytes: u64,
}

impl<'a> References<'a> {
    fn of(vm: &'a Vm, cell: u32) -> References<'a> {
        let mut found = References { vm, strong: Vec::new(), weak: Vec::new(), store_bytes: 0 };
        trace(&mut found, cell);
        found
    }

    fn add_weak(&mut self, value: Value) {
        self.weak.extend(value.is_heap().then_some(value.payload()).filter(|&cell| cell >= prefix::END));
    }
}

/// For a value that may be stale. A dead store may hold stale values too, so one is left to its owner.
fn surely_a_cell(vm: &Vm, value: Value) -> Option<u32> {
    let cell = value.is_heap().then(|| vm.heap.cell_containing(value.payload()))??;
    (!Object(cell).is(vm, Kind::Values)).then_some(cell)
}

impl Tracer for References<'_> {
    fn vm(&self) -> &Vm {
        self.vm
    }

    fn reference(&mut self, at: u32) {
        let cell = self.vm.heap.region.read(at);
        self.strong.extend((cell >= prefix::END).then_some((at, cell)));
    }

    fn value(&mut self, at: u32) {
        if self.vm.read_value(at).is_heap() {
            self.reference(at);
        }
    }

    fn possible_value(&mut self, at: u32) {
        self.strong.extend(surely_a_cell(self.vm, self.vm.read_value(at)).map(|cell| (at, cell)));
    }

    fn store(&mut self, _: u32, store: u32) {
        self.store_bytes += u64::from(size_of_cell(self.vm, store));
        values(self, Values(store).address(0), Values(store).len(self.vm));
    }

    fn takes_weak(&mut self, cell: u32, kind: Kind) -> bool {
        let (vm, store) = (self.vm, TableStore(cell));
        match kind {
            Kind::WeakRef => self.add_weak(Object(cell).internal(vm, 0)),
            Kind::TableStore if store.has(vm, Table::WEAK_KEYS) => {
                for entry in (0..store.used(vm)).map(|index| store.entry(&vm.heap.region, index)) {
                    self.add_weak(vm.read_value(entry));
                    self.value(entry + ENTRY_VALUE);
                }
            }
            _ => {}
        }
        !matches!(kind, Kind::Feedback | Kind::MoreEntries)
    }
}

type Cells = IndexSet<u32, FxBuildHasher>;

fn roots(vm: &Vm) -> Cells {
    let held = vm.held.iter().filter(|value| value.is_heap()).map(|value| value.payload());
    let on_stack = vm.stack_values().filter_map(|value| surely_a_cell(vm, value));
    let all = [vm.roots.0].into_iter().chain(held).chain(on_stack);
    all.filter(|&cell| cell >= prefix::END).collect()
}

/// The root, and under it the node for all that the engine and the host hold.
const GROUPS: u32 = 2;

struct Builder<'a> {
    vm: &'a Vm,
    graph: HeapGraph,
    /// Those that have been found. The ones with no node yet are the queue.
    cells: Cells,
    names: IndexSet<String>,
    /// By a prototype, the name of its objects.
    classes: FxHashMap<u32, u32>,
    /// By address. Only a function knows what its scopes' slots are called.
    variables: FxHashMap<u32, u32>,
    named_scopes: Cells,
}

impl Builder<'_> {
    fn name(&mut self, text: impl Into<String>) -> u32 {
        self.names.insert_full(text.into()).0 as u32
    }

    fn add_edge(&mut self, label: HeapEdgeLabel, target: u32) {
        self.graph.edges.push((label, GROUPS + self.cells.insert_full(target).0 as u32));
    }

    fn add_group(&mut self, name: &str, edge_count: usize) {
        let (kind, name, id) = (HeapNodeKind::Synthetic, self.name(name), 2 * self.graph.nodes.len() as u32 + 1);
        self.graph.nodes.push(HeapNode { kind, name, id, size: 0, edge_count: edge_count as u32 });
    }

    fn class_name(&mut self, object: Object) -> u32 {
        let Some(prototype) = object.shape(self.vm).prototype(self.vm) else { return self.name("Object") };
        let known = self.classes.get(&prototype.0).copied();
        let name = known.unwrap_or_else(|| self.name(prototype.constructor_name(self.vm)));
        *self.classes.entry(prototype.0).or_insert(name)
    }

    fn describe(&mut self, cell: u32) -> (HeapNodeKind, u32) {
        use HeapNodeKind as Node;
        let (vm, kind) = (self.vm, Object(cell).kind(self.vm));
        let system = || format!("system / {kind:?}");
        let (node, name) = match kind {
            Kind::String => match JsString(cell).as_flat(vm).map(|flat| flat.units(vm)) {
                None => (Node::ConcatenatedString, "(concatenated string)".into()),
                Some(units) => {
                    let node = if JsString(cell).has(vm, string::INDIRECT) { Node::SlicedString } else { Node::String };
                    (node, units.slice(0, units.len().min(LONGEST_NAME)).to_rust())
                }
            },
            Kind::Function => (Node::Closure, Function(cell).code(vm).name(vm).to_rust(vm)),
            Kind::BoundFunction => (Node::Closure, "native_bind".into()),
            Kind::RegExp => (Node::RegExp, crate::pattern::Pattern::of(vm, Object(cell)).source(vm).to_rust(vm)),
            _ if kind.is_object() => return (Node::Object, self.class_name(Object(cell))),
            Kind::Symbol => (Node::Symbol, "symbol".into()),
            Kind::BigInt => (Node::BigInt, "bigint".into()),
            Kind::Scope => (Node::Object, "system / Context".into()),
            Kind::Shape => (Node::Shape, "system / Map".into()),
            Kind::BufferBytes => (Node::Native, "system / JSArrayBufferData".into()),
            Kind::Values | Kind::TableStore => (Node::Array, system()),
            Kind::Script | Kind::Code | Kind::Bytecode | Kind::Feedback | Kind::MachineCode => (Node::Code, system()),
            _ => (Node::Hidden, system()),
        };
        (node, self.name(name))
    }

    fn name_variables(&mut self, function: Function) {
        for (scope, slot, name) in function.variable_names(self.vm, |scope: Scope| self.named_scopes.insert(scope.0)) {
            let name = self.name(name);
            self.variables.insert(scope.0 + HEADER_SIZE + 8 * slot, name);
        }
    }

    /// By address.
    fn label_fields(&mut self, object: Object) -> FxHashMap<u32, HeapEdgeLabel> {
        let vm = self.vm;
        let mut labels = FxHashMap::from_iter([(object.0, HeapEdgeLabel::Internal(self.name("map")))]);
        for (key, slot) in object.shape(vm).properties(vm) {
            let (cell, word) = object.locate(vm, slot.index);
            labels.insert(cell + 8 * word, HeapEdgeLabel::Property(self.name(key.display(vm))));
        }
        if let Some(function) = object.as_function(vm) {
            self.name_variables(function);
            let scope = object.0 + crate::object::function_field::SCOPE as u32;
            labels.insert(scope, HeapEdgeLabel::Internal(self.name("context")));
        }
        labels
    }

    fn add_cell(&mut self, cell: u32) {
        let (vm, first_edge, (kind, name)) = (self.vm, self.graph.edges.len(), self.describe(cell));
        let object = Some(Object(cell)).filter(|object| object.kind(vm).is_object());
        let labels = object.map(|object| self.label_fields(object)).unwrap_or_default();
        let elements = object.map_or(0..0, |object| {
            object.elements(vm)..object.elements(vm) + size_of_val(object.dense_bits(vm)) as u32
        });
        let References { strong, weak, store_bytes, .. } = References::of(vm, cell);
        let has_own_bytes = strong.iter().any(|&(_, target)| Object(target).is(vm, Kind::BufferBytes));
        let buffer = object.and_then(|object| Buffer::from_value(vm, object.into())).filter(|_| !has_own_bytes);
        for (index, (at, target)) in (0..).zip(strong) {
            let label = match (labels.get(&at), self.variables.get(&at)) {
                (Some(&label), _) => label,
                (_, Some(&name)) => HeapEdgeLabel::Variable(name),
                _ if elements.contains(&at) => HeapEdgeLabel::Element((at - elements.start) / 8),
                _ => HeapEdgeLabel::Hidden(index),
            };
            self.add_edge(label, target);
        }
        if let Some(prototype) = object.and_then(|object| object.shape(vm).prototype(vm)) {
            let label = HeapEdgeLabel::Property(self.name("__proto__"));
            self.add_edge(label, prototype.0);
        }
        for target in weak {
            let label = HeapEdgeLabel::Weak(self.name("target"));
            self.add_edge(label, target);
        }
        let size = u64::from(size_of_cell(vm, cell)) + store_bytes + buffer.map_or(0, |buffer| buffer.len(vm));
        let edge_count = (self.graph.edges.len() - first_edge) as u32;
        // Cells never move, and are aligned. DevTools expects odd numbers.
        self.graph.nodes.push(HeapNode { kind, name, id: cell / 4 + 1, size, edge_count });
    }
}

impl Vm {
    /// Right after a full collection, it has only what is alive.
    pub fn heap_graph(&self) -> HeapGraph {
        let (graph, cells, names, classes, variables, named_scopes) = Default::default();
        let mut builder = Builder { vm: self, graph, cells, names, classes, variables, named_scopes };
        let roots = roots(self);
        builder.graph.edges.push((HeapEdgeLabel::Element(1), 1));
        builder.add_edge(HeapEdgeLabel::Element(2), self.realm().global(self).0);
        builder.add_group("", 2);
        builder.add_group("(GC roots)", roots.len());
        (0..).zip(roots).for_each(|(index, root)| builder.add_edge(HeapEdgeLabel::Element(index), root));
        while let Some(&cell) = builder.cells.get_index(builder.graph.nodes.len() - GROUPS as usize) {
            builder.add_cell(cell);
        }
        HeapGraph { names: Vec::from_iter(builder.names), ..builder.graph }
    }

    /// An array of the live objects that inherit from `prototype`. No proxy is asked.
    pub fn heirs_of(&mut self, prototype: Object) -> crate::execution::Completion<Object> {
        self.collect_garbage(Generation::All);
        let (mut cells, mut heirs, vm) = (roots(self), Vec::new(), &*self);
        for index in 0.. {
            let Some(object) = cells.get_index(index).copied().map(Object) else { break };
            cells.extend(References::of(vm, object.0).strong.into_iter().map(|(_, target)| target));
            let mut chain = std::iter::successors(Some(object), |link| link.shape(vm).prototype(vm)).skip(1);
            if object.kind(vm).is_object() && chain.any(|link| link == prototype) {
                heirs.push(Value::from(object));
            }
        }
        // Making the array may collect, and the collector does not see into a vector.
        let held = self.held.len();
        self.held.extend(&heirs);
        let array = Object::array_of(self, &heirs);
        self.held.truncate(held);
        array
    }
}
