//! The dominator tree, grown a block at a time in the graph's order. Back edges never change it.

use super::{Block, Graph};

#[derive(Clone, Copy)]
struct Place {
    parent: Block,
    /// An ancestor, at a distance that lets any other be found in logarithmic time.
    leap: Block,
    depth: u32,
}

pub(crate) struct Dominators(Vec<Option<Place>>);

impl Dominators {
    pub(crate) fn new(graph: &Graph) -> Dominators {
        Dominators(vec![None; graph.blocks.len()])
    }

    pub(crate) fn of(graph: &Graph) -> Dominators {
        let mut dominators = Dominators::new(graph);
        graph.order.iter().for_each(|&block| dominators.add(graph, block));
        dominators
    }

    pub(crate) fn has(&self, block: Block) -> bool {
        self.0[block.index()].is_some()
    }

    fn place(&self, block: Block) -> Place {
        self.0[block.index()].unwrap_or(Place { parent: block, leap: block, depth: 0 })
    }

    pub(crate) fn add(&mut self, graph: &Graph, block: Block) {
        let earlier = graph[block].predecessors.iter().copied().filter(|&predecessor| self.has(predecessor));
        let place = earlier.reduce(|left, right| self.common(left, right)).map_or(self.place(block), |parent| {
            let (above, further) = (self.place(parent), self.place(self.place(parent).leap));
            let is_even = above.depth - further.depth == further.depth - self.place(further.leap).depth;
            Place { parent, leap: if is_even { further.leap } else { parent }, depth: above.depth + 1 }
        });
        self.0[block.index()] = Some(place);
    }

    fn ancestor_at(&self, mut block: Block, depth: u32) -> Block {
        while let place = self.place(block)
            && place.depth > depth
        {
            block = if self.place(place.leap).depth >= depth { place.leap } else { place.parent };
        }
        block
    }

    fn common(&self, mut left: Block, right: Block) -> Block {
        left = self.ancestor_at(left, self.place(right).depth);
        while !self.dominates(left, right) {
            left = self.place(left).parent;
        }
        left
    }

    pub(crate) fn dominates(&self, above: Block, below: Block) -> bool {
        self.ancestor_at(below, self.place(above).depth) == above
    }
}
