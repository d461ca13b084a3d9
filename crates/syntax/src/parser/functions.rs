//! Functions and top-level code, and the choice between building, skimming and skipping a function.

use super::{Context, Parsed, Parser};
use crate::record::{Header, Implicit, Replay};
use crate::token::TokenKind;
use crate::*;

/// A frame's registers are numbered in 16 bits, and the parameters must leave room for the rest.
const MAX_PARAMETERS: usize = 32_767;
const TOO_MANY_PARAMETERS: &str = "Too many parameters in function definition (only 32767 allowed)";

/// What is known of a function before its parameters.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub form: FunctionForm,
    pub flags: FunctionFlags,
    pub start: u32,
    pub name: Name,
    pub name_start: u32,
    /// A function expression sees its own name.
    pub binds_name: bool,
    pub eager: bool,
}

impl Head {
    pub fn new(form: FunctionForm, flags: FunctionFlags, start: u32) -> Head {
        Head { form, flags, start, name: Name::EMPTY, name_start: 0, binds_name: false, eager: false }
    }

    fn own_name(&self) -> Name {
        if self.binds_name { self.name } else { Name::EMPTY }
    }
}

struct Parameters {
    list: List,
    length: u16,
    is_simple: bool,
}

impl Parser<'_> {
    pub(super) fn add_function(&mut self, function: Function) -> FunctionId {
        self.closure_count += 1;
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub(super) fn top_level(&mut self, goal: Goal) -> Parsed<FunctionId> {
        let form = match goal {
            Goal::Script => FunctionForm::Script,
            Goal::IndirectEval => FunctionForm::IndirectEval,
            Goal::DirectEval => FunctionForm::DirectEval,
            Goal::Module => FunctionForm::Module,
            Goal::FunctionBody { .. } => FunctionForm::Ordinary,
            Goal::DynamicFunction { parameters_end } => return self.dynamic_function(parameters_end),
        };
        let is_module = form == FunctionForm::Module;
        self.context.surroundings = self.context.surroundings.inside(form);
        self.context.allows_return = form == FunctionForm::Ordinary;
        (self.context.is_async, self.context.reserves_await) = (is_module, is_module);
        let scope = self.open_scope(ScopeKind::Function);
        if let Goal::FunctionBody { parameters } = goal {
            if parameters.len() > MAX_PARAMETERS {
                return Err(self.fail_in(0, 0, TOO_MANY_PARAMETERS));
            }
            for parameter in parameters {
                let name = self.lexer.names.intern_str(parameter);
                self.declare(name, BindingKind::Parameter, 0)?;
                let node = self.node(Kind::Identifier(name), 0);
                self.items.push(node);
            }
        }
        let length = self.items.len() as u16;
        let parameters = Parameters { list: self.list(0), length, is_simple: true };
        // A CommonJS file keeps its byte order mark, so that positions are those of the file.
        self.lexer.start(form == FunctionForm::Ordinary);
        let statements = if is_module { self.module_items()? } else { self.body_statements(true)? };
        if self.kind() != TokenKind::End {
            return Err(self.unexpected());
        }
        let flags = if self.context.has_awaited { FunctionFlags::ASYNC } else { FunctionFlags::empty() };
        let (mut function, _) = self.finish_function(&Head::new(form, flags, 0), scope, &parameters, statements, None);
        function.end = self.start();
        Ok(self.add_function(function))
    }

    fn dynamic_function(&mut self, parameters_end: u32) -> Parsed<FunctionId> {
        self.lexer.seek(0);
        let head = self.function_head()?;
        self.parameters_end = Some(parameters_end);
        let function = self.function(Head { eager: true, ..head })?;
        if self.kind() == TokenKind::End { Ok(function) } else { Err(self.unexpected()) }
    }

    pub(super) fn replay_root(&mut self, header: &Header) -> Parsed<FunctionId> {
        let mut head = Head::new(header.form, header.flags, header.start);
        if header.name_start != 0 {
            self.lexer.seek(header.name_start);
            (head.name, head.binds_name) = (self.token().name, true);
        }
        self.lexer.seek(header.start);
        self.replay = Some(Replay::new(&self.records, 0, header));
        let (function, _) = self.parse_function(&head, Some(header), false)?;
        Ok(self.add_function(function))
    }

    /// Reads from `async` or `function` up to the parameters.
    pub(super) fn function_head(&mut self) -> Parsed<Head> {
        let mut head = Head::new(FunctionForm::Ordinary, FunctionFlags::empty(), self.start());
        head.flags.set(FunctionFlags::ASYNC, self.eat_word(Name::ASYNC));
        self.expect(TokenKind::Function)?;
        head.flags.set(FunctionFlags::GENERATOR, self.eat(TokenKind::Star));
        if self.kind() != TokenKind::LeftParen {
            (head.name, head.name_start) = (self.token().name, self.start());
            self.expect(TokenKind::Identifier)?;
        }
        Ok(head)
    }

    pub(super) fn function_expression(&mut self) -> Parsed {
        let eager = self.start() == self.eager_at;
        let head = self.function_head()?;
        if head.name != Name::EMPTY && head.name.is_special() {
            let outer = self.context;
            self.context.is_generator = head.flags.contains(FunctionFlags::GENERATOR);
            self.context.reserves_await = head.flags.contains(FunctionFlags::ASYNC);
            self.context.surroundings -= Surroundings::INITIALIZER;
            self.check_binding_name(head.name, head.name_start)?;
            self.context = outer;
        }
        let function = self.function(Head { binds_name: head.name != Name::EMPTY, eager, ..head })?;
        Ok(self.node(Kind::Function(function), head.start))
    }

    /// Only a module's default export may lack a name.
    pub(super) fn function_declaration(&mut self, is_default_export: bool) -> Parsed {
        let head = self.function_head()?;
        let name = match head.name {
            Name::EMPTY if is_default_export => Name::DEFAULT_EXPORT,
            Name::EMPTY => return Err(self.fail_from(head.start, "Function statements require a function name")),
            name => name,
        };
        self.check_binding_name(name, head.name_start)?;
        let function = self.function(head)?;
        self.declare_function(name, head.name_start, function)?;
        Ok(self.node(Kind::FunctionDeclaration(function), head.start))
    }

    /// An arrow function, from its first token.
    pub(super) fn arrow_function(&mut self) -> Parsed {
        let start = self.start();
        let mut head = Head::new(FunctionForm::Arrow, FunctionFlags::empty(), start);
        head.eager = start == self.eager_at;
        if self.token().is(Name::ASYNC) && self.lexer.peek().kind != TokenKind::Arrow {
            head.flags = FunctionFlags::ASYNC;
        }
        let function = self.function(head)?;
        Ok(self.node(Kind::Function(function), start))
    }

    /// The rest of any function: from its parameters or, for an arrow, from its start.
    pub(super) fn function(&mut self, head: Head) -> Parsed<FunctionId> {
        self.check_stack()?;
        let is_wanted_now = (head.eager || self.options.eager) && !self.context.skimming;
        let function = match &mut self.replay {
            Some(replay) => {
                let Some((at, header)) = replay.take_inner(&self.records) else { return Err(self.unexpected()) };
                if is_wanted_now {
                    self.replay_function(&head, at, &header)?
                } else {
                    self.skip_function(&head, at, &header)
                }
            }
            None if is_wanted_now => self.parse_function(&head, None, false)?.0,
            None => self.skim_function(&head)?,
        };
        if head.form == FunctionForm::Arrow {
            self.context.uses |= function.uses;
            self.context.captures |= function.uses;
        }
        Ok(self.add_function(function))
    }

    fn replay_function(&mut self, head: &Head, at: u32, header: &Header) -> Parsed<Function> {
        let outer = self.replay.replace(Replay::new(&self.records, at, header));
        let (function, _) = self.parse_function(head, Some(header), false)?;
        self.replay = outer;
        Ok(function)
    }

    fn skip_function(&mut self, head: &Head, at: u32, header: &Header) -> Function {
        self.lexer.seek(header.end);
        let Header { form, flags, uses, length, end, .. } = *header;
        let body = FunctionBody::Skipped(at..at + header.record_size());
        Function { form, flags, uses, name: head.name, length, start: head.start, end, body }
    }

    fn skim_function(&mut self, head: &Head) -> Parsed<Function> {
        let (mark, start, at) = (self.mark(), self.start(), self.records.len());
        self.records.to_mut().extend_from_slice(&[0; Header::SIZE]);
        let (mut function, implicit) = self.parse_function(head, None, true)?;
        let records = self.records.to_mut();
        let declared = &self.bindings[mark.bindings as usize..];
        let header = Header {
            start,
            end: function.end,
            name_start: if head.binds_name { head.name_start } else { 0 },
            inner_size: (records.len() - at - Header::SIZE) as u32,
            binding_count: declared.len() as u32,
            length: function.length,
            form: function.form,
            flags: function.flags,
            uses: function.uses,
            implicit,
        };
        header.write(&mut records[at..]);
        records.extend(declared.iter().map(|binding| binding.flags.bits()));
        function.body = FunctionBody::Skipped(at as u32..records.len() as u32);
        self.truncate(mark);
        Ok(function)
    }

    /// Starts the context of a function, and gives the one to go back to.
    pub(super) fn enter_function(&mut self, form: FunctionForm, flags: FunctionFlags, skimming: bool) -> Context {
        let is_async = flags.contains(FunctionFlags::ASYNC);
        let inner = Context {
            surroundings: self.context.surroundings.inside(form),
            is_async,
            is_generator: flags.contains(FunctionFlags::GENERATOR),
            reserves_await: is_async,
            allows_return: true,
            skimming,
            labels_before: self.labels.len() as u32,
            ..Context::default()
        };
        std::mem::replace(&mut self.context, inner)
    }

    fn parse_function(&mut self, head: &Head, saved: Option<&Header>, skimming: bool) -> Parsed<(Function, Implicit)> {
        let is_arrow = head.form == FunctionForm::Arrow;
        let literal_error = self.literal_error.take();
        let outer = self.enter_function(head.form, head.flags, skimming);
        let scope = self.open_scope(ScopeKind::Function);
        let parameters = if is_arrow { self.arrow_parameters(&outer)? } else { self.parameters(head.form)? };
        let has_own_body_scope = self.context.has_parameter_expressions;
        let body_start = self.start();
        let body_scope = has_own_body_scope.then(|| self.open_scope(ScopeKind::Body));
        let mut statements = if is_arrow && self.kind() != TokenKind::LeftBrace {
            self.context.forbids_in = outer.forbids_in;
            let value = self.assignment()?;
            let statement = self.node(Kind::Return(value), body_start);
            self.list_of(&[statement])
        } else {
            self.expect(TokenKind::LeftBrace)?;
            let statements = self.body_statements(parameters.is_simple)?;
            self.expect(TokenKind::RightBrace)?;
            statements
        };
        if let Some(scope) = body_scope {
            let arguments = *self.innermost(Name::ARGUMENTS);
            self.close_scope();
            if arguments.scope == scope && arguments.kind == BindingKind::Var && !is_arrow {
                self.refer(Name::ARGUMENTS, BindingFlags::USED, body_start);
            }
            let block = self.node(Kind::Block { scope, body: statements }, body_start);
            statements = self.list_of(&[block]);
        }
        self.check_parameters(head, &parameters, outer.surroundings.contains(Surroundings::STRICT))?;
        let finished = self.finish_function(head, scope, &parameters, statements, saved);
        let escapes = if is_arrow { self.context.arguments_escapes } else { 0 };
        self.context = outer;
        self.context.arguments_escapes += escapes;
        self.literal_error = literal_error;
        Ok(finished)
    }

    /// The checks that wait for the body's directives.
    fn check_parameters(&mut self, head: &Head, parameters: &Parameters, was_strict: bool) -> Parsed<()> {
        let allows_duplicates = !self.is_strict() && parameters.is_simple && head.form == FunctionForm::Ordinary;
        if let Some(position) = self.context.duplicate_parameter.filter(|_| !allows_duplicates) {
            return Err(self.fail_in(position, position + 1, "Duplicate parameter name not allowed in this context"));
        }
        if self.is_strict() && !was_strict {
            self.check_strict_binding_name(head.name, head.name_start)?;
            for index in 0..parameters.list.items(&self.lists).len() {
                let parameter = *self.get(parameters.list.items(&self.lists)[index]);
                if let Kind::Identifier(name) = parameter.kind {
                    self.check_strict_binding_name(name, parameter.start)?;
                }
            }
        }
        Ok(())
    }

    /// Closes the function's scope, and adds the bindings that it turns out to need.
    fn finish_function(
        &mut self,
        head: &Head,
        scope: ScopeId,
        parameters: &Parameters,
        statements: List,
        saved: Option<&Header>,
    ) -> (Function, Implicit) {
        use FunctionForm::*;
        let has_arguments = !matches!(head.form, Arrow | Script | IndirectEval | DirectEval | Module);
        let declared_arguments = BindingId(self.lexer.names.state(Name::ARGUMENTS).binding);
        let mut implicit = self.close_function_scope(has_arguments, head.own_name());
        let declared = self.bindings[declared_arguments.index()];
        let is_declared = declared.scope == scope;
        if is_declared {
            implicit.arguments = if declared.kind == BindingKind::Var { declared.flags } else { BindingFlags::empty() };
        }
        let mut flags = head.flags & (FunctionFlags::ASYNC | FunctionFlags::GENERATOR);
        flags.set(FunctionFlags::STRICT, self.is_strict());
        flags.set(FunctionFlags::SLOPPY_ARGUMENTS, !self.is_strict() && parameters.is_simple);
        if let Some(saved) = saved {
            (implicit, flags) = (saved.implicit, saved.flags);
        } else if has_arguments && !implicit.arguments.is_empty() && flags.contains(FunctionFlags::SLOPPY_ARGUMENTS) {
            flags.set(FunctionFlags::MAPS_ARGUMENTS, self.tie_parameters(scope));
        }
        if !self.context.skimming {
            if has_arguments && is_declared && !implicit.arguments.is_empty() {
                self.bindings[declared_arguments.index()].kind = BindingKind::Arguments;
            } else if has_arguments && !implicit.arguments.is_empty() {
                self.bind_implicit(scope, Name::ARGUMENTS, BindingKind::Arguments, implicit.arguments);
            }
            if !implicit.own_name.is_empty() && !self.declares(scope, head.name) {
                self.bind_implicit(scope, head.name, BindingKind::FunctionName, implicit.own_name);
            }
            if !matches!(head.form, Arrow | DirectEval) {
                self.bind_receiver(scope, head.form, self.context.uses, self.context.captures);
            }
        }
        let function = Function {
            form: head.form,
            flags,
            uses: self.context.uses,
            name: head.name,
            length: parameters.length,
            start: head.start,
            end: self.lexer.previous_end,
            body: FunctionBody::Parsed { scope, parameters: parameters.list, statements },
        };
        (function, implicit)
    }

    fn declares(&self, scope: ScopeId, name: Name) -> bool {
        let mut id = self.scopes[scope.0 as usize].first;
        while id.is_some() && self.bindings[id.index()].name != name {
            id = self.bindings[id.index()].next;
        }
        id.is_some()
    }

    /// Moves the parameters to the scope if their tie to `arguments` could be observed, and says whether it did.
    fn tie_parameters(&mut self, scope: ScopeId) -> bool {
        let first = self.scopes[scope.0 as usize].first;
        if !first.is_some() {
            return false;
        }
        let bindings = &mut self.bindings[first.index()..];
        let count =
            bindings.iter().take_while(|found| found.kind == BindingKind::Parameter && found.scope == scope).count();
        let parameters = &mut bindings[..count];
        let is_assigned = parameters.iter().any(|parameter| parameter.flags.contains(BindingFlags::REASSIGNED));
        let is_observable = count > 0 && (is_assigned || self.context.arguments_escapes > 0);
        if is_observable {
            for parameter in parameters {
                parameter.flags |= BindingFlags::USED | BindingFlags::CAPTURED | BindingFlags::REASSIGNED;
            }
        }
        is_observable
    }

    /// Declares `this`, `new.target` and the callee, where the function's code uses them.
    pub(super) fn bind_receiver(&mut self, scope: ScopeId, form: FunctionForm, mut uses: Uses, captures: Uses) {
        let is_derived = form == FunctionForm::DerivedConstructor;
        if is_derived || matches!(form, FunctionForm::BaseConstructor | FunctionForm::Initializer) {
            uses |= Uses::THIS;
        }
        if !is_derived {
            uses -= Uses::SUPER_CALL;
        }
        for (what, name) in
            [(Uses::THIS, Name::THIS), (Uses::NEW_TARGET, Name::NEW_TARGET), (Uses::SUPER_CALL, Name::CALLEE)]
        {
            if uses.contains(what) {
                let mut flags = BindingFlags::USED;
                flags.set(BindingFlags::CAPTURED, captures.contains(what));
                let binding = self.bind_implicit(scope, name, BindingKind::Hidden, flags);
                binding.ready_at = if is_derived && name == Name::THIS { u32::MAX } else { 0 };
            }
        }
    }

    /// An arrow's parameters see `yield` and `await` as the code around it does. Consumes the `=>` too.
    fn arrow_parameters(&mut self, outer: &Context) -> Parsed<Parameters> {
        let (start, is_async) = (self.start(), self.context.is_async);
        if is_async {
            self.advance();
            if self.token().after_newline {
                return Err(self.fail_from(start, "Malformed arrow function parameter list"));
            }
        }
        self.context.is_generator = outer.is_generator;
        self.context.is_async |= outer.is_async;
        self.context.reserves_await |= outer.reserves_await;
        let parameters = if self.kind() == TokenKind::LeftParen {
            self.parameters(FunctionForm::Arrow)?
        } else {
            let parameter = self.binding_identifier(BindingKind::Parameter)?;
            Parameters { list: self.list_of(&[parameter]), length: 1, is_simple: true }
        };
        (self.context.is_generator, self.context.is_async) = (false, is_async);
        self.context.reserves_await = is_async;
        if self.kind() != TokenKind::Arrow {
            return Err(self.fail_from(start, "Malformed arrow function parameter list"));
        }
        if self.token().after_newline {
            return Err(self.unexpected());
        }
        self.advance();
        Ok(parameters)
    }

    fn parameters(&mut self, form: FunctionForm) -> Parsed<Parameters> {
        let (start, required_end) = (self.start(), self.parameters_end.take());
        self.expect(TokenKind::LeftParen)?;
        self.context.in_parameters = true;
        let (before, first_binding) = (self.items.len(), self.bindings.len());
        let (mut length, mut is_simple, mut has_rest) = (None, true, false);
        while self.kind() != TokenKind::RightParen {
            let declared_before = self.bindings.len();
            has_rest = self.kind() == TokenKind::Ellipsis;
            let parameter = if has_rest {
                self.binding_rest(BindingKind::Parameter)?
            } else {
                self.binding_element(BindingKind::Parameter)?
            };
            self.mark_ready(declared_before..self.bindings.len());
            let kind = self.get(parameter).kind;
            is_simple &= matches!(kind, Kind::Identifier(_));
            if matches!(kind, Kind::Assign { .. } | Kind::Spread(_)) {
                length.get_or_insert(self.items.len() - before);
            }
            self.items.push(parameter);
            if has_rest && self.kind() == TokenKind::Assign {
                return Err(self.fail("Rest parameter may not have a default initializer"));
            }
            if has_rest && self.kind() == TokenKind::Comma {
                return Err(self.fail_at(parameter, "Rest parameter must be last formal parameter"));
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        if self.kind() != TokenKind::RightParen {
            return Err(self.fail("missing ) after formal parameters"));
        }
        if required_end.is_some_and(|end| self.start().abs_diff(end) > 1) {
            return Err(self.fail("Arg string terminates parameters early"));
        }
        self.advance();
        self.context.in_parameters = false;
        let count = self.items.len() - before;
        match form {
            FunctionForm::Getter if count != 0 => {
                Err(self.fail_from(start, "Getter must not have any formal parameters."))
            }
            FunctionForm::Setter if count != 1 => {
                Err(self.fail_from(start, "Setter must have exactly one formal parameter."))
            }
            FunctionForm::Setter if has_rest => {
                Err(self.fail_from(start, "Setter function argument must not be a rest parameter"))
            }
            _ if count > MAX_PARAMETERS => Err(self.fail_from(start, TOO_MANY_PARAMETERS)),
            _ => Ok(()),
        }?;
        if !self.context.has_parameter_expressions {
            self.bindings[first_binding..].iter_mut().for_each(|binding| binding.ready_at = 0);
        }
        Ok(Parameters { list: self.list(before), length: length.unwrap_or(count) as u16, is_simple })
    }

    /// Directives, then statements.
    fn body_statements(&mut self, allows_strict_directive: bool) -> Parsed<List> {
        let before = self.items.len();
        let mut first_legacy = None;
        while self.kind() == TokenKind::String {
            let token = *self.token();
            let statement = self.statement_list_item()?;
            self.items.push(statement);
            let Kind::Expression(value) = self.get(statement).kind else { break };
            if self.get(value).end != token.end {
                break;
            }
            first_legacy = first_legacy.or(token.legacy.map(|legacy| (legacy, value)));
            if token.end - token.start == 12
                && self.lexer.source.display(token.start + 1, token.end - 1) == "use strict"
            {
                if !allows_strict_directive {
                    return Err(self
                        .fail_at(value, "Illegal 'use strict' directive in function with non-simple parameter list"));
                }
                if let Some((legacy, string)) = first_legacy {
                    return Err(self.fail_at(string, legacy.message()));
                }
                self.context.surroundings |= Surroundings::STRICT;
            }
        }
        self.statements_from(before)
    }
}
