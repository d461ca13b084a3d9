//! The code that all functions share. It starts the code space, so that the entries of `glowplug_vm::for_compilers::entry` are fixed.
//!
//! Unless its comment says otherwise, a stub stands for one instruction: it is called with the instruction's heap
//! offset in `T2`, may change every temporary, and leaves in `T0` what the instruction's operation would. It handles the
//! common cases and jumps to `Operation` for the rest. If that throws, the stub returns `Value::EXCEPTION` where the
//! function has a handler for the instruction, and otherwise returns from the function itself: so outside `try`, baseline
//! code needs no test. To optimized code, which has more on the native stack, a stub always returns.

mod calls;
mod elements;
mod iterators;
mod operators;
mod properties;
mod spreading;
mod thunks;

use crate::convention::{EXCEPTION, at, slot_at};
use crate::emit::Emit;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{CodeOffset, Label, Masm, T0, T1};
use glowplug_vm::for_compilers::{Service, Thunk, entry, function_field};

macro_rules! stubs {
    ($($(#[$doc:meta])* $name:ident => $generate:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Stub { $($(#[$doc])* $name,)* }

        const GENERATORS: &[(Stub, fn(&mut Generator))] = &[$((Stub::$name, |generator| generator.$generate()),)*];
    };
}

stubs! {
    /// The two halves of `glowplug_vm::for_compilers::Gateway`.
    GatewayCall => gateway_call,
    GatewayResume => gateway_resume,
    Operation => operation,
    /// Jumped to in the place of a return, when the instruction has thrown.
    Thrown => thrown,
    /// Jumped to from baseline code, with the VM's `pc` set: has the interpreter run the rest of the frame.
    HandOver => hand_over,
    /// For a prologue, with the count in `T2`: `Service::Enter`.
    Enter => enter,
    /// For a prologue: `T0` = a new object for `new.target`, or zero. It keeps `T2`.
    NewThis => new_this,
    /// For a prologue: `T4` = a pointer to elements that hold the arguments from number `T3` on, and `T5` = how many
    /// they are, which is negative if the stub cannot do it. It keeps `T2`.
    CopyArguments => copy_arguments,
    /// Called as a function's entry is, but with nothing in `T0` and `T1`.
    Call => call,
    Construct => construct,
    /// The same, once the callee has turned out to be unfit.
    RefuseCallee => refuse_callee,
    /// Takes the receiver in `T0`, the `Accessor` in `T1`, and a setter's value in `T5`.
    CallGetter => call_getter,
    CallSetter => call_setter,
    /// Takes the owner in `T0`, and no instruction.
    Barrier => barrier,
    /// Takes the object in `T0` and the index in `T1`, and no instruction.
    ElementBarrier => element_barrier,
    /// Takes the feedback in `T5` and the index in `T6`, with `FRAME` at the callee. It keeps `T0` and `T2`.
    RecordCall => record_call,
    /// `Service::Assist`, for optimized code. It keeps every register, and leaves the result in the place of the request.
    Assist => assist,
    /// `Assist`, for `Assist::StrictEquals`. It compares flat, narrow strings itself.
    CompareContents => compare_contents,
    /// `Assist`, for `Assist::Grow`.
    AssistGrowth => assist_growth,
    /// Takes the `Code` in `T1` and the scope in `T3`.
    CreateClosure => create_closure,

    /// These five find their operands through the instruction.
    LoadGlobal => load_global,
    GetNamed => get_named,
    GetLength => get_length,
    SetNamed => set_named,
    DefineNamed => define_named,
    /// These take the receiver in `T0`, the key's offset in `T3` and any value in `T5`.
    GetMegamorphic => get_megamorphic,
    SetMegamorphic => set_megamorphic,
    /// These take the instruction's inputs, in order, in `T0`, `T1` and `T5`.
    GetKeyed => get_keyed,
    SetKeyed => set_keyed,
    GetPrivate => get_private,
    SetPrivate => set_private,
    DefinePrivate => define_private,
    DefineKeyed => define_keyed,
    IteratorNext => iterator_next,
    SpreadAlone => spread_alone,
    CallSpread => call_spread,
    ConstructSpread => construct_spread,
    In => has_key,
    InstanceOf => instance_of,
    Add => add_strings,
    Truthy => truthy,
    TypeOf => type_of,
    GetSuper => get_super,
    StrictEquals => strict_equals,
    LooseEquals => loose_equals,
    /// For a `JumpIfCompare` that has met strings.
    OrderStrings => order_strings,
    /// Takes the offsets of two strings in `T0` and `T1`.
    StringsEqual => strings_equal,

    /// Parts of other stubs, described where they are generated.
    LoadFromSite => load_from_site,
    LoadByEntry => load_by_entry,
    StoreByEntry => store_by_entry,
    RunGenerator => run_generator,
    ReturnIteratorResult => return_iterator_result,
    FindInTable => find_in_table,
    GrowElements => grow_elements,
    SpreadArguments => spread_arguments,
    BuiltinTags => builtin_tags,
}

#[derive(Clone)]
pub(crate) struct Stubs([CodeOffset; GENERATORS.len()]);

/// What starts at an offset, for profiles.
#[derive(Clone, Copy, Debug)]
#[expect(dead_code, reason = "the fields are only printed")]
pub(crate) enum Name {
    Entry(Service),
    Thunk(Thunk),
    Stub(Stub),
}

impl Stubs {
    pub(crate) fn generate(masm: &mut Masm) -> (Stubs, Vec<(u32, Name)>) {
        let (labels, start, native) = (std::array::from_fn(|_| masm.label()), masm.label(), masm.label());
        let operation = labels[Stub::Operation as usize];
        let mut generator = Generator { masm, labels, start, native, operation };
        let mut names = Vec::new();
        generator.bind(start);
        for (offset, service) in [(entry::INTERPRET, Service::Interpret), (entry::NATIVE, Service::CallNative)] {
            generator.start_slot(offset);
            generator.leave_for(service);
            names.push((offset, Name::Entry(service)));
        }
        let thunks = Vec::from_iter(Thunk::ALL.iter().map(|&thunk| (thunk, generator.label())));
        for &(thunk, body) in &thunks {
            generator.start_slot(entry::of_thunk(thunk));
            generator.jump(body);
        }
        generator.start_slot(entry::FIRST_COMPILED);
        generator.bind(native);
        generator.mov(W32, T1, slot_at(0));
        generator.mov(W32, T1, at(T1, function_field::CODE));
        generator.leave_for(Service::CallNative);
        for (thunk, body) in thunks {
            generator.align(16);
            names.push((generator.position(), Name::Thunk(thunk)));
            generator.bind(body);
            generator.thunk(thunk);
        }
        for &(stub, generate) in GENERATORS {
            generator.align(16);
            names.push((generator.position(), Name::Stub(stub)));
            generator.masm.bind(labels[stub as usize]);
            generate(&mut generator);
        }
        (Stubs(labels.map(|label| CodeOffset(masm.label_position(label)))), names)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        self.0.iter().flat_map(|offset| offset.0.to_le_bytes()).collect()
    }

    /// `bytes` end with what `encode` gave.
    pub(crate) fn decode_end(bytes: &[u8]) -> Option<Stubs> {
        let words = bytes.as_rchunks().1.last_chunk()?;
        Some(Stubs(words.map(|word| CodeOffset(u32::from_le_bytes(word)))))
    }

    #[inline]
    pub(crate) fn offset(&self, stub: Stub) -> CodeOffset {
        self.0[stub as usize]
    }
}

struct Generator<'a> {
    masm: &'a mut Masm,
    labels: [Label; GENERATORS.len()],
    /// Offset zero.
    start: Label,
    /// Where a thunk gives up, and has the native function called.
    native: Label,
    /// Where a stub gives up.
    operation: Label,
}

impl std::ops::Deref for Generator<'_> {
    type Target = Masm;

    fn deref(&self) -> &Masm {
        self.masm
    }
}

impl std::ops::DerefMut for Generator<'_> {
    fn deref_mut(&mut self) -> &mut Masm {
        self.masm
    }
}

impl Generator<'_> {
    fn start_slot(&mut self, offset: u32) {
        self.align(entry::SLOT_SIZE);
        assert_eq!(self.position(), offset, "an entry has outgrown its slot");
    }

    fn labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| self.label())
    }

    fn stub(&self, stub: Stub) -> Label {
        self.labels[stub as usize]
    }

    fn jump_to(&mut self, stub: Stub) {
        self.masm.jump(self.labels[stub as usize]);
    }

    fn return_constant(&mut self, constant: i32) {
        self.mov(W64, T0, constant);
        self.ret();
    }

    /// Binds the label to a return of the constant.
    fn bind_return(&mut self, label: Label, constant: i32) {
        self.bind(label);
        self.return_constant(constant);
    }

    /// `T0` holds an int32 with no tag.
    fn return_int(&mut self) {
        self.box_int(T0);
        self.ret();
    }

    fn return_exception(&mut self) {
        self.return_constant(EXCEPTION);
    }
}
