//! Blocks, branches and exceptions. A *frame* is a block of WebAssembly, and a *block* is one of Cranelift's.

use super::translator::{Translator, machine_type};
use crate::layout::{Request, Service, Trap};
use crate::module::Type;
use crate::operators::Refusal;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, JumpTableData, Value};
use rustc_hash::FxHashMap;
use wasmparser::{BlockType, BrTable, Catch, Operator};

#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Loop,
    /// Its parameters stay at its base for the other arm, and this arm has copies.
    Then {
        otherwise: Block,
    },
    /// The body of a legacy `try`, whose handler is yet to come.
    Try {
        handler: Block,
    },
    /// A legacy `catch`, with the exception at its base. Another tag goes on to `next`.
    Catch {
        next: Block,
    },
    /// The body of a `try_table`, whose handler has been translated.
    Guarded {
        handler: Block,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    kind: Kind,
    /// Where a branch to it goes. Its parameters are the values that a branch carries.
    target: Block,
    base: usize,
    parameter_count: usize,
    /// For the calls within it.
    handler: Option<Block>,
    is_branched_to: bool,
}

impl Translator<'_> {
    pub(super) fn handler(&self) -> Option<Block> {
        self.frames.last().and_then(|frame| frame.handler)
    }

    fn frame_at(&mut self, depth: u32) -> &mut Frame {
        let index = self.frames.len() - 1 - depth as usize;
        &mut self.frames[index]
    }

    fn block_with(&mut self, types: &[Type]) -> Block {
        let block = self.builder.create_block();
        types.iter().for_each(|&type_| _ = self.builder.append_block_param(block, machine_type(type_)));
        block
    }

    fn push_frame(&mut self, kind: Kind, target: Block, parameter_count: usize) {
        let handler =
            if let Kind::Try { handler } | Kind::Guarded { handler } = kind { Some(handler) } else { self.handler() };
        let base = self.stack.len() - parameter_count;
        self.frames.push(Frame { kind, target, base, parameter_count, handler, is_branched_to: false });
    }

    fn open(&mut self, kind: Kind, type_: BlockType) {
        let (parameters, results) = self.module.block_types(type_);
        let after = self.block_with(results);
        self.push_frame(kind, after, parameters.len());
    }

    pub(super) fn open_function(&mut self) {
        let after = self.block_with(&self.module.signature_of(self.function).results);
        self.push_frame(Kind::Plain, after, 0);
    }

    /// Where a branch goes, and what it carries.
    fn edge(&mut self, depth: u32) -> (Block, Vec<BlockArg>) {
        let frame = self.frame_at(depth);
        frame.is_branched_to = true;
        let target = frame.target;
        // The builder adds parameters for locals only when a block is sealed, or is a loop's header that is being filled.
        let is_loop = matches!(frame.kind, Kind::Loop);
        let count = if is_loop { frame.parameter_count } else { self.builder.block_params(target).len() };
        (target, self.stack[self.stack.len() - count..].iter().map(|&value| value.into()).collect())
    }

    fn branch(&mut self, depth: u32) {
        let (target, carried) = self.edge(depth);
        self.ins().jump(target, &carried);
    }

    fn branch_if(&mut self, depth: u32) {
        let (condition, next, (target, carried)) = (self.pop(), self.builder.create_block(), self.edge(depth));
        self.ins().brif(condition, target, &carried, next, &[]);
        self.enter(next);
    }

    /// Each target gets a block on the way, so that the values for it are passed once however often it is named.
    fn branch_table(&mut self, table: &BrTable) -> Result<(), Refusal> {
        let (index, mut ways) = (self.pop(), FxHashMap::default());
        let mut way_to = |depth: u32| {
            let way = *ways.entry(depth).or_insert_with(|| self.builder.create_block());
            self.builder.func.dfg.block_call(way, &[])
        };
        let by_default = way_to(table.default());
        let targets = table.targets().map(|depth| Ok(way_to(depth?))).collect::<wasmparser::Result<Vec<_>>>()?;
        let table = self.builder.create_jump_table(JumpTableData::new(by_default, &targets));
        self.ins().br_table(index, table);
        for (depth, way) in ways {
            self.enter(way);
            self.branch(depth);
        }
        Ok(())
    }

    fn start_loop(&mut self, type_: BlockType) {
        let (parameters, _) = self.module.block_types(type_);
        let entered = self.entered_loop.filter(|&(position, _)| position == self.position);
        let header = entered.map_or_else(|| self.block_with(parameters), |(_, header)| header);
        self.push_frame(Kind::Loop, header, parameters.len());
        self.branch(0);
        self.builder.switch_to_block(header);
        self.stack.truncate(self.stack.len() - parameters.len());
        self.stack.extend(&self.builder.block_params(header)[..parameters.len()]);
        self.poll(false);
    }

    fn start_if(&mut self, type_: BlockType) {
        let (condition, [then, otherwise]) = (self.pop(), [(); 2].map(|()| self.builder.create_block()));
        self.ins().brif(condition, then, &[], otherwise, &[]);
        self.enter(then);
        self.open(Kind::Then { otherwise }, type_);
        let base = self.frame_at(0).base;
        self.stack.extend_from_within(base..);
    }

    /// Ends an arm of the innermost frame, and starts another with the `count` values at its base.
    fn start_arm(&mut self, kind: Kind, block: Block, count: usize) {
        if self.reach.is_live() {
            self.branch(0);
        }
        self.frame_at(0).kind = kind;
        let base = self.frame_at(0).base;
        self.stack.truncate(base + count);
        self.enter(block);
        self.reach.set_live(true);
    }

    fn new_handler(&mut self) -> Block {
        let handler = self.builder.create_block();
        self.builder.set_cold_block(handler);
        handler
    }

    /// Jumps unless the exception has the tag, and otherwise pushes its payload.
    fn match_tag(&mut self, tag: u32, exception: Value, otherwise: Block) {
        self.stack.push(exception);
        self.serve(Request(Service::Matches, tag, 0), 1, Some(Type::I32));
        let (matches, next) = (self.pop(), self.builder.create_block());
        self.ins().brif(matches, next, &[], otherwise, &[]);
        self.enter(next);
        self.receive_payload(self.module.payload_of(tag));
    }

    fn rethrow(&mut self, exception: Value) {
        self.stack.push(exception);
        self.raise(Service::ThrowRef.into(), 1);
    }

    /// Goes on to the next clause of a legacy `try`. It gives the exception, and the block of the clause after that.
    fn start_clause(&mut self, outer_depth: u32, is_last: bool) -> (Value, Block) {
        let (next, outer) = (self.new_handler(), self.frame_at(outer_depth).handler);
        let kind = if is_last { Kind::Plain } else { Kind::Catch { next } };
        match self.frame_at(0).kind {
            Kind::Try { handler } => {
                self.start_arm(kind, handler, 0);
                self.frame_at(0).handler = outer;
                self.serve(Service::Caught.into(), 0, Some(Type::ExnRef));
            }
            Kind::Catch { next: this } => self.start_arm(kind, this, 1),
            _ => {}
        }
        (self.exception_at(0), next)
    }

    fn exception_at(&mut self, depth: u32) -> Value {
        let base = self.frame_at(depth).base;
        self.stack[base]
    }

    /// Ends a legacy `try` by passing what it has not caught to the handler of an outer frame.
    fn pass_on(&mut self, outer_depth: u32) {
        let (exception, _) = self.start_clause(outer_depth, true);
        self.rethrow(exception);
        self.reach.set_live(false);
    }

    fn start_try_table(&mut self, type_: BlockType, clauses: &[Catch]) {
        let (height, handler, body) = (self.stack.len(), self.new_handler(), self.builder.create_block());
        self.ins().jump(body, &[]);
        self.builder.switch_to_block(handler);
        self.serve(Service::Caught.into(), 0, Some(Type::ExnRef));
        let exception = self.pop();
        for &clause in clauses {
            let next = self.new_handler();
            if let Catch::One { tag, .. } | Catch::OneRef { tag, .. } = clause {
                self.match_tag(tag, exception, next);
            }
            self.stack.extend(matches!(clause, Catch::OneRef { .. } | Catch::AllRef { .. }).then_some(exception));
            let (Catch::One { label, .. }
            | Catch::OneRef { label, .. }
            | Catch::All { label }
            | Catch::AllRef { label }) = clause;
            self.branch(label);
            self.stack.truncate(height);
            self.enter(next);
        }
        self.rethrow(exception);
        self.enter(body);
        self.open(Kind::Guarded { handler }, type_);
    }

    fn end(&mut self) {
        match *self.frame_at(0) {
            Frame { kind: Kind::Then { otherwise }, parameter_count, .. } => {
                self.start_arm(Kind::Plain, otherwise, parameter_count)
            }
            Frame { kind: Kind::Try { .. } | Kind::Catch { .. }, .. } => self.pass_on(1),
            Frame { kind: Kind::Guarded { handler: block }, .. } | Frame { kind: Kind::Loop, target: block, .. } => {
                self.builder.seal_block(block);
            }
            Frame { kind: Kind::Plain, .. } => {}
        }
        let Frame { kind, target, base, is_branched_to, .. } = *self.frame_at(0);
        if !matches!(kind, Kind::Loop) {
            let results = self.builder.block_params(target).to_vec();
            if is_branched_to {
                self.start_arm(kind, target, 0);
                self.stack.extend(results);
            } else if self.reach.is_live() {
                self.stack.drain(base..self.stack.len() - results.len());
            }
        }
        self.frames.pop();
        if self.frames.is_empty() && self.reach.is_live() {
            self.leave_function();
        }
    }

    /// False if the instruction is of another group.
    pub(super) fn control(&mut self, operator: &Operator) -> Result<bool, Refusal> {
        match *operator {
            Operator::Block { blockty } => self.open(Kind::Plain, blockty),
            Operator::Loop { blockty } => self.start_loop(blockty),
            Operator::If { blockty } => self.start_if(blockty),
            Operator::Else => {
                if let Frame { kind: Kind::Then { otherwise }, parameter_count, .. } = *self.frame_at(0) {
                    self.start_arm(Kind::Plain, otherwise, parameter_count);
                }
            }
            Operator::End => self.end(),
            Operator::BrIf { relative_depth } => self.branch_if(relative_depth),
            Operator::TryTable { ref try_table } => self.start_try_table(try_table.ty, &try_table.catches),
            Operator::Try { blockty } => {
                let handler = self.new_handler();
                self.open(Kind::Try { handler }, blockty);
            }
            Operator::Catch { tag_index } => {
                let (exception, next) = self.start_clause(1, false);
                self.match_tag(tag_index, exception, next);
            }
            Operator::CatchAll => _ = self.start_clause(1, true),
            Operator::Delegate { relative_depth } => {
                self.pass_on(relative_depth + 1);
                self.end();
            }
            _ => return self.leave(operator),
        }
        Ok(true)
    }

    /// The instructions after which no code can be reached.
    fn leave(&mut self, operator: &Operator) -> Result<bool, Refusal> {
        match *operator {
            Operator::Br { relative_depth } => self.branch(relative_depth),
            Operator::BrTable { ref targets } => self.branch_table(targets)?,
            Operator::Return => self.leave_function(),
            Operator::Unreachable => self.raise(Trap::Unreachable.into(), 0),
            Operator::Throw { tag_index } => {
                self.pass_payload(self.module.payload_of(tag_index));
                self.raise(Request(Service::Throw, tag_index, 0), 0);
            }
            Operator::ThrowRef => self.raise(Service::ThrowRef.into(), 1),
            Operator::Rethrow { relative_depth } => {
                let exception = self.exception_at(relative_depth);
                self.rethrow(exception);
            }
            _ => return Ok(false),
        }
        self.reach.set_live(false);
        Ok(true)
    }
}
