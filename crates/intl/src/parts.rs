//! Formatted text that remembers what each stretch of it is, for `formatToParts`.

use glowplug_vm::for_builtins::{Completion, JsString, Object, Value, Vm};

pub(crate) const LITERAL: &str = "literal";

/// The tags of the parts of a range.
pub(crate) const START_RANGE: Option<&str> = Some("startRange");
pub(crate) const END_RANGE: Option<&str> = Some("endRange");
pub(crate) const SHARED: Option<&str> = Some("shared");

/// Room for nearly any date or number.
const USUAL_LENGTH: usize = 64;

struct Span {
    kind: &'static str,
    tag: Option<&'static str>,
    end: usize,
}

pub(crate) struct Parts {
    pub text: String,
    /// `None` if only the text is wanted.
    spans: Option<Vec<Span>>,
    /// The `source` or `unit` of the parts that are pushed from now on.
    pub tag: Option<&'static str>,
}

/// Spaces and the marks of direction, which belong to no field.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}' | '\u{61c}')
}

impl Parts {
    pub fn new(keeps_spans: bool) -> Parts {
        Parts { text: String::with_capacity(USUAL_LENGTH), spans: keeps_spans.then(Vec::new), tag: None }
    }

    /// Joins the part before it, if that is of the same kind.
    pub fn push(&mut self, kind: &'static str, text: &str) {
        self.text.push_str(text);
        let Some(spans) = self.spans.as_mut().filter(|_| !text.is_empty()) else { return };
        match spans.last_mut() {
            Some(last) if last.kind == kind && last.tag == self.tag => last.end = self.text.len(),
            _ => spans.push(Span { kind, tag: self.tag, end: self.text.len() }),
        }
    }

    /// Any padding at either end is a literal.
    pub fn push_padded(&mut self, kind: &'static str, text: &str) {
        if self.spans.is_none() {
            return self.text.push_str(text);
        }
        let (before, rest) = text.split_at(text.len() - text.trim_start_matches(is_padding).len());
        let (middle, after) = rest.split_at(rest.trim_end_matches(is_padding).len());
        self.push(LITERAL, before);
        self.push(kind, middle);
        self.push(LITERAL, after);
    }

    /// Pushes a template such as `{0} km`. Its own text is of `kind`, and `fill` is given the number of each hole.
    pub fn fill(&mut self, template: &str, kind: &'static str, fill: &mut dyn FnMut(&mut Parts, u8)) {
        let mut rest = template;
        while let Some(at) = rest.bytes().position(|byte| byte == b'{')
            && let [b'{', digit @ b'0'..=b'9', b'}', ..] = rest.as_bytes()[at..]
        {
            self.push_padded(kind, &rest[..at]);
            fill(self, digit - b'0');
            rest = &rest[at + "{0}".len()..];
        }
        self.push_padded(kind, rest);
    }

    pub fn append(&mut self, other: &Parts) {
        let outer = self.tag;
        match &other.spans {
            None => self.text.push_str(&other.text),
            Some(spans) => {
                let mut start = 0;
                for span in spans {
                    self.tag = span.tag;
                    self.push(span.kind, &other.text[start..span.end]);
                    start = span.end;
                }
            }
        }
        self.tag = outer;
    }

    /// A string, or an array of parts with their tags under `tag_name`.
    pub fn finish(&self, vm: &mut Vm, tag_name: &str) -> Completion {
        let Some(spans) = &self.spans else { return text(vm, &self.text) };
        let (array, mut start) = (Object::new_array(vm), 0);
        for span in spans {
            let value = text(vm, &self.text[start..span.end])?;
            let part = new_part(vm, span.kind, value)?;
            if let Some(tag) = span.tag {
                let tag = text(vm, tag)?;
                put(vm, part, tag_name, tag)?;
            }
            array.push(vm, part)?;
            start = span.end;
        }
        Ok(array.into())
    }
}

pub(crate) fn new_part(vm: &mut Vm, kind: &str, value: Value) -> Completion<Object> {
    let (part, kind) = (Object::new(vm), vm.key(kind).atom());
    put(vm, part, "type", kind.into())?;
    put(vm, part, "value", value).map(|()| part)
}

pub(crate) fn text(vm: &mut Vm, text: &str) -> Completion {
    Ok(JsString::from_text(vm, text)?.into())
}

pub(crate) fn optional_text(vm: &mut Vm, value: Option<impl AsRef<str>>) -> Completion {
    value.map_or(Ok(Value::UNDEFINED), |value| text(vm, value.as_ref()))
}

pub(crate) fn put(vm: &mut Vm, object: Object, name: &str, value: Value) -> Completion<()> {
    let key = vm.key(name);
    object.create_data_property(vm, key, value)
}

pub(crate) fn array_of_text(vm: &mut Vm, items: impl IntoIterator<Item = impl AsRef<str>>) -> Completion {
    let array = Object::new_array(vm);
    for item in items {
        let item = text(vm, item.as_ref())?;
        array.push(vm, item)?;
    }
    Ok(array.into())
}
