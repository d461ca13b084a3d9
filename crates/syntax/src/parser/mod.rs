//! A recursive-descent parser that checks early errors and analyzes scopes as it goes.

mod analysis;
mod classes;
mod expressions;
mod folding;
mod functions;
mod literals;
mod modules;
mod patterns;
mod statements;

use crate::lexer::Lexer;
use crate::record::{Header, Replay};
use crate::token::{Token, TokenKind};
use crate::*;
use analysis::{BlockFunction, Reference};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// The error itself is in `Parser::error`, which keeps results in registers.
struct Failed;
type Parsed<T = NodeId> = Result<T, Failed>;

/// What changes at the boundary of a function.
#[derive(Clone, Copy, Default)]
struct Context {
    surroundings: Surroundings,
    is_async: bool,
    is_generator: bool,
    /// `await` is not an identifier, although it may not be an operator either.
    reserves_await: bool,
    allows_return: bool,
    in_parameters: bool,
    in_loop: bool,
    in_breakable: bool,
    /// In the head of a `for`, outside any brackets.
    forbids_in: bool,
    /// The function's tree will be dropped, so nothing needs a value.
    skimming: bool,
    has_awaited: bool,
    has_parameter_expressions: bool,
    uses: Uses,
    /// Those of `uses` that come from arrows and `eval`.
    captures: Uses,
    /// Mentions of `arguments` that do more than read its length or an element.
    arguments_escapes: i32,
    duplicate_parameter: Option<u32>,
    labels_before: u32,
}

struct Label {
    name: Name,
    is_loop: bool,
    /// Of the statement that it labels.
    body_start: u32,
}

/// The sizes of the tree's vectors, to drop what is added later.
#[derive(Clone, Copy)]
struct Mark {
    nodes: u32,
    lists: u32,
    functions: u32,
    classes: u32,
    scopes: u32,
    bindings: u32,
    assignments: u32,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    options: ParseOptions<'a>,
    context: Context,
    error: Option<CompileError>,

    nodes: Vec<Node>,
    lists: Vec<NodeId>,
    /// The items of the lists that are still open.
    items: Vec<NodeId>,
    functions: Vec<Function>,
    classes: Vec<Class>,
    assignments: Vec<(u32, Name)>,
    module: ModuleSyntax,
    request_numbers: FxHashMap<Request, u32>,

    scopes: Vec<Scope>,
    scope: ScopeId,
    bindings: Vec<Binding>,
    references: Vec<Reference>,
    block_functions: Vec<BlockFunction>,
    labels: Vec<Label>,
    eval_count: u32,
    /// Functions, classes and direct `eval`s so far: all that can hold on to a scope.
    closure_count: u32,

    records: Cow<'a, [u8]>,
    replay: Option<Replay>,

    /// An error unless the object literal that has it turns out to be a pattern.
    literal_error: Option<(u32, &'static str)>,
    /// A function that starts here is likely to be called at once.
    eager_at: u32,
    /// Where the expression after the latest conditional's colon starts.
    last_arm_at: u32,
    /// That expression has turned out to be the test of another conditional.
    chain_goes_on: bool,
    /// Arrows with functions among their parameters. Finding each out again would take exponential time.
    known_arrows: FxHashSet<u32>,
    /// Where a dynamic function's parameters must end.
    parameters_end: Option<u32>,
}

pub fn parse<'a>(source: Source<'a>, goal: Goal, options: ParseOptions<'a>) -> Result<Tree<'a>, CompileError> {
    let mut parser = Parser::new(source, options, Cow::Owned(Vec::new()), source.len().min(4096));
    let root = parser.top_level(goal);
    parser.finish(source, root, matches!(goal, Goal::DirectEval))
}

/// Parses a function that an earlier parse of the same source skipped.
pub fn parse_function<'a>(
    source: Source<'a>,
    record: &'a [u8],
    options: ParseOptions<'a>,
) -> Result<Tree<'a>, CompileError> {
    let Some(header) = Header::read(record) else {
        return Err(CompileError { message: "Invalid function record".into(), start: 0, end: 0, too_deep: false });
    };
    // Without what follows it, an arrow's body ends where it did, whatever the grammar around it was.
    let own_source = source.slice(0, header.end);
    let size = header.end.saturating_sub(header.start).min(4096) as usize;
    let mut parser = Parser::new(own_source, options, Cow::Borrowed(record), size);
    let root = parser.replay_root(&header);
    parser.finish(source, root, false)
}

impl<'a> Parser<'a> {
    fn new(source: Source<'a>, options: ParseOptions<'a>, records: Cow<'a, [u8]>, expected_size: usize) -> Parser<'a> {
        let mut lexer = Lexer::new(source);
        lexer.allows_html_comments = !options.surroundings.contains(Surroundings::MODULE);
        let mut parser = Parser {
            lexer,
            options,
            context: Context { surroundings: options.surroundings, ..Context::default() },
            error: None,
            nodes: Vec::with_capacity(expected_size / 4 + 8),
            lists: Vec::with_capacity(expected_size / 8 + 8),
            items: Vec::with_capacity(32),
            functions: Vec::new(),
            classes: Vec::new(),
            assignments: Vec::new(),
            module: ModuleSyntax::default(),
            request_numbers: FxHashMap::default(),
            scopes: Vec::with_capacity(16),
            scope: ScopeId(0),
            bindings: Vec::with_capacity(24),
            references: Vec::new(),
            block_functions: Vec::new(),
            labels: Vec::new(),
            eval_count: 0,
            closure_count: 0,
            records,
            replay: None,
            literal_error: None,
            eager_at: u32::MAX,
            last_arm_at: u32::MAX,
            chain_goes_on: false,
            known_arrows: FxHashSet::default(),
            parameters_end: None,
        };
        parser.node(Kind::Empty, 0);
        parser.lists.push(NodeId(0));
        parser.open_outermost_scope();
        parser
    }

    fn finish(mut self, source: Source<'a>, root: Parsed<FunctionId>, is_eval: bool) -> Result<Tree<'a>, CompileError> {
        let Ok(root) = root else {
            return Err(self.error.unwrap_or_else(|| CompileError::too_deep(0)));
        };
        let private = self.references.iter().filter(|reference| reference.flags.contains(BindingFlags::PRIVATE));
        let outer_private_names: Vec<(Name, u32)> = private.map(|found| (found.name, found.position)).collect();
        if let Some(&(name, start)) = outer_private_names.first().filter(|_| !is_eval) {
            let message = format!("Private field '{}' must be declared in an enclosing class", self.display(name));
            return Err(CompileError { message, start, end: start + 1, too_deep: false });
        }
        Ok(Tree {
            source,
            root,
            outer_private_names,
            module: std::mem::take(&mut self.module),
            names: self.lexer.names,
            nodes: self.nodes,
            lists: self.lists,
            functions: self.functions,
            classes: self.classes,
            scopes: self.scopes,
            bindings: self.bindings,
            assignments: self.assignments,
            records: self.records,
        })
    }

    #[inline(always)]
    fn token(&self) -> &Token {
        &self.lexer.token
    }

    #[inline(always)]
    fn kind(&self) -> TokenKind {
        self.lexer.token.kind
    }

    #[inline(always)]
    fn start(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.lexer.advance();
    }

    #[inline(always)]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.kind() == kind;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn eat_word(&mut self, word: Name) -> bool {
        self.token().is(word) && self.eat(TokenKind::Identifier)
    }

    #[inline(always)]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn expect_word(&mut self, word: Name) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected()) }
    }

    #[inline]
    fn at_statement_end(&self) -> bool {
        matches!(self.kind(), TokenKind::Semicolon | TokenKind::RightBrace | TokenKind::End)
            || self.token().after_newline
    }

    #[inline]
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) || self.at_statement_end() { Ok(()) } else { Err(self.unexpected()) }
    }

    #[inline]
    fn allows(&self, what: Surroundings) -> bool {
        self.context.surroundings.contains(what)
    }

    #[inline]
    fn is_strict(&self) -> bool {
        self.allows(Surroundings::STRICT)
    }

    #[inline(always)]
    fn check_stack(&mut self) -> Parsed<()> {
        if self.options.stack_limit.is_reached() { Err(self.too_deep()) } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&mut self) -> Failed {
        self.error = Some(CompileError::too_deep(self.start()));
        Failed
    }

    #[cold]
    fn fail_in(&mut self, start: u32, end: u32, message: &str) -> Failed {
        self.error = Some(CompileError { message: message.into(), start, end: end.max(start), too_deep: false });
        Failed
    }

    /// An error at the current token.
    #[cold]
    fn fail(&mut self, message: &str) -> Failed {
        self.fail_in(self.start(), self.token().end, message)
    }

    /// An error in what has been consumed since `start`.
    #[cold]
    fn fail_from(&mut self, start: u32, message: &str) -> Failed {
        self.fail_in(start, self.lexer.previous_end, message)
    }

    #[cold]
    fn fail_at(&mut self, node: NodeId, message: &str) -> Failed {
        let Node { start, end, .. } = *self.get(node);
        self.fail_in(start, end, message)
    }

    /// An error at a name, which takes the place of `{}` in the message.
    #[cold]
    fn fail_naming(&mut self, name: Name, start: u32, message: &str) -> Failed {
        let length = self.lexer.names.spelling(name).units().count() as u32;
        self.fail_in(start, start + length, &message.replace("{}", &self.display(name)))
    }

    #[cold]
    fn unexpected(&mut self) -> Failed {
        let token = *self.token();
        let text = self.lexer.source.display(token.start, token.end.min(token.start + 100));
        let message = match token.kind {
            TokenKind::End => "Unexpected end of input".into(),
            TokenKind::Invalid => self.lexer.problem.into(),
            TokenKind::Number | TokenKind::BigInt => "Unexpected number".into(),
            TokenKind::String => "Unexpected string".into(),
            TokenKind::Backquote => "Unexpected template string".into(),
            TokenKind::EscapedKeyword => "Keyword must not contain escaped characters".into(),
            TokenKind::Enum => "Unexpected reserved word".into(),
            TokenKind::Identifier if self.is_strict() && token.name.is_reserved_in_strict_code() => {
                "Unexpected strict mode reserved word".into()
            }
            TokenKind::Identifier | TokenKind::PrivateName => format!("Unexpected identifier '{text}'"),
            _ => format!("Unexpected token '{text}'"),
        };
        if matches!(self.nodes.last(), Some(&Node { kind: Kind::Identifier(Name::AWAIT), end, .. }) if end == self.lexer.previous_end)
        {
            let end = self.lexer.previous_end;
            let message = "await is only valid in async functions and the top level bodies of modules";
            return self.fail_in(end.saturating_sub(5), end, message);
        }
        self.fail(&message)
    }

    fn display(&self, name: Name) -> String {
        self.lexer.names.display(name)
    }

    /// Adds a node that ends with the last consumed token.
    #[inline(always)]
    fn node(&mut self, kind: Kind, start: u32) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node { kind, start, end: self.lexer.previous_end, parenthesized: false });
        id
    }

    /// Consumes the current token as a node.
    #[inline(always)]
    fn leaf(&mut self, kind: Kind) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node { kind, start: self.start(), end: self.token().end, parenthesized: false });
        self.advance();
        id
    }

    #[inline(always)]
    fn get(&self, node: NodeId) -> &Node {
        &self.nodes[node.0 as usize]
    }

    /// Makes a list of the items pushed since there were `before`.
    #[inline]
    fn list(&mut self, before: usize) -> List {
        if self.items.len() == before {
            return List::EMPTY;
        }
        let list = List(self.lists.len() as u32);
        self.lists.push(NodeId((self.items.len() - before) as u32));
        self.lists.extend(self.items.drain(before..));
        list
    }

    fn list_of(&mut self, items: &[NodeId]) -> List {
        self.items.extend_from_slice(items);
        self.list(self.items.len() - items.len())
    }

    #[inline]
    fn mark(&self) -> Mark {
        Mark {
            nodes: self.nodes.len() as u32,
            lists: self.lists.len() as u32,
            functions: self.functions.len() as u32,
            classes: self.classes.len() as u32,
            scopes: self.scopes.len() as u32,
            bindings: self.bindings.len() as u32,
            assignments: self.assignments.len() as u32,
        }
    }

    fn truncate(&mut self, mark: Mark) {
        self.nodes.truncate(mark.nodes as usize);
        self.lists.truncate(mark.lists as usize);
        self.functions.truncate(mark.functions as usize);
        self.classes.truncate(mark.classes as usize);
        self.scopes.truncate(mark.scopes as usize);
        self.bindings.truncate(mark.bindings as usize);
        self.assignments.truncate(mark.assignments as usize);
    }

    /// Runs `parse` inside brackets, where `in` is an operator again.
    #[inline(always)]
    fn allowing_in<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let forbade_in = std::mem::replace(&mut self.context.forbids_in, false);
        let result = parse(self);
        self.context.forbids_in = forbade_in;
        result
    }
}
