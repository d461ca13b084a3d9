//! Every number that only trades time against memory or against compiling, in one table. Changing one changes no result.
//!
//! Limits that a script can meet, and sizes that follow from a layout, stand beside the code that they belong to.

#![forbid(unsafe_code)]

/// When a function moves to its next tier. A *budget* counts down: by one for a loop turn, and by `CALL_COST` for a
/// call.
pub mod tiers {
    /// What a call takes from the budget.
    pub const CALL_COST: i32 = 4;
    /// The budget before the first compilation, then before each look at whether another would pay.
    pub const BUDGETS: [i32; 5] = [160, 1200, 4000, 12_000, 30_000];
    /// A function that a profile has shown to get hot waits only for some feedback.
    pub const BUDGET_IF_KNOWN_HOT: i32 = 48;
    /// One that it has shown to stay cool waits this long for feedback, and so many times longer than usual for machine code.
    pub const FIRST_BUDGET_IF_KNOWN_COOL: i32 = 48;
    pub const BUDGET_FACTOR_IF_KNOWN_COOL: i32 = 8;
    /// Attaching feedback copies a page of the image, so a function from an image waits for more than a second call.
    pub const BUDGET_IN_IMAGE: i32 = BUDGETS[0];
    /// The budget under `--eager-tiers`.
    pub const EAGER_BUDGET: i32 = 3 * CALL_COST;
    /// A larger function gets a budget in proportion, since most of it is likely to be cold.
    pub const TYPICAL_BYTECODE_SIZE: u32 = 1024;
    /// The most that a function's size multiplies its budget by.
    pub const MAX_BUDGET_FACTOR: u32 = 16;
    /// Starting the compiler costs about as much as interpreting this many budgets, so a brief run never starts it.
    pub const BUDGETS_BEFORE_STARTING: u8 = 32;
    /// How many times changed feedback has a function's baseline code made.
    pub const MAX_COMPILATIONS: u8 = 6;
    /// How much budget, in thousands, a function uses before it records its calls' targets for the optimizer.
    /// Optimizing sooner makes runs of a few hundred milliseconds slower, even with a core to spare.
    pub const THOUSANDS_BEFORE_RECORDING: u8 = 120;
    /// The same for a function that a profile has shown to get that far.
    pub const THOUSANDS_IF_KNOWN_HOTTEST: u8 = 10;
    /// What a function must then use up to be optimized. It doubles with each generation.
    pub const WARMING_BUDGET: i32 = 12_000;
    /// `WARMING_BUDGET` while a snapshot is built, when compiling costs the user nothing.
    pub const EARLY_WARMING_BUDGET: i32 = 1000;
    /// How often a function looks whether the optimizer has finished, or moves to code that is ready.
    pub const WAITING_BUDGET: i32 = 600;
    /// Fewer exits than this cost less than compiling again.
    pub const EXITS_BEFORE_DISCARDING: u8 = 8;
    /// `EXITS_BEFORE_DISCARDING` under `--eager-tiers`.
    pub const EAGER_EXITS_BEFORE_DISCARDING: u8 = 2;
    /// A function whose optimized code has been discarded this often stays in baseline code.
    pub const MAX_GENERATIONS: u8 = 10;
    /// A function that has been optimized this often, for calls and for loops, stays in baseline code.
    pub const MAX_OPTIMIZATIONS: u8 = 40;
    /// Up to this generation, optimized code leaves out the instructions that have never run.
    pub const LAST_PRUNING_GENERATION: u8 = 3;
}

/// What the baseline compiler writes in line. Sizes are in bytes of bytecode.
pub mod baseline {
    /// Compiling a larger function takes longer than it is likely to save.
    pub const MAX_BYTECODE_SIZE: usize = 4 << 20;
    /// A cell with more slots is made in Rust, which loops where a template would repeat itself.
    pub const MAX_INLINE_SLOTS: u32 = 24;
    /// Outside hot code, a site's entries past this many are left to the stub.
    pub const COLD_ENTRIES: usize = 2;
}

/// How much work the optimizer takes on. Sizes are in bytes of bytecode.
pub mod optimizer {
    /// Optimizing a larger function takes longer than it is likely to save.
    pub const MAX_BYTECODE_SIZE: usize = 200_000;
    /// Optimizing a function with more registers takes longer than it is likely to save.
    pub const MAX_REGISTERS: u16 = 1500;
    /// A cell with more values is made in Rust.
    pub const MAX_ALLOCATED_VALUES: usize = 32;
    /// With up to this many arguments, an `arguments` object that is only read is not made.
    pub const MAX_LOOSE_ARGUMENTS: u16 = 6;
    /// An access that has met more shapes than this goes to the stub.
    pub const MAX_SHAPES: usize = 5;
    /// How many objects' shapes the graph's builder remembers along a path.
    pub const MAX_KNOWN_SHAPES: usize = 12;
    /// How many new arrays' elements it remembers, for spreading them.
    pub const MAX_UNTOUCHED_LISTS: usize = 4;
    /// A string of up to this length is compared with others by code that has its units as immediates.
    pub const LONGEST_INLINE_TEXT: usize = 24;
    /// The longest chain of prototypes that is taken as constant.
    pub const MAX_PROTOTYPES: usize = 8;
    /// How many facts are kept about the type of a value that is tested in many places.
    pub const MAX_TYPE_FACTS: usize = 8;
    /// How many cells one removed allocation may stand for. Each exit describes them all, by recursion.
    pub const MAX_NESTED_CELLS: usize = 24;
    /// A list of up to this many elements can be removed although it is read at an unknown index.
    pub const MAX_CHOICES: usize = 8;
}

/// Which calls the optimizer inlines. Sizes are in bytes of bytecode.
pub mod inlining {
    /// A function this small costs more to call than to inline.
    pub const SMALL_FUNCTION: usize = 140;
    /// A function of up to this size is inlined into itself, once.
    pub const LARGEST_RECURSIVE_FUNCTION: usize = 2 * SMALL_FUNCTION;
    /// A larger function is never inlined.
    pub const LARGEST_FUNCTION: usize = 900;
    /// How much is inlined into one function.
    pub const TOTAL_SIZE: usize = 3000;
    /// Small functions, and calls in loops, are inlined up to this total.
    pub const TOTAL_SIZE_WHERE_IT_PAYS: usize = 8000;
    /// How deep inlined calls nest.
    pub const MAX_DEPTH: usize = 7;
    /// How many slots of the value stack the inlined frames may take together.
    pub const MAX_SLOTS: usize = 3000;
    /// A call that has met more functions than this inlines none.
    pub const MAX_TARGETS: usize = 4;
}

/// Inline caches, and the megamorphic caches behind them.
pub mod caches {
    /// How many entries a site has beyond its first.
    pub const MORE_ENTRIES: u32 = 4;
    /// How many rows the cache for loads has in turn, and likewise that for stores. A short run keeps to a page of each, since
    /// touching a fresh page costs as much as a hundred misses.
    pub const ROWS: [u32; 4] = [1 << 7, 1 << 10, 1 << 12, 1 << 14];
    /// A cache grows once it has had this many additions for each of its rows.
    pub const ADDITIONS_PER_ROW: u32 = 2;
}

/// When objects share shapes, and how many inline slots they get.
pub mod shapes {
    /// The inline slots of `{}`.
    pub const EMPTY_OBJECT_CAPACITY: u8 = 4;
    /// A constructor's first objects get this many inline slots, and later ones as many as those turned out to need.
    pub const LEARNING_CAPACITY: u8 = 48;
    /// How many objects a constructor learns from.
    pub const LEARNING_CONSTRUCTIONS: u32 = 8;
    /// A root that is found after more than this many others of its prototype moves to the front.
    pub const ROOTS_PASSED_IN_PLACE: u32 = 3;
    /// Up to this many properties, walking a shape's parents beats building a table.
    pub const WALKED_PROPERTIES: u32 = 12;
    /// An object with more properties gets a shape of its own.
    pub const MAX_SHARED_PROPERTIES: u32 = 128;
    /// `MAX_SHARED_PROPERTIES` for a constructor's object, since its next object is likely to get the same ones.
    pub const MAX_CONSTRUCTED_PROPERTIES: u32 = 1020;
    /// A computed string follows any transition, but makes a new one only for an object with fewer properties than this.
    pub const MAX_KEYED_PROPERTIES: u32 = 24;
    /// A computed key makes no new transition from a shape that has this many.
    pub const MAX_KEYED_TRANSITIONS: u32 = 256;
    /// With more properties, changing attributes or the prototype gives the object a shape of its own.
    pub const MAX_REPLAYED_PROPERTIES: u32 = 40;
    /// An owned shape that has been replaced this often is no longer cached, until it has settled.
    pub const MAX_RETIREMENTS: u32 = 24;
    /// Such a shape has settled once it has been looked up this many times more.
    pub const LOOKUPS_TO_SETTLE: u32 = 400;
}

/// When an object's elements are dense.
pub mod elements {
    /// The size of an object's first store. A store grows to twice its size and this much more.
    pub const FIRST_CAPACITY: u32 = 4;
    /// Machine code grows a store to the first of these that is enough. They are the first sizes by that rule.
    pub const SMALL_CAPACITIES: [u32; 4] =
        [FIRST_CAPACITY, 3 * FIRST_CAPACITY, 7 * FIRST_CAPACITY, 15 * FIRST_CAPACITY];
    /// From this size on, a store grows by half.
    pub const DOUBLING_CAPACITY: u32 = 512;
    /// A store this small is dense however few elements it has.
    pub const ALWAYS_DENSE: u32 = 1024;
    /// A larger store is dense while one place in this many has an element.
    pub const MAX_SPARSENESS: u32 = 16;
    /// `new Array(n)` makes its store at once up to this length, so that it can be filled in any order.
    pub const MAX_PREALLOCATED: u32 = 1 << 25;
    /// Optimized code grows a store for an element that is at most this far past its end.
    pub const LARGEST_GAP: u32 = 64;
}

/// When strings share their units. Lengths are in units.
pub mod strings {
    /// A shorter result is copied: a rope or a slice would save nothing, and would keep its parts alive.
    pub const MIN_INDIRECT_LENGTH: u32 = 20;
    /// A template literal of up to this length is copied into one flat string.
    pub const LONGEST_COPIED: u64 = 256;
    /// A shorter rope is simply copied, however often it is read between additions.
    pub const MIN_ROOMY_LENGTH: u32 = 1024;
    /// A longer string is unlikely to be a key, so an image leaves its hash for when it is needed.
    pub const LONGEST_HASHED_IN_IMAGE: u32 = 256;
}

/// When a regular expression gets machine code.
pub mod patterns {
    /// What a run adds to a pattern's heat, beside one for each unit that it may have to scan.
    pub const HEAT_PER_RUN: u32 = 48;
    /// By this heat, interpreting has cost about as much as compiling will.
    pub const COMPILE_HEAT: u32 = 1024;
    /// The cache of patterns has two generations, each of up to this many sources.
    pub const CACHED_SOURCES: u32 = 1024;
}

/// When the collector runs, and which free memory is used again. Sizes are in bytes.
pub mod heap {
    /// Once a heap has grown by this much, another thread prepares the memory ahead of it.
    pub const LEAST_GROWTH_FOR_LEAD: usize = 20 << 20;
    /// That thread keeps ahead by the heap's size over this.
    pub const LEAD_SHARE: usize = 16;
    /// The least that is allocated between collections. It is small, so that young cells keep to memory that is cached.
    pub const MIN_YOUNG_BUDGET: usize = 4 << 20;
    /// The most that is allocated between collections.
    pub const MAX_YOUNG_BUDGET: usize = 32 << 20;
    /// The young budget doubles when more than one byte in this many survives, to give those more time to die.
    pub const HIGH_SURVIVAL: usize = 4;
    /// The young budget halves when less than one byte in this many survives.
    pub const LOW_SURVIVAL: usize = 32;
    /// The old generation may always reach this size before a full collection.
    pub const MIN_OLD_BUDGET: usize = 64 << 20;
    /// A full collection comes when the old generation has grown to this multiple of what the last one left.
    pub const OLD_GROWTH: usize = 2;
    /// An old generation that grows slowly, or not at all, may have died. A full collection looks once this many times its
    /// size has been allocated, and waits twice as long after each look that finds little.
    pub const TURNOVERS_BEFORE_LOOKING: std::ops::RangeInclusive<usize> = 16..=128;
    /// A smaller one is not worth a look.
    pub const LEAST_SIZE_TO_LOOK_AT: usize = 3 << 20;
    /// Not every gap can be used, so one byte in this many more than the heap will soon need is kept from the system.
    pub const TRIM_MARGIN: usize = 4;
    /// Under `--gc-stress`, one collection in this many is a full one.
    pub const STRESS_FULL_PERIOD: u64 = 8;
    /// Allocating through gaps that are on average smaller than this costs more than touching fresh memory.
    pub const SMALLEST_USEFUL_GAP: u32 = 256;
    /// After this many collections a run is long, and would use each gap many times over. It then wants larger ones.
    pub const COLLECTIONS_OF_A_LONG_RUN: u64 = 24;
    /// See [`COLLECTIONS_OF_A_LONG_RUN`].
    pub const SMALLEST_GAP_IN_A_LONG_RUN: u32 = 1024;
    /// A short run leaves at most this much unused in such gaps. What a long run leaves beyond it counts as old.
    pub const MAX_IDLE_BYTES: usize = 8 << 20;
    /// Under a small limit, at most one byte in this many of it is left so.
    pub const MAX_IDLE_SHARE: usize = 16;
    /// A block is used again once one byte in this many of it is free.
    pub const MIN_FREE_SHARE: u32 = 4;
    /// The size classes share the first block in runs of this size, so that a brief run touches few pages.
    pub const FIRST_RUN: u32 = 1024;
    /// How many cells wait to be traced while their memory is fetched.
    pub const FETCH_AHEAD: usize = 12;
    /// Up to this many bytes of cells stay young in a collection, if only the stacks lead to them.
    pub const MAX_KEPT_YOUNG: u32 = 16 << 10;
    /// Most heaps' weak maps settle in this many plain passes, which cost less than an index by key.
    pub const EPHEMERON_PASSES: u32 = 4;
    /// What a host object is taken to cost, so that many of them bring on a collection.
    pub const HOST_OBJECT_SIZE: usize = 8 << 10;
    /// A larger buffer gets a mapping of its own, whose pages are not touched until they are used.
    pub const LARGEST_BUFFER_IN_REGION: usize = 256 << 10;
    /// So does a resizable buffer that may grow by more than this.
    pub const MAX_UNUSED_BUFFER_ROOM: usize = 16 << 10;
    /// A dead buffer's mapping of up to this size is kept for the next. A larger buffer may use few of its pages.
    pub const LARGEST_SPARE_BUFFER: usize = 4 << 20;
    /// How much is kept in such mappings, until the next collection.
    pub const MAX_SPARE_BYTES: usize = 8 << 20;
    /// An image keeps a cell of up to this size near the boot image's cell that refers to it.
    pub const LARGEST_ATTACHMENT: u32 = 32 << 10;
    /// It keeps a cell of up to this size with the others that a rehearsal changed. A larger one has pages of its own anyway.
    pub const LARGEST_REHEARSED: u32 = 4 << 10;
}

/// When a function of WebAssembly is validated and optimized. A *budget* counts down by one for a call or a loop turn.
pub mod wasm {
    /// A module with more bytes of code than this has each function validated on its first call.
    pub const MOST_CODE_VALIDATED_AT_ONCE: u32 = 1 << 20;
    /// A function is optimized when it has used this budget, and `BUDGET_PER_BYTE` more for each byte of its size.
    pub const LEAST_BUDGET: u32 = 5000;
    /// Optimizing takes time in proportion to a function's size.
    pub const BUDGET_PER_BYTE: u32 = 30;
    /// How much sooner it is optimized while a snapshot is built.
    pub const EARLY_BUDGET_DIVISOR: u32 = 8;
    /// How often baseline code polls, and looks whether the optimizer has finished.
    pub const WAITING_BUDGET: u32 = 10_000;
    /// A function with more bytes than this would take the optimizer too much time and memory.
    pub const LARGEST_OPTIMIZED_SIZE: u32 = 512 << 10;
    /// For how many loops of one function code is made that takes over there.
    pub const MOST_LOOPS_TAKEN_OVER: usize = 4;
    /// For how many turns of other loops a frame waits to reach one of those.
    pub const TURNS_TO_REACH_A_LOOP: u32 = 2000;
    /// How many threads a runtime optimizes on, given the cores.
    pub const MOST_THREADS: usize = 4;
    /// A module with fewer bytes of code than this is compiled anew in each run.
    pub const LEAST_CACHED_CODE: usize = 32 << 10;
    /// How many bytes of a module's machine code are kept for later runs.
    pub const LARGEST_CODE_FILE: u64 = 128 << 20;
    /// For how many modules a runtime keeps such a file open.
    pub const MOST_CODE_FILES: usize = 16;
}

/// What `Intl` keeps outside the heap.
pub mod intl {
    /// How many formatters of one class a runtime keeps. With more, it drops them all and builds them again as they are needed.
    pub const CACHED_FORMATTERS: usize = 512;
}
