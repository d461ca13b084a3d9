//! One frame of a stack trace: its line of text, and the object that `Error.prepareStackTrace` is given for it.
//! <https://v8.dev/docs/stack-trace-api>

use crate::support::{new_constructor, this_of_kind};
use glowplug_vm::for_builtins::{
    Call, Cell, Code, Completion, Intrinsic, JsString, Kind, LineAndColumn, Native, Object, Script, StackFrame, Value,
    Values, Vm, name, symbol,
};

const FRAMES: u32 = 0;
const INDEX: u32 = 1;

pub(super) static CONSTRUCTOR: [Native; 1] =
    [Native::constructor("CallSite", 0, |vm, _| Err(vm.type_error("Unsupported: CallSite cannot be constructed")))];

macro_rules! methods {
    ($($name:literal: |$vm:ident, $site:ident| $body:expr,)*) => {
        [$(Native::method($name, 0, |$vm, call| {
            let $site = this_site($vm, call)?;
            Ok($body.into())
        }),)*]
    };
}

pub(super) static METHODS: [Native; 21] = methods! {
    "getColumnNumber": |vm, site| site.place(vm)?.map_or(Value::NULL, |place| place.column.into()),
    "getEnclosingColumnNumber": |vm, site| site.function_place(vm)?.map_or(Value::NULL, |place| place.column.into()),
    "getEnclosingLineNumber": |vm, site| site.function_place(vm)?.map_or(Value::NULL, |place| place.line.into()),
    "getEvalOrigin": |vm, site| site.eval_origin(vm)?.map_or(Value::UNDEFINED, |text| JsString::new(vm, &text).into()),
    "getFileName": |vm, site| site.file_name(vm),
    "getFunction": |vm, site| site.unless_strict(vm, site.0.function.into()),
    "getFunctionName": |vm, site| site.function_name(vm).map_or(Value::NULL, |text| JsString::new(vm, &text).into()),
    "getLineNumber": |vm, site| site.place(vm)?.map_or(Value::NULL, |place| place.line.into()),
    "getMethodName": |vm, site| site.method_name(vm).map_or(Value::NULL, |text| JsString::new(vm, &text).into()),
    "getPosition": |vm, site| site.0.source_position(vm).map_or(0, |(_, position)| position),
    "getPromiseIndex": |vm, _site| Value::NULL,
    "getScriptNameOrSourceURL": |vm, site| site.file_name(vm),
    "getThis": |vm, site| site.unless_strict(vm, site.0.this),
    "getTypeName": |vm, site| site.type_name(vm).map_or(Value::NULL, |text| JsString::new(vm, &text).into()),
    "isAsync": |vm, site| site.0.is_async,
    "isConstructor": |vm, site| site.0.is_construction,
    "isEval": |vm, site| site.is_eval(vm),
    "isNative": |vm, _site| false,
    "isPromiseAll": |vm, _site| false,
    "isToplevel": |vm, site| site.is_top_level(vm),
    "toString": |vm, site| site.describe(vm).map(|text| JsString::new(vm, &text))?,
};

/// An array with an object for each frame.
pub(super) fn list(vm: &mut Vm, frames: Values) -> Completion<Object> {
    // Few programs ever see one, so the prototype is filled on first use.
    let prototype = vm.intrinsic(Intrinsic::CallSitePrototype);
    if prototype.shape(vm).count(vm) == 0 {
        new_constructor(vm, &CONSTRUCTOR[0], Intrinsic::CallSitePrototype)?;
        prototype.install(vm, &METHODS)?;
    }
    let sites = Object::new_array(vm);
    while StackFrame::from_captured(vm, frames, sites.array_length(vm)).is_some() {
        let site = Object::create(vm, Kind::CallSite, Some(prototype))?;
        site.set_internal(vm, FRAMES, Value::cell(frames));
        site.set_word(vm, INDEX, sites.array_length(vm).into());
        sites.push(vm, site)?;
    }
    Ok(sites)
}

fn this_site(vm: &mut Vm, call: Call) -> Completion<CallSite> {
    let site = this_of_kind(vm, call, Kind::CallSite, "CallSite")?;
    let frame = StackFrame::from_captured(vm, site.internal(vm, FRAMES).assume(), site.word(vm, INDEX) as u32);
    frame.map(CallSite).ok_or_else(|| vm.type_error("The call site has no frame"))
}

#[derive(Clone, Copy)]
pub(super) struct CallSite(pub(super) StackFrame);

impl CallSite {
    fn code(self, vm: &Vm) -> Code {
        self.0.function.code(vm)
    }

    fn script(self, vm: &Vm) -> Option<Script> {
        self.code(vm).script(vm).filter(|script| !script.has(vm, Script::BUILT_IN))
    }

    fn is_eval(self, vm: &Vm) -> bool {
        self.script(vm).is_some_and(|script| script.has(vm, Script::EVAL))
    }

    fn file_name(self, vm: &Vm) -> Value {
        match self.script(vm) {
            Some(_) if self.is_eval(vm) => Value::UNDEFINED,
            Some(script) => script.name(vm).into(),
            None => Value::NULL,
        }
    }

    fn eval_origin(self, vm: &mut Vm) -> Completion<Option<String>> {
        let Some(script) = self.script(vm).filter(|_| self.is_eval(vm)) else { return Ok(None) };
        let Some((code, caller)) = script.caller(vm).and_then(|code| Some((code, code.script(vm)?))) else {
            return Ok(Some("eval at <anonymous>".into()));
        };
        let position = code.source_position(vm, script.caller_position(vm)).position;
        let function = Some(code.name(vm).to_rust(vm)).filter(|name| !name.is_empty());
        let LineAndColumn { line, column } = caller.line_and_column(vm, position)?;
        let file = if caller.has(vm, Script::EVAL) { "<anonymous>".into() } else { caller.name(vm).to_rust(vm) };
        Ok(Some(format!("eval at {} ({file}:{line}:{column})", function.as_deref().unwrap_or("<anonymous>"))))
    }

    fn place(self, vm: &mut Vm) -> Completion<Option<LineAndColumn>> {
        self.0.source_position(vm).map(|(script, position)| script.line_and_column(vm, position)).transpose()
    }

    fn function_place(self, vm: &mut Vm) -> Completion<Option<LineAndColumn>> {
        self.script(vm).map(|script| script.line_and_column(vm, self.code(vm).start(vm))).transpose()
    }

    fn unless_strict(self, vm: &Vm, value: Value) -> Value {
        if self.code(vm).has(vm, Code::STRICT) { Value::UNDEFINED } else { value }
    }

    fn is_top_level(self, vm: &Vm) -> bool {
        self.0.this.is_nullish() || self.0.this == self.code(vm).realm(vm).global(vm).into()
    }

    fn is_method_call(self, vm: &Vm) -> bool {
        !self.0.is_construction && !self.is_top_level(vm)
    }

    fn function_name(self, vm: &mut Vm) -> Option<String> {
        if self.code(vm).foreign_index(vm).is_some() {
            return Some(self.code(vm).name(vm).to_rust(vm)).filter(|name| !name.is_empty());
        }
        shown_name(vm, self.0.function.object()).or_else(|| self.is_eval(vm).then(|| "eval".into()))
    }

    fn type_name(self, vm: &mut Vm) -> Option<String> {
        let receiver = self.0.this.lookup_start(vm).filter(|_| self.is_method_call(vm))?;
        if receiver.is(vm, Kind::Proxy) {
            return Some("Proxy".into());
        }
        if receiver.as_function(vm).is_some()
            && let Some(function_name) = shown_name(vm, receiver)
        {
            return Some(function_name);
        }
        let constructor_name = receiver.constructor_name(vm);
        let tag = receiver.peek(vm, symbol::toStringTag).and_then(Value::as_string);
        Some(tag.filter(|_| constructor_name == "Object").map_or(constructor_name, |tag| tag.to_rust(vm)))
    }

    /// The key under which the receiver has the function: the function's name, or else the only enumerable one.
    fn method_name(self, vm: &mut Vm) -> Option<String> {
        /// Searching a larger table for each frame would make errors slow.
        const MOST_PROPERTIES: u32 = 1024;
        let (receiver, function) = (self.0.this.lookup_start(vm)?, self.0.function.object());
        let own_name = name_of(vm, function);
        let bare_name = own_name.strip_prefix("get ").or(own_name.strip_prefix("set "));
        let key = vm.key(&own_name);
        if bare_name.is_some() || receiver.peek(vm, key) == Some(function.into()) {
            return Some(bare_name.unwrap_or(&own_name).into());
        }
        let chain = std::iter::successors(Some(receiver), |object| object.shape(vm).prototype(vm));
        let mut keys = chain.filter(|object| object.shape(vm).count(vm) <= MOST_PROPERTIES).flat_map(|object| {
            let vm = &*vm;
            object.shape(vm).properties(vm).into_iter().filter_map(move |(key, slot)| {
                let holds_it = slot.attributes.enumerable() && object.property_at(vm, slot).value == function.into();
                key.as_atom().filter(|_| holds_it)
            })
        });
        let first = keys.next()?;
        keys.all(|key| key == first).then(|| first.to_rust(vm))
    }

    fn location(self, vm: &mut Vm) -> Completion<String> {
        let Some((script, LineAndColumn { line, column })) = self.script(vm).zip(self.place(vm)?) else {
            return Ok("<anonymous>".into());
        };
        if let Some(index) = self.code(vm).foreign_index(vm) {
            return Ok(format!("{}:wasm-function[{index}]:{:#x}", script.name(vm).to_rust(vm), column - 1));
        }
        let file = match self.eval_origin(vm)? {
            Some(origin) => format!("{origin}, <anonymous>"),
            None if script.name(vm).is_empty(vm) => "<anonymous>".into(),
            None => script.name(vm).to_rust(vm),
        };
        Ok(format!("{file}:{line}:{column}"))
    }

    /// What follows "at" in a stack trace.
    pub(super) fn describe(self, vm: &mut Vm) -> Completion<String> {
        let call = self.describe_call(vm)?;
        Ok(if self.0.is_async { format!("async {call}") } else { call })
    }

    fn describe_call(self, vm: &mut Vm) -> Completion<String> {
        let (location, function) = (self.location(vm)?, self.function_name(vm));
        let caller = match (self.type_name(vm), function) {
            (Some(receiver), Some(function)) => {
                let is_identifier = function.chars().all(|letter| letter.is_alphanumeric() || "$_".contains(letter));
                let prefix = if is_identifier && function != receiver { format!("{receiver}.") } else { String::new() };
                let is_repeated = |method: &String| {
                    function.strip_suffix(method).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', ' ']))
                };
                let alias = self.method_name(vm).filter(|method| !is_repeated(method));
                format!("{prefix}{function}{}", alias.map_or(String::new(), |alias| format!(" [as {alias}]")))
            }
            (Some(receiver), None) => {
                format!("{receiver}.{}", self.method_name(vm).as_deref().unwrap_or("<anonymous>"))
            }
            (None, function) if self.0.is_construction => {
                format!("new {}", function.as_deref().unwrap_or("<anonymous>"))
            }
            (None, Some(function)) => function,
            (None, None) => return Ok(location),
        };
        Ok(format!("{caller} ({location})"))
    }
}

/// A function's `name`, found without running any script.
fn name_of(vm: &mut Vm, function: Object) -> String {
    let declared = function.as_function(vm).map_or(JsString::EMPTY, |function| function.code(vm).name(vm));
    let own = function.get_own_property(vm, name::name).ok().flatten().and_then(|own| own.value.as_string());
    own.unwrap_or(declared).to_rust(vm)
}

/// A function's `name`, or else the property that its definition is assigned to: `A.m` for `A.prototype.m = …`.
/// That is read from the source only now, so that compiling pays nothing for it.
fn shown_name(vm: &mut Vm, function: Object) -> Option<String> {
    const LONGEST_TARGET: u32 = 256;
    if let Some(name) = Some(name_of(vm, function)).filter(|name| !name.is_empty()) {
        return Some(name);
    }
    let code = function.as_function(vm)?.code(vm);
    let (source, start) = (code.script(vm)?.source(vm).units(vm), code.start(vm));
    let before = source.slice(start.saturating_sub(LONGEST_TARGET) as usize, start as usize).to_rust();
    let assigned = before.trim_end().strip_suffix('=')?.trim_end();
    let target = assigned.rsplit(|letter: char| !letter.is_alphanumeric() && !"$_.#".contains(letter)).next()?;
    let parts: Vec<&str> = target.split('.').filter(|part| !matches!(*part, "" | "this" | "prototype")).collect();
    (target.contains('.') && !parts.is_empty()).then(|| parts.join("."))
}
