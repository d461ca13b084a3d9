//! Blocks, branches and exceptions.
//!
//! On entering a block the whole stack is spilled. So at its label, all that differs between the ways there is the values that a
//! branch carries, and those go to the slots at the block's base.

use super::stack::Operand;
use super::{Aside, CONTEXT, CONTEXT_SLOT, Compiler, refuse_vectors};
use crate::layout::{Request, Service, Trap};
use crate::module::Type;
use crate::operators::Refusal;
use glowplug_asm::Width::{self, W32, W64};
use glowplug_asm::{Cond, EQUAL, F0, F1, GREATER, LESS, Label, Src, UNORDERED};
use rustc_hash::FxHashMap;
use wasmparser::{BlockType, BrTable, Catch, Operator};

/// A comparison that has not been made yet. It owns the registers among its operands.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Integers(Width, Cond, Src, Src),
    /// Whether comparing `F0` with `F1` gives one of these outcomes.
    Floats(u8),
}

impl Test {
    pub(super) fn inverted(self) -> Test {
        match self {
            Test::Integers(width, condition, left, right) => Test::Integers(width, condition.invert(), left, right),
            Test::Floats(outcomes) => Test::Floats(outcomes ^ (LESS | EQUAL | GREATER | UNORDERED)),
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Loop,
    /// Its parameters stay at its base for the other arm, and this arm has copies.
    Then {
        otherwise: Label,
    },
    /// The body of a legacy `try`, whose handler is yet to come.
    Try {
        handler: Label,
    },
    /// A legacy `catch`, with the exception at its base. Another tag goes on to `next`.
    Catch {
        next: Label,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    kind: Kind,
    label: Label,
    base: usize,
    parameter_count: usize,
    result_count: usize,
    /// For the calls within it.
    handler: Option<Label>,
    is_branched_to: bool,
}

impl Block {
    pub(super) fn of_function(label: Label, result_count: usize) -> Block {
        Block {
            kind: Kind::Plain,
            label,
            base: 0,
            parameter_count: 0,
            result_count,
            handler: None,
            is_branched_to: false,
        }
    }

    fn carried_count(&self) -> usize {
        if matches!(self.kind, Kind::Loop) { self.parameter_count } else { self.result_count }
    }
}

impl Compiler<'_> {
    pub(super) fn handler(&self) -> Option<Label> {
        self.blocks.last().and_then(|block| block.handler)
    }

    /// Pops a condition.
    pub(super) fn take_test(&mut self) -> Test {
        self.test.take().unwrap_or_else(|| {
            let value = self.pop_comparable();
            Test::Integers(W32, Cond::Ne, value, Src::Imm(0))
        })
    }

    /// Pops the left side of a comparison.
    pub(super) fn pop_comparable(&mut self) -> Src {
        match self.pop() {
            Operand::Memory(place) => place.into(),
            other => self.in_register(other).into(),
        }
    }

    fn release_test(&mut self, test: Test) {
        if let Test::Integers(_, _, left, right) = test {
            self.release_source(left);
            self.release_source(right);
        }
    }

    fn branch_on(&mut self, test: Test, label: Label) {
        match test {
            Test::Integers(width, condition, left, right) => self.masm.branch(width, condition, left, right, label),
            Test::Floats(outcomes) => self.masm.branch_f64(outcomes, F0, F1, label),
        }
        self.release_test(test);
    }

    /// Pushes the pending comparison as a number.
    pub(super) fn settle_test(&mut self) {
        let (test, result) = (self.take_test(), self.allocate());
        if let Test::Integers(width, condition, left, right) = test {
            self.masm.set_if(width, condition, result, left, right);
            self.release_test(test);
        } else {
            let done = self.masm.label();
            self.masm.mov(W32, result, 1);
            self.branch_on(test, done);
            self.masm.mov(W32, result, 0);
            self.masm.bind(done);
        }
        self.push_register(result);
    }

    fn select(&mut self) {
        let test = self.take_test();
        let (otherwise, result) = (self.pop_source(W64), self.pop_register());
        if let Test::Integers(width, condition, left, right) = test {
            self.masm.move_if(width, condition.invert(), left, right, result, otherwise);
            self.release_test(test);
        } else {
            let done = self.masm.label();
            self.branch_on(test, done);
            self.masm.mov(W64, result, otherwise);
            self.masm.bind(done);
        }
        self.release_source(otherwise);
        self.push_register(result);
    }

    fn open(&mut self, kind: Kind, type_: BlockType) -> Result<(), Refusal> {
        let (parameters, results) = self.module.block_types(type_);
        refuse_vectors(results.iter().copied())?;
        self.spill_all();
        self.blocks.push(Block {
            kind,
            label: self.masm.label(),
            base: self.stack.height() - parameters.len(),
            parameter_count: parameters.len(),
            result_count: results.len(),
            handler: self.handler(),
            is_branched_to: false,
        });
        Ok(())
    }

    fn innermost(&mut self) -> &mut Block {
        self.block_at(0)
    }

    fn block_at(&mut self, depth: u32) -> &mut Block {
        let index = self.blocks.len() - 1 - depth as usize;
        &mut self.blocks[index]
    }

    /// Copies the values at the top to the slots from `base` on. What the compiler knows of the stack stays as it is.
    fn carry(&mut self, count: usize, base: usize) {
        let first = self.stack.height() - count;
        (0..count).for_each(|index| self.store(self.stack.slot(base + index), self.stack.peek(first + index)));
    }

    /// The block's label, if a branch to it has nothing to carry.
    fn direct_label(&mut self, depth: u32) -> Option<Label> {
        let block = self.block_at(depth);
        block.is_branched_to = true;
        (block.carried_count() == 0).then_some(block.label)
    }

    fn branch(&mut self, depth: u32) {
        let block = self.block_at(depth);
        block.is_branched_to = true;
        let block = *block;
        self.carry(block.carried_count(), block.base);
        self.masm.jump(block.label);
    }

    fn branch_if(&mut self, depth: u32) {
        let test = self.take_test();
        if let Some(label) = self.direct_label(depth) {
            return self.branch_on(test, label);
        }
        let stay = self.masm.label();
        self.branch_on(test.inverted(), stay);
        self.branch(depth);
        self.masm.bind(stay);
    }

    fn branch_table(&mut self, table: &BrTable) -> Result<(), Refusal> {
        let (index, mut carriers) = (self.pop_register(), FxHashMap::default());
        let mut label_for = |this: &mut Self, depth: u32| {
            this.direct_label(depth).unwrap_or_else(|| *carriers.entry(depth).or_insert_with(|| this.masm.label()))
        };
        let by_default = label_for(self, table.default());
        let targets =
            table.targets().map(|depth| Ok(label_for(self, depth?))).collect::<wasmparser::Result<Vec<_>>>()?;
        self.masm.branch(W32, Cond::AboveEq, index, targets.len() as i32, by_default);
        self.masm.jump_table(index, &targets);
        self.free(index);
        for (depth, label) in carriers {
            self.masm.bind(label);
            self.branch(depth);
            self.check_size()?;
        }
        Ok(())
    }

    fn start_loop(&mut self, type_: BlockType) -> Result<(), Refusal> {
        self.open(Kind::Loop, type_)?;
        let (label, resume) = (self.innermost().label, self.masm.label());
        self.masm.bind(label);
        let exhausted = self.aside(Aside::HotLoop { resume, can_enter: self.stack.height() == 0 });
        self.count_down(exhausted);
        self.masm.bind(resume);
        Ok(())
    }

    fn start_if(&mut self, type_: BlockType) -> Result<(), Refusal> {
        let (test, otherwise) = (self.take_test(), self.masm.label());
        self.open(Kind::Then { otherwise }, type_)?;
        self.branch_on(test.inverted(), otherwise);
        let Block { base, parameter_count, .. } = *self.innermost();
        (base..base + parameter_count).for_each(|height| self.push_copy(height));
        Ok(())
    }

    fn push_copy(&mut self, height: usize) {
        let register = self.allocate();
        self.load(register, self.stack.peek(height));
        self.push_register(register);
    }

    /// Ends an arm of the innermost block, and starts another with `count` values at its base.
    fn start_arm(&mut self, kind: Kind, label: Label, count: usize) {
        if self.reach.is_live() {
            self.branch(0);
        }
        self.innermost().kind = kind;
        let base = self.innermost().base;
        self.masm.bind(label);
        self.reset_stack(base, count);
        self.reach.set_live(true);
    }

    /// The code at a handler's label: it pushes the exception.
    fn land(&mut self) {
        self.has_handlers = true;
        self.masm.mov(W64, CONTEXT, CONTEXT_SLOT);
        self.load_pinned();
        self.serve(Service::Caught.into(), 0, true);
        self.spill_all();
    }

    /// With the exception at `height`: jumps unless it has the tag, and otherwise pushes its payload.
    fn match_tag(&mut self, tag: u32, height: usize, otherwise: Label) -> Result<(), Refusal> {
        self.push_copy(height);
        self.serve(Request(Service::Matches, tag, 0), 1, true);
        let test = self.take_test();
        self.branch_on(test.inverted(), otherwise);
        self.receive_payload(self.module.payload_of(tag))
    }

    fn rethrow(&mut self, height: usize) {
        self.push_copy(height);
        self.serve(Service::ThrowRef.into(), 1, false);
    }

    /// Goes on to the next clause of a legacy `try`, whose exception is then at its base. It gives the label of the clause after that.
    fn start_clause(&mut self, outer_depth: u32) -> Label {
        let (next, outer) = (self.masm.label(), self.block_at(outer_depth).handler);
        match self.innermost().kind {
            Kind::Try { handler } => {
                self.start_arm(Kind::Catch { next }, handler, 0);
                self.innermost().handler = outer;
                self.land();
            }
            Kind::Catch { next: this } => self.start_arm(Kind::Catch { next }, this, 1),
            Kind::Plain | Kind::Loop | Kind::Then { .. } => {}
        }
        next
    }

    /// Ends a legacy `try` by passing what it has not caught to the handler of an outer block.
    fn pass_on(&mut self, outer_depth: u32) {
        self.start_clause(outer_depth);
        let base = self.innermost().base;
        self.rethrow(base);
        self.reach.set_live(false);
        self.innermost().kind = Kind::Plain;
    }

    fn start_try_table(&mut self, type_: BlockType, clauses: &[Catch]) -> Result<(), Refusal> {
        self.spill_all();
        let (height, [handler, body]) = (self.stack.height(), [(); 2].map(|()| self.masm.label()));
        self.masm.jump(body);
        self.masm.bind(handler);
        self.land();
        for &clause in clauses {
            let next = self.masm.label();
            if let Catch::One { tag, .. } | Catch::OneRef { tag, .. } = clause {
                self.match_tag(tag, height, next)?;
            }
            if let Catch::OneRef { .. } | Catch::AllRef { .. } = clause {
                self.push_copy(height);
            }
            let (Catch::One { label, .. }
            | Catch::OneRef { label, .. }
            | Catch::All { label }
            | Catch::AllRef { label }) = clause;
            self.branch(label);
            self.truncate(height + 1);
            self.masm.bind(next);
            self.check_size()?;
        }
        self.rethrow(height);
        self.truncate(height);
        self.masm.bind(body);
        self.open(Kind::Plain, type_)?;
        self.innermost().handler = Some(handler);
        Ok(())
    }

    fn end(&mut self) {
        match *self.innermost() {
            Block { kind: Kind::Then { otherwise }, parameter_count: 0, result_count: 0, .. } => {
                self.masm.bind(otherwise);
                self.innermost().is_branched_to = true;
            }
            Block { kind: Kind::Then { otherwise }, parameter_count, .. } => {
                self.start_arm(Kind::Plain, otherwise, parameter_count)
            }
            Block { kind: Kind::Try { .. } | Kind::Catch { .. }, .. } => self.pass_on(1),
            Block { kind: Kind::Plain | Kind::Loop, .. } => {}
        }
        let Block { kind, label, base, result_count, is_branched_to, .. } = *self.innermost();
        let is_merge = is_branched_to && !matches!(kind, Kind::Loop);
        // With one way out, the results can stay where they are.
        if is_merge || (self.reach.is_live() && self.stack.height() != base + result_count) {
            if self.reach.is_live() {
                self.carry(result_count, base);
            }
            if is_merge {
                self.masm.bind(label);
            }
            self.reset_stack(base, result_count);
            self.reach.set_live(true);
        }
        self.blocks.pop();
        if self.blocks.is_empty() && self.reach.is_live() {
            self.pass_results();
        }
    }

    fn throw(&mut self, tag: u32) -> Result<(), Refusal> {
        let payload: &[Type] = self.module.payload_of(tag);
        refuse_vectors(payload.iter().copied())?;
        self.pass_payload(payload.len());
        self.serve(Request(Service::Throw, tag, 0), 0, false);
        Ok(())
    }

    /// False if the instruction is of another group.
    #[inline]
    pub(super) fn control(&mut self, operator: &Operator) -> Result<bool, Refusal> {
        match *operator {
            Operator::Block { blockty } => self.open(Kind::Plain, blockty)?,
            Operator::Loop { blockty } => self.start_loop(blockty)?,
            Operator::If { blockty } => self.start_if(blockty)?,
            Operator::Else => {
                if let Block { kind: Kind::Then { otherwise }, parameter_count, .. } = *self.innermost() {
                    self.start_arm(Kind::Plain, otherwise, parameter_count);
                }
            }
            Operator::End => self.end(),
            Operator::BrIf { relative_depth } => self.branch_if(relative_depth),
            Operator::Select | Operator::TypedSelect { .. } => self.select(),
            Operator::TryTable { ref try_table } => self.start_try_table(try_table.ty, &try_table.catches)?,
            Operator::Try { blockty } => {
                let handler = self.masm.label();
                self.open(Kind::Try { handler }, blockty)?;
                self.innermost().handler = Some(handler);
            }
            Operator::Catch { tag_index } => {
                let (next, base) = (self.start_clause(1), self.innermost().base);
                self.match_tag(tag_index, base, next)?;
            }
            Operator::CatchAll => _ = self.start_clause(1),
            Operator::Delegate { relative_depth } => {
                self.pass_on(relative_depth + 1);
                self.end();
            }
            _ => return self.leave(operator),
        }
        Ok(true)
    }

    /// The instructions after which no code can be reached.
    #[inline]
    fn leave(&mut self, operator: &Operator) -> Result<bool, Refusal> {
        match *operator {
            Operator::Br { relative_depth } => self.branch(relative_depth),
            Operator::BrTable { ref targets } => self.branch_table(targets)?,
            Operator::Return => {
                self.pass_results();
                self.masm.jump(self.epilogue);
            }
            Operator::Unreachable => self.call_gate(Trap::Unreachable.into(), None),
            Operator::Throw { tag_index } => self.throw(tag_index)?,
            Operator::ThrowRef => self.serve(Service::ThrowRef.into(), 1, false),
            Operator::Rethrow { relative_depth } => {
                let base = self.block_at(relative_depth).base;
                self.rethrow(base);
            }
            _ => return Ok(false),
        }
        self.reach.set_live(false);
        Ok(true)
    }
}
