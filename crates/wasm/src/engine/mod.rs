//! One runtime's machine code, and what it needs to run. It is made when the first module or memory is.
//!
//! JavaScript enters by a stub that leaves an *activation* on the native stack, and each way out notes its frame pointer. The frames
//! between the two are WebAssembly's, and are found by following frame pointers.
//!
//! ```text
//! a script -> entry stub -> function -> function -> gate -> Rust
//!             (activation)                       `-> import stub -> a script -> entry stub ...
//! ```

mod boxing;
mod cached;
mod code;
mod direct;
mod faults;
mod frames;
mod gate;
mod local;
mod saving;
mod signatures;
mod stubs;
mod tiers;
mod words;
mod worker;

pub(crate) use code::ModuleCode;
pub(crate) use local::{Local, State};
pub(crate) use words::Words;

use crate::layout::{Site, offset, record, transfer};
use glowplug_asm::{CodeRange, CodeSpace, Masm, PerfMap};
use glowplug_vm::for_builtins::{Cell as _, Completion, Function, Object, Throw, Vm};
use glowplug_vm::for_foreign::{Reservation, entry_cache};
use signatures::Signatures;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use stubs::Stubs;

/// The engine's own words.
mod word {
    /// The innermost activation, or zero.
    pub const ACTIVATION: usize = 0;
    /// The frame pointer of the stub by which that was last left.
    pub const EXIT: usize = 1;
    /// The record of a null element. No signature has its id, which is zero.
    pub const NULL_RECORD: usize = 2;
    pub const COUNT: usize = NULL_RECORD + super::record::SIZE;
}

/// The word after an entry cache's code, which only the entry stubs read.
const ROW_RECORD: i32 = entry_cache::CODE + offset(1);

/// A function's installed code.
struct Piece {
    /// The module's object, which outlives it.
    module: Object,
    function: u32,
    range: CodeRange,
    entry: u32,
    frame_size: u32,
    sites: Vec<Site>,
}

pub(crate) struct Engine {
    words: Words,
    pub(crate) transfer: Words,
    entry_cache: Words,
    pub(crate) stubs: Stubs,
    /// If memories have guard pages. It is dropped before the code is.
    fault_watch: Option<faults::Watch>,
    space: RefCell<CodeSpace>,
    masm: RefCell<Masm>,
    perf_map: Option<RefCell<PerfMap>>,
    signatures: RefCell<Signatures>,
    /// By the address at which each starts.
    pieces: RefCell<BTreeMap<usize, Piece>>,
    worker: worker::Worker,
    /// By their keys. `None` where the host has given no file.
    code_files: RefCell<BTreeMap<u64, Option<Rc<cached::CodeFile>>>>,
    /// See `objects/restoring.rs`.
    pub(crate) unlinked: RefCell<Vec<Object>>,
    pub(crate) is_linking: Cell<bool>,
}

#[cold]
fn no_room_for_code(vm: &mut Vm) -> Throw {
    vm.range_error("Out of memory for the code of WebAssembly")
}

impl Engine {
    #[inline]
    pub(crate) fn of(vm: &mut Vm) -> Completion<Rc<Engine>> {
        Engine::existing(vm).map_or_else(|| Engine::start(vm), Ok)
    }

    #[inline]
    pub(crate) fn existing(vm: &Vm) -> Option<Rc<Engine>> {
        vm.foreign.state.as_ref()?.downcast_ref().map(Local::<Engine>::get)
    }

    #[cold]
    fn start(vm: &mut Vm) -> Completion<Rc<Engine>> {
        if vm.options.jitless || !glowplug_asm::Masm::is_supported() {
            return Err(vm.type_error("WebAssembly needs machine code, which this runtime cannot make"));
        }
        let mut space = CodeSpace::new().map_err(|_| no_room_for_code(vm))?;
        let (words, transfer, mut masm) = (Words::new(word::COUNT), Words::new(transfer::SIZE), Masm::new());
        let (stubs, range) =
            Stubs::new(&mut masm, &mut space, &words, &transfer).ok_or_else(|| no_room_for_code(vm))?;
        let wants_guards = vm.options.guards_memories && Reservation::can_guard();
        let engine = Rc::new(Engine {
            words,
            transfer,
            entry_cache: Words::new((entry_cache::COUNT * entry_cache::ROW_SIZE / offset(1) as u32) as usize),
            fault_watch: wants_guards.then(|| faults::Watch::over(&space, stubs.fault)).flatten(),
            stubs,
            space: RefCell::new(space),
            masm: RefCell::new(masm),
            perf_map: vm.options.perf_map.then(PerfMap::open).and_then(Result::ok).map(RefCell::new),
            signatures: RefCell::default(),
            pieces: RefCell::default(),
            worker: worker::Worker::default(),
            code_files: RefCell::default(),
            unlinked: RefCell::default(),
            is_linking: Cell::new(false),
        });
        engine.announce(range, || "WebAssembly: stubs".into());
        vm.foreign.entry_cache = engine.entry_cache.address(0);
        vm.foreign.list_frames = Some(frames::list);
        vm.foreign.state = Some(Box::new(Local::new(Rc::clone(&engine))));
        Ok(engine)
    }

    pub(crate) fn is_guarded(&self) -> bool {
        self.fault_watch.is_some()
    }

    /// Whether any WebAssembly is on the stack.
    pub(crate) fn is_running(&self) -> bool {
        self.words.get(word::ACTIVATION) != 0
    }

    pub(crate) fn null_record(&self) -> usize {
        self.words.address(word::NULL_RECORD)
    }

    fn announce(&self, range: CodeRange, name: impl FnOnce() -> String) {
        if let Some(map) = &self.perf_map {
            // A profile with a name missing is better than a program that fails.
            _ = map.borrow_mut().record(&self.space.borrow(), range, &name());
        }
    }

    fn address_of(&self, range: CodeRange) -> usize {
        self.space.borrow().address(range.offset).expose_provenance()
    }

    fn install_stub(&self, name: &str, write: impl FnOnce(&mut stubs::Writer)) -> Option<CodeRange> {
        let masm = &mut *self.masm.borrow_mut();
        masm.clear();
        write(&mut stubs::Writer { masm, words: &self.words, transfer: &self.transfer, gate: self.stubs.gate });
        let range = self.space.borrow_mut().install(masm)?;
        self.announce(range, || format!("WebAssembly: {name}"));
        Some(range)
    }

    fn row_of(function: Function, field: i32) -> usize {
        ((function.offset() & entry_cache::MASK) as i32 + field) as usize / size_of::<u64>()
    }

    /// Lets compiled scripts call the function directly, if its signature allows that.
    pub(crate) fn remember_entry(&self, function: Function, id: u32, record: usize) {
        let Some(stub) = self.entry_stub(id) else { return };
        for (field, value) in
            [(entry_cache::FUNCTION, function.offset() as usize), (entry_cache::CODE, stub), (ROW_RECORD, record)]
        {
            self.entry_cache.set_address(Engine::row_of(function, field), value);
        }
    }

    /// For a new function, whose cell a dead one may have had.
    pub(crate) fn forget_entry(&self, function: Function) {
        self.entry_cache.set(Engine::row_of(function, entry_cache::FUNCTION), 0);
    }

    /// Gives `work` a copy of the transfer area, with room for this many values. The copy is on the stack, where the collector
    /// sees its references.
    pub(crate) fn with_transferred<T>(&self, value_count: usize, work: impl FnOnce(&[u64]) -> T) -> T {
        const FEW: usize = transfer::value(16);
        #[inline(never)]
        fn with_room<const SIZE: usize, T>(area: &Words, len: usize, work: impl FnOnce(&[u64]) -> T) -> T {
            let mut copy = [0; SIZE];
            area.read(&mut copy[..len]);
            let result = work(&std::hint::black_box(&copy)[..len]);
            std::hint::black_box(&copy);
            result
        }
        match transfer::value(value_count) {
            len @ ..=FEW => with_room::<FEW, T>(&self.transfer, len, work),
            len => with_room::<{ transfer::SIZE }, T>(&self.transfer, len, work),
        }
    }

    /// For work that comes between a call and its callee, and may collect or run scripts.
    pub(crate) fn keeping_transferred<T>(&self, value_count: usize, work: impl FnOnce() -> T) -> T {
        self.with_transferred(value_count, |copy| {
            let result = work();
            self.transfer.write(copy);
            result
        })
    }
}
