//! The `.heapsnapshot` format, which the Memory panel of DevTools opens.

use glowplug::{HeapEdgeLabel, HeapGraph, HeapNode};
use serde::Serialize;
use serde_json::json;
use std::io::{self, Write};

/// In the order of `HeapNodeKind`.
const NODE_TYPES: [&str; 14] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "native",
    "synthetic",
    "concatenated string",
    "sliced string",
    "symbol",
    "bigint",
    "object shape",
];
const NODE_FIELDS: [&str; 6] = ["type", "name", "id", "self_size", "edge_count", "detachedness"];
const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

fn node_fields(&HeapNode { kind, name, id, size, edge_count }: &HeapNode) -> [u64; NODE_FIELDS.len()] {
    [kind as u64, name.into(), id.into(), size, edge_count.into(), 0]
}

fn edge_fields(&(label, target): &(HeapEdgeLabel, u32)) -> [u64; 3] {
    let (kind, name_or_index) = match label {
        HeapEdgeLabel::Variable(name) => ("context", name),
        HeapEdgeLabel::Element(index) => ("element", index),
        HeapEdgeLabel::Property(name) => ("property", name),
        HeapEdgeLabel::Internal(name) => ("internal", name),
        HeapEdgeLabel::Hidden(index) => ("hidden", index),
        HeapEdgeLabel::Weak(name) => ("weak", name),
    };
    let kind = EDGE_TYPES.iter().take_while(|&&other| other != kind).count();
    [kind as u64, name_or_index.into(), u64::from(target) * NODE_FIELDS.len() as u64]
}

/// One flat array of numbers, made as it is written.
struct Numbers<I>(I);

impl<I: Iterator<Item = u64> + Clone> Serialize for Numbers<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// DevTools reads a file as it arrives, and expects the parts in this order.
#[derive(Serialize)]
struct File<'a, N, E> {
    snapshot: serde_json::Value,
    nodes: N,
    edges: E,
    trace_function_infos: [u32; 0],
    trace_tree: [u32; 0],
    samples: [u32; 0],
    locations: [u32; 0],
    strings: &'a [String],
}

pub fn write_heap_snapshot(graph: &HeapGraph, out: impl Write) -> io::Result<()> {
    let meta = json!({
        "node_fields": NODE_FIELDS,
        "node_types": [NODE_TYPES, "string", "number", "number", "number", "number"],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [EDGE_TYPES, "string_or_number", "node"],
        "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
        "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
        "sample_fields": ["timestamp_us", "last_assigned_id"],
        "location_fields": ["object_index", "script_id", "line", "column"],
    });
    let (node_count, edge_count) = (graph.nodes.len(), graph.edges.len());
    let file = File {
        snapshot: json!({ "meta": meta, "node_count": node_count, "edge_count": edge_count, "trace_function_count": 0 }),
        nodes: Numbers(graph.nodes.iter().flat_map(node_fields)),
        edges: Numbers(graph.edges.iter().flat_map(edge_fields)),
        trace_function_infos: [],
        trace_tree: [],
        samples: [],
        locations: [],
        strings: &graph.names,
    };
    let mut out = io::BufWriter::new(out);
    serde_json::to_writer(&mut out, &file)?;
    out.flush()
}
