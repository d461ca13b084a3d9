//! The passes over the graph.
//!
//! | Pass | Does |
//! |---|---|
//! | `phis` | Removes the phis that merge only one value |
//! | `unboxing` | Makes int32s or doubles of the phis that are numbers |
//! | `low_bits` | Gives the phis of unsigned numbers a twin that is an int32 |
//! | `redundancy`, with `folding` | Removes repeated operations, loads, checks and barriers, and branches whose outcome is known |
//! | `hoisting` | Moves what a loop cannot change to before it, checks included |
//! | `counters` | Removes the checks of bounds and of overflow that a loop's own test makes needless |
//! | `escape` | Removes the allocations that only exits can see |
//! | `dead_code` | Removes what is left unused |

mod counters;
mod dead_code;
mod escape;
mod folding;
mod hoisting;
mod low_bits;
mod phis;
mod redundancy;
mod unboxing;

#[cfg(test)]
mod tests;

use super::ir::Graph;

struct Pipeline<'a> {
    graph: &'a mut Graph,
    verifies: bool,
}

impl Pipeline<'_> {
    /// # Panics
    /// If it verifies, and the pass has left the graph malformed.
    fn run<T>(&mut self, name: &str, pass: impl FnOnce(&mut Graph) -> T) -> T {
        let result = pass(self.graph);
        if self.verifies
            && let Err(fault) = self.graph.verify()
        {
            panic!("the graph is malformed after {name}, {fault}\n{}", self.graph);
        }
        result
    }
}

/// Debug builds verify the graph after each pass, and so does `--deopt-stress`.
pub(super) fn run(graph: &mut Graph) {
    let mut pipeline = Pipeline { verifies: cfg!(debug_assertions) || graph.entry.is_stressed, graph };
    pipeline.run("building", |_| {});
    pipeline.run("phis", phis::remove_trivial);
    pipeline.run("unboxing", unboxing::run);
    pipeline.run("redundancy", redundancy::run);
    // Loads that were forwarded and branches that were folded show more phis to be numbers.
    pipeline.run("phis", phis::remove_trivial);
    pipeline.run("unboxing", unboxing::run);
    if !pipeline.graph.loops.is_empty() {
        pipeline.run("hoisting", hoisting::run);
        pipeline.run("low_bits", low_bits::run);
    }
    pipeline.run("redundancy", redundancy::run);
    // The twins that are still unused are about to go.
    pipeline.graph.low_bits.clear();
    pipeline.run("phis", phis::remove_trivial);
    if !pipeline.graph.loops.is_empty() {
        pipeline.run("counters", counters::run);
    }
    // The passes from here on remove nodes that only the loops' states may name.
    pipeline.graph.loops.iter_mut().for_each(|each| each.exit = None);
    pipeline.run("dead_code", dead_code::run);
    if pipeline.run("escape", escape::run) {
        pipeline.run("unboxing", unboxing::run);
        pipeline.run("redundancy", redundancy::run);
        pipeline.run("phis", phis::remove_trivial);
        pipeline.run("dead_code", dead_code::run);
    }
}
