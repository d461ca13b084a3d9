//! The names that a CommonJS file exports, for `import { name }`. An import is linked before any code runs, so they are
//! found in the source, by the forms that Node knows: those that people write, and those that compilers emit.
//! <https://nodejs.org/api/esm.html#commonjs-namespaces>
//!
//! `words.rs` walks the source and stops at each name that is code. From the few names that can start a form, a
//! `Cursor` (`cursor.rs`) reads ahead to see whether one follows. Scopes and control flow play no part.

mod cursor;
mod words;

use cursor::Cursor;
use rustc_hash::FxHashMap;
use words::{Word, Words};

#[derive(Default)]
pub(crate) struct Exports {
    /// A name may come more than once.
    pub(crate) names: Vec<String>,
    /// The specifiers of the modules whose names it has too.
    pub(crate) reexports: Vec<String>,
}

pub(crate) fn scan(source: &str) -> Exports {
    let mut scan = Scan::default();
    for word in Words::of(source) {
        scan.visit(word);
    }
    scan.found
}

/// The specifiers that are written out in an `import`, an `export` or a call of `require` or `require.resolve`, and in a
/// URL that is given to `Worker` or `fork`.
pub(crate) fn specifiers(source: &str) -> Vec<String> {
    let named = |Word { text, after, is_property, .. }: Word| {
        let after = Cursor::new(after);
        let (specifier, _) = match text {
            "Worker" | "fork" => {
                let (url, rest) = after.read("( new URL (")?.string()?;
                // A URL is relative without a leading dot, and a specifier is not.
                return rest.read(", import . meta . url").map(|_| format!("./{url}"));
            }
            _ if is_property => return None,
            "require" => after.skip(". resolve").read("(")?.string()?,
            "import" => after.skip(". meta . resolve").skip("(").string()?,
            "from" => after.string()?,
            _ => return None,
        };
        Some(specifier)
    };
    Words::of(source).filter_map(named).collect()
}

#[derive(Default)]
struct Scan<'a> {
    found: Exports,
    /// The specifier that each variable of the top level was required by.
    required: FxHashMap<&'a str, String>,
}

/// A method gives `None` at the point where the source stops matching its form.
impl<'a> Scan<'a> {
    fn visit(&mut self, Word { text, after, is_property, is_top_level }: Word<'a>) -> Option<()> {
        let after = Cursor::new(after);
        match text {
            // TypeScript's helpers may be properties of `tslib`.
            "__export" | "__exportStar" if is_top_level => self.reexport(after.read("(")?).map(drop),
            _ if is_property => None,
            "exports" => self.assigned_property(after),
            "module" => {
                let after = after.read(". exports")?;
                self.assigned_property(after).or_else(|| self.assigned_whole(after))
            }
            "Object" if is_top_level => self.defined_property(after).or_else(|| self.copying_loop(after)),
            "Object" => self.defined_property(after),
            "var" | "let" | "const" if is_top_level => self.required_variable(after),
            _ => None,
        }
    }

    /// `exports.name =` or `exports["name"] =`
    fn assigned_property(&mut self, at: Cursor) -> Option<()> {
        let (name, at) = match at.read(".") {
            Some(at) => at.name().map(|(name, at)| (name.into(), at))?,
            None => at.read("[")?.string().and_then(|(name, at)| Some((name, at.read("]")?)))?,
        };
        at.read("=").map(|_| self.found.names.push(name))
    }

    /// `module.exports = require("other")` or `module.exports = { … }`. Of several, only the last re-exports.
    fn assigned_whole(&mut self, at: Cursor) -> Option<()> {
        let at = at.read("=")?;
        self.found.reexports.clear();
        let Some(mut at) = at.read("{") else { return self.reexport(at).map(drop) };
        loop {
            at = self.member(at)?.read(",")?;
        }
    }

    /// A member of an object literal. Reading ends at the first value that is more than a name.
    fn member<'c>(&mut self, at: Cursor<'c>) -> Option<Cursor<'c>> {
        if let Some(spread) = at.read("...") {
            return self.reexport(spread).or_else(|| spread.read("NAME"));
        }
        if at.read("get NAME (").is_some() {
            return None;
        }
        let (name, at) = match at.name() {
            Some((name, at)) if at.read(":").is_none() => (name.into(), at),
            Some((name, at)) => (name.into(), at.read(": NAME")?),
            None => at.string().and_then(|(name, at)| Some((name, at.read(": NAME")?)))?,
        };
        self.found.names.push(name);
        Some(at)
    }

    fn reexport<'c>(&mut self, at: Cursor<'c>) -> Option<Cursor<'c>> {
        let (specifier, at) = required_specifier(at)?;
        self.found.reexports.push(specifier);
        Some(at)
    }

    /// `Object.defineProperty(exports, "name", …)`, with a value, or a getter too simple to have an effect.
    fn defined_property(&mut self, at: Cursor) -> Option<()> {
        let (name, at) = at.read(". defineProperty ( EXPORTS ,")?.string()?;
        let at = at.read(", {")?.skip("enumerable : true ,");
        if at.read("value :").is_none() {
            let returned = getter_start(at)?.read("NAME")?;
            returned.read(". NAME").or_else(|| returned.read("[ STRING ]")).unwrap_or(returned).read(GETTER_END)?;
        }
        self.found.names.push(name);
        Some(())
    }

    /// `var other = require("other")`, which Babel may wrap in a helper.
    fn required_variable(&mut self, at: Cursor<'a>) -> Option<()> {
        let (variable, at) = at.name()?;
        let (specifier, _) = required_specifier(at.read("=")?.skip("_interopRequireWildcard ("))?;
        self.required.insert(variable, specifier);
        Some(())
    }

    /// `Object.keys(other).forEach(function (key) { … })`, which Babel and Rollup make of `export *`.
    fn copying_loop(&mut self, at: Cursor) -> Option<()> {
        let (source, at) = at.read(". keys (")?.name()?;
        let specifier = self.required.get(source)?;
        let (key, at) = at.read(") . forEach ( function (")?.name()?;
        let at = at.read(&format!(") {{ if ( {key}"))?;
        let at = if let Some(at) = at.read(&format!("=== 'default' || {key} === '__esModule' ) return ;?")) {
            let own_test = at.read("if (").and_then(|test| own_property_test(test, key)?.read(") return ;?"));
            let same_value = format!("if ( {key} in EXPORTS && EXPORTS [ {key} ] === {source} [ {key} ] ) return ;?");
            own_test.unwrap_or(at).skip(&same_value)
        } else {
            let at = at.read("!== 'default'")?;
            at.read("&& !").and_then(|test| own_property_test(test, key)).unwrap_or(at).read(")")?
        };
        let copied = at.read(&format!("EXPORTS [ {key} ] = {source} [ {key} ]")).or_else(|| {
            let at = at.read(&format!("Object . defineProperty ( EXPORTS , {key} , {{ enumerable : true ,"))?;
            getter_start(at)?.read(&format!("{source} [ {key} ] {GETTER_END}"))
        });
        copied?.read(";? } )").map(|_| self.found.reexports.push(specifier.clone()))
    }
}

/// From the end of what a getter returns to the end of the call of `defineProperty`.
const GETTER_END: &str = ";? } ,? } )";

/// Reads up to what the getter returns.
fn getter_start(at: Cursor) -> Option<Cursor> {
    at.read("get")?.skip(": function NAME?").read("( ) { return")
}

fn own_property_test<'a>(at: Cursor<'a>, key: &str) -> Option<Cursor<'a>> {
    let at = at.read("NAME")?.skip(". prototype").read(". hasOwnProperty")?;
    at.read(". call ( NAME ,").or_else(|| at.read("("))?.read(key)?.read(")")
}

fn required_specifier(at: Cursor) -> Option<(String, Cursor)> {
    let (specifier, at) = at.read("require (")?.string()?;
    Some((specifier, at.read(")")?))
}
