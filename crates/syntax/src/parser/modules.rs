//! Imports and exports.

use super::{Parsed, Parser};
use crate::token::{Token, TokenKind};
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

impl Parser<'_> {
    pub(super) fn module_items(&mut self) -> Parsed<List> {
        let before = self.items.len();
        while self.kind() != TokenKind::End {
            let item = match self.kind() {
                TokenKind::Import if !matches!(self.lexer.peek().kind, TokenKind::LeftParen | TokenKind::Dot) => {
                    self.import_declaration()?;
                    continue;
                }
                TokenKind::Export => self.export_declaration()?,
                _ => self.statement_list_item()?,
            };
            self.items.push(item);
        }
        self.resolve_exports()?;
        Ok(self.list(before))
    }

    /// Checks the exports against each other and the declarations. Exporting an import re-exports its source.
    fn resolve_exports(&mut self) -> Parsed<()> {
        let imports: FxHashMap<Name, Imported> = self.module.imports.iter().copied().collect();
        let mut seen = FxHashSet::default();
        for index in 0..self.module.exports.len() {
            let (name, exported, position) = self.module.exports[index];
            if !seen.insert(name) {
                return Err(self.fail_naming(name, position, "Duplicate export of '{}'"));
            }
            let Exported::Local(local) = exported else { continue };
            if let Some(&imported) = imports.get(&local) {
                self.module.exports[index].1 = Exported::Indirect(imported);
            } else if self.is_declared_here(local) {
                self.innermost(local).flags |= BindingFlags::USED | BindingFlags::CAPTURED | BindingFlags::EXPORTED;
            } else {
                return Err(self.fail_naming(local, position, "Export '{}' is not defined in module"));
            }
        }
        Ok(())
    }

    fn string_literal(&mut self) -> Parsed<Name> {
        if self.kind() != TokenKind::String {
            return Err(self.unexpected());
        }
        self.check_legacy_literal()?;
        let value = self.lexer.string_value();
        self.advance();
        Ok(value)
    }

    /// A word or a string, as a token with its `name` filled in.
    fn export_name(&mut self) -> Parsed<Token> {
        let mut token = *self.token();
        if token.kind.is_word() {
            self.advance();
            return Ok(token);
        }
        token.name = self.string_literal()?;
        if char::decode_utf16(self.lexer.names.spelling(token.name).units()).any(|unit| unit.is_err()) {
            return Err(self.fail_from(token.start, "Invalid module export name: contains unpaired surrogate"));
        }
        Ok(token)
    }

    /// Reads `{ item, … }`.
    fn braced_items(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(TokenKind::LeftBrace)?;
        while !self.eat(TokenKind::RightBrace) {
            item(self)?;
            if self.kind() != TokenKind::RightBrace {
                self.expect(TokenKind::Comma)?;
            }
        }
        Ok(())
    }

    /// A specifier, its attributes and the end of the statement.
    fn module_request(&mut self) -> Parsed<u32> {
        let mut request = Request { specifier: self.string_literal()?, attributes: Vec::new() };
        if self.eat(TokenKind::With) {
            let mut keys = FxHashSet::default();
            self.braced_items(|parser| {
                let key = parser.export_name()?;
                if !keys.insert(key.name) {
                    return Err(parser.fail_naming(key.name, key.start, "Import attributes have duplicate key '{}'"));
                }
                parser.expect(TokenKind::Colon)?;
                request.attributes.push((key.name, parser.string_literal()?));
                Ok(())
            })?;
            let names = &self.lexer.names;
            request.attributes.sort_by(|a, b| names.spelling(a.0).units().cmp(names.spelling(b.0).units()));
        }
        self.semicolon()?;
        Ok(*self.request_numbers.entry(request).or_insert_with_key(|request| {
            self.module.requests.push(request.clone());
            self.module.requests.len() as u32 - 1
        }))
    }

    fn import_binding(&mut self, imported: Option<Name>, position: u32) -> Parsed<()> {
        let local = self.token().name;
        self.binding_identifier(BindingKind::Import)?;
        self.module.imports.push((local, Imported { request: 0, name: imported, position }));
        Ok(())
    }

    fn import_declaration(&mut self) -> Parsed<()> {
        self.advance();
        let first = self.module.imports.len();
        if self.kind() != TokenKind::String {
            let has_default = self.kind() == TokenKind::Identifier;
            if has_default {
                self.import_binding(Some(Name::DEFAULT), self.start())?;
            }
            if has_default && !self.eat(TokenKind::Comma) {
            } else if self.eat(TokenKind::Star) {
                self.expect_word(Name::AS)?;
                self.import_binding(None, self.start())?;
            } else {
                self.braced_items(|parser| {
                    if !parser.lexer.peek().is(Name::AS) {
                        return parser.import_binding(Some(parser.token().name), parser.start());
                    }
                    let imported = parser.export_name()?;
                    parser.advance();
                    parser.import_binding(Some(imported.name), imported.start)
                })?;
            }
            self.expect_word(Name::FROM)?;
        }
        let request = self.module_request()?;
        self.module.imports[first..].iter_mut().for_each(|(_, imported)| imported.request = request);
        Ok(())
    }

    fn export_declaration(&mut self) -> Parsed {
        self.advance();
        let start = self.start();
        let declaration = match self.kind() {
            TokenKind::Star => return self.export_all().map(|()| NodeId::NONE),
            TokenKind::LeftBrace => return self.export_list().map(|()| NodeId::NONE),
            TokenKind::Default => return self.export_default(),
            TokenKind::Var | TokenKind::Const | TokenKind::Class | TokenKind::Function => self.statement_list_item()?,
            _ if self.token().is(Name::LET) || self.is_async_function() => self.statement_list_item()?,
            _ => return Err(self.unexpected()),
        };
        for name in self.declared_names(declaration) {
            self.module.exports.push((name, Exported::Local(name), start));
        }
        Ok(declaration)
    }

    fn declared_names(&self, declaration: NodeId) -> Vec<Name> {
        let (mut names, mut pending) = (Vec::new(), vec![declaration]);
        while let Some(node) = pending.pop() {
            match self.get(node).kind {
                Kind::Identifier(name) => names.push(name),
                Kind::FunctionDeclaration(function) => names.push(match self.functions[function.0 as usize].name {
                    Name::EMPTY => Name::DEFAULT_EXPORT,
                    name => name,
                }),
                Kind::Declaration { declarators: list, .. } | Kind::Array(list) | Kind::Object(list) => {
                    pending.extend(list.items(&self.lists).iter().rev());
                }
                Kind::Declarator { target, .. } | Kind::Assign { target, .. } | Kind::Spread(target) => {
                    pending.push(target)
                }
                Kind::Property { value, .. } => pending.push(value),
                _ => {}
            }
        }
        names
    }

    fn export_default(&mut self) -> Parsed {
        let start = self.start();
        self.advance();
        let declaration = if self.kind() == TokenKind::Function || self.is_async_function() {
            self.function_declaration(true)?
        } else if self.kind() == TokenKind::Class {
            self.class_declaration(true)?
        } else {
            let value = self.assignment()?;
            self.semicolon()?;
            self.declaration_of(Name::DEFAULT_EXPORT, start, value, start)?
        };
        for local in self.declared_names(declaration) {
            self.module.exports.push((Name::DEFAULT, Exported::Local(local), start));
        }
        Ok(declaration)
    }

    fn export_all(&mut self) -> Parsed<()> {
        self.advance();
        let exported = if self.eat_word(Name::AS) { Some(self.export_name()?) } else { None };
        self.expect_word(Name::FROM)?;
        let request = self.module_request()?;
        match exported {
            Some(token) => self.module.exports.push((
                token.name,
                Exported::Indirect(Imported { request, name: None, position: token.start }),
                token.start,
            )),
            None => self.module.star_exports.push(request),
        }
        Ok(())
    }

    fn export_list(&mut self) -> Parsed<()> {
        let mut pairs = Vec::new();
        self.braced_items(|parser| {
            let local = parser.export_name()?;
            pairs.push((local, if parser.eat_word(Name::AS) { parser.export_name()? } else { local }));
            Ok(())
        })?;
        let request =
            if self.eat_word(Name::FROM) { Some(self.module_request()?) } else { self.semicolon().map(|()| None)? };
        for (local, exported) in pairs {
            let source = match request {
                Some(request) => {
                    Exported::Indirect(Imported { request, name: Some(local.name), position: local.start })
                }
                None if local.kind == TokenKind::Identifier => Exported::Local(local.name),
                None => {
                    return Err(self.fail_in(
                        local.start,
                        local.end,
                        "Invalid module export name without 'from' clause",
                    ));
                }
            };
            self.module.exports.push((exported.name, source, local.start));
        }
        Ok(())
    }
}
