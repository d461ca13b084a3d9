//! The paths that a module makes from its own location, which tell an executable's build what data the module reads.
//!
//! It works out expressions such as `path.join(__dirname, "..", "data", name)` as far as they are literal, and follows them
//! through the file's variables, and through helpers such as `const at = (name) => join(__dirname, name)`. A path from anywhere
//! else, such as the working folder, is never found. Scopes play no part.

use super::cursor::Cursor;
use super::words::{Word, Words};
use rustc_hash::FxHashMap;

/// No real path is made by calls nested more deeply than this, or is longer.
const MAX_NESTING: usize = 8;
const MAX_PATH_LENGTH: usize = libc::PATH_MAX as usize;

#[derive(Clone)]
pub(crate) struct Place {
    /// It is absolute, and may have `.` and `..` in it.
    pub(crate) path: String,
    /// The rest of the path is computed when the program runs.
    pub(crate) is_prefix: bool,
    /// The variable that the rest starts with.
    rest: Option<String>,
}

impl Place {
    fn whole(path: String) -> Place {
        Place { path, is_prefix: false, rest: None }
    }

    /// Adds the literal text at `at`. The cursor is missing if anything else is there or follows it.
    fn append<'a>(&mut self, at: Cursor<'a>) -> Option<Cursor<'a>> {
        let (text, after) = at.literal_start().unwrap_or_default();
        self.path += &text;
        let computed = after.map_or_else(|| at.first_substitution().or(Some(at)), |after| after.read("+"));
        self.rest = computed.and_then(|at| at.skip("...").name()).map(|(name, _)| name.into());
        let after = after.filter(|after| after.read("+").is_none());
        self.is_prefix = after.is_none();
        after
    }
}

/// A place, and the end of its expression if all of that was understood.
type Reading<'a> = (Place, Option<Cursor<'a>>);

pub(crate) fn places(source: &str, file: &str) -> Vec<Place> {
    let mut scan = Scan { file, ..Scan::default() };
    // The first pass finds the helpers, which may be called above their declarations.
    for word in Words::of(source) {
        scan.note_helper(word);
    }
    scan.variables.clear();
    Words::of(source).filter_map(|word| scan.visit(word)).collect()
}

#[derive(Default)]
struct Scan<'a> {
    file: &'a str,
    variables: FxHashMap<&'a str, Place>,
    /// The name and the first parameter of the function that was last declared.
    function: Option<(&'a str, &'a str)>,
    /// The functions that add their first argument to a path.
    helpers: FxHashMap<&'a str, Place>,
}

impl<'a> Scan<'a> {
    fn note_helper(&mut self, word: Word<'a>) -> Option<()> {
        let after = Cursor::new(word.after);
        let declared = match word.text {
            "function" => after.name().and_then(|(name, at)| Some((name, at.read("(")?))),
            "var" | "let" | "const" => after.name().and_then(|(name, at)| {
                let value = at.read("= async? function?")?;
                Some((name, value.read("(").or(value.read("NAME =>").and(Some(value)))?))
            }),
            _ => None,
        };
        if let Some((name, parameters)) = declared {
            self.function = parameters.skip("...").name().map(|(parameter, _)| (name, parameter));
        }
        let (place, (name, parameter)) = (self.visit(word)?, self.function?);
        if place.rest? == parameter && place.path.len() <= MAX_PATH_LENGTH {
            self.helpers.insert(name, Place::whole(place.path));
        }
        Some(())
    }

    fn visit(&mut self, Word { text, after, is_property, .. }: Word<'a>) -> Option<Place> {
        let after = Cursor::new(after);
        match text {
            "join" | "resolve" => {}
            _ if is_property => return None,
            "var" | "let" | "const" => {
                let (name, after) = after.name()?;
                match self.expression(after.read("=")?, 0) {
                    Some((place, Some(_))) if place.path.len() <= MAX_PATH_LENGTH => self.variables.insert(name, place),
                    _ => self.variables.remove(name),
                };
                return None;
            }
            "require" | "import" if after.read("(").is_some() => {
                return self.relative(after.read("(")?).filter(|place| place.is_prefix);
            }
            _ => {}
        }
        let (mut place, after) = self.starting_with(text, after, 0)?;
        // It may be the start of a template, as in `${__dirname}/data`.
        if let Some((text, after)) = after.and_then(Cursor::template_rest) {
            place = Place { path: place.path + &text, is_prefix: after.is_none(), rest: None };
        }
        Some(place)
    }

    fn expression(&self, at: Cursor<'a>, depth: usize) -> Option<Reading<'a>> {
        // These functions may be properties of their module, whatever that is called.
        let is_function = |(name, _): &(&str, Cursor)| ["join", "resolve", "dirname", "fileURLToPath"].contains(name);
        let (name, after) = at.read("NAME .").and_then(Cursor::name).filter(is_function).or_else(|| at.name())?;
        (depth < MAX_NESTING).then(|| self.starting_with(name, after, depth + 1))?
    }

    fn starting_with(&self, name: &str, after: Cursor<'a>, depth: usize) -> Option<Reading<'a>> {
        let (mut place, after) = self.operand(name, after, depth)?;
        let after = after.and_then(|after| after.read("+").map_or(Some(after), |added| place.append(added)));
        Some((place, after))
    }

    fn operand(&self, name: &str, after: Cursor<'a>, depth: usize) -> Option<Reading<'a>> {
        let own = |suffix: &str, after| Some((Place::whole(format!("{}{suffix}", self.file)), Some(after)));
        match name {
            "__dirname" => own("/..", after),
            "__filename" => own("", after),
            "import" => match after.read(". meta .")?.name()? {
                ("dirname", after) => own("/..", after),
                ("filename" | "url", after) => own("", after),
                _ => None,
            },
            "new" => self.url(after.read("URL (")?, depth),
            "join" | "resolve" | "dirname" | "fileURLToPath" => {
                let (mut place, mut after) = self.expression(after.read("(")?, depth)?;
                while let Some(argument) = after.and_then(|after| after.read(",")).filter(|at| at.read(")").is_none()) {
                    place.path.push('/');
                    after = place.append(argument);
                }
                if name == "dirname" {
                    place.path += "/..";
                }
                Some((place, after.and_then(|after| after.read(",? )"))))
            }
            _ if self.helpers.contains_key(name) => {
                let argument = after.read("(").filter(|at| at.literal_start().is_some())?;
                let mut place = self.helpers.get(name)?.clone();
                place.append(argument);
                Some((place, None))
            }
            _ => Some((self.variables.get(name)?.clone(), Some(after))),
        }
    }

    /// From the arguments of `new URL`.
    fn url(&self, at: Cursor<'a>, depth: usize) -> Option<Reading<'a>> {
        let Some(base) = at.literal_start()?.1.and_then(|after| after.read(",")) else {
            // The base lies beyond code that is not read. One that goes with `./` or `../` is nearly always the module.
            return Some((self.relative(at)?, None));
        };
        let (Place { path, .. }, after) = self.expression(base, depth)?;
        let mut place = Place::whole(if path.ends_with('/') { path } else { path + "/../" });
        place.append(at);
        Some((place, after.and_then(|after| after.read(",? )"))))
    }

    /// From a specifier that starts with a dot.
    fn relative(&self, at: Cursor<'a>) -> Option<Place> {
        at.literal_start().filter(|(text, _)| text.starts_with('.'))?;
        let mut place = Place::whole(format!("{}/../", self.file));
        place.append(at);
        Some(place)
    }
}
