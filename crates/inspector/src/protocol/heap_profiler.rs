//! <https://chromedevtools.github.io/devtools-protocol/v8/HeapProfiler/>

use super::{Answer, Call, Failure, done, notify};
use glowplug::Context;
use serde_json::json;

/// In bytes.
const CHUNK_SIZE: usize = 100 << 10;

pub(super) fn collect_garbage(cx: &mut Context, _: &Call) -> Answer {
    cx.collect_garbage();
    done()
}

pub(super) fn take_snapshot(cx: &mut Context, call: &Call) -> Answer {
    let (reports_progress, graph, mut bytes) = (call.flag("reportProgress")?, cx.heap_graph(), Vec::new());
    crate::write_heap_snapshot(&graph, &mut bytes).map_err(|error| Failure::new(error.to_string()))?;
    if reports_progress {
        let progress = json!({ "done": graph.nodes.len(), "total": graph.nodes.len(), "finished": true });
        notify(cx, call.session, "HeapProfiler.reportHeapSnapshotProgress", progress);
    }
    let mut rest = &*String::from_utf8_lossy(&bytes);
    while !rest.is_empty() {
        let chunk;
        (chunk, rest) = rest.split_at(rest.floor_char_boundary(CHUNK_SIZE));
        notify(cx, call.session, "HeapProfiler.addHeapSnapshotChunk", json!({ "chunk": chunk }));
    }
    done()
}
