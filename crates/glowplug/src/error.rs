//! What goes wrong in scripts, and where.

use crate::host::Host;
use crate::{Context, Handle, Value};
use glowplug_vm::for_builtins::{
    Attributes, Completion, Intrinsic, Kind, Object, Script, Termination, Throw, Vm, name,
};
use std::fmt;

/// What most methods of a [`Context`] give.
///
/// See [`Exception`] for an example.
pub type Result<'s, T = Value<'s>> = std::result::Result<T, Exception<'s>>;

/// A thrown value, or the unwinding of scripts that were terminated. A host function may return one to throw it.
///
/// ```
/// # glowplug::Runtime::new(Default::default())?.with(|cx| {
/// let exception = cx.eval("main.js", "let code = 7;\nthrow code").unwrap_err();
/// assert_eq!(exception.value().as_number(), Some(7.0));
/// let place = cx.location(exception).unwrap();
/// assert_eq!((&*place.script, place.line, place.column), ("main.js", 2, 1));
/// assert_eq!(cx.to_error(exception).to_string(), "main.js:2:1: 7");
/// # Ok(()) })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Exception<'s> {
    value: Value<'s>,
    pub(crate) place: Option<(Script, u32)>,
}

impl<'s> Exception<'s> {
    /// `undefined` for a termination.
    ///
    /// See [`Exception`] for an example.
    pub fn value(self) -> Value<'s> {
        self.value
    }
}

impl<'s> From<Value<'s>> for Exception<'s> {
    fn from(value: Value<'s>) -> Exception<'s> {
        Exception { value, place: None }
    }
}

/// A place in a script's source.
///
/// See [`Exception`] for an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The name that the script was given.
    pub script: String,
    /// From one.
    pub line: u32,
    /// From one, in UTF-16 units.
    pub column: u32,
    /// The text of the line, as what comes before the column and what comes from it on.
    pub text: [String; 2],
}

/// Why a call into a runtime failed. The runtime can be used again, unless its heap was too full even to stop cleanly.
///
/// ```
/// # let mut runtime = glowplug::Runtime::new(Default::default())?;
/// use glowplug::ErrorKind;
///
/// let mut kind_of = |source| runtime.eval::<()>("main.js", source).unwrap_err().kind;
/// assert_eq!(kind_of("throw 1"), ErrorKind::Thrown);
/// assert_eq!(kind_of("(function again() { try { again() } catch {} })()"), ErrorKind::StackLimit);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A script or a host function threw, or the source has a syntax error.
    Thrown,
    /// A promise was rejected with no handler, and [`Runtime::on_unhandled_rejection`](crate::Runtime::on_unhandled_rejection) has no hook.
    UnhandledRejection,
    /// A promise is pending, and no job or future is left that could settle it.
    Stalled,
    /// See [`InterruptHandle::terminate`](crate::InterruptHandle::terminate).
    Interrupted,
    /// See [`Runtime::set_deadline`](crate::Runtime::set_deadline).
    TimedOut,
    /// See [`Options::heap_limit`](crate::Options::heap_limit).
    HeapLimit,
    /// See [`Options::stack_size`](crate::Options::stack_size).
    StackLimit,
}

/// One of the standard classes of errors. See [`Context::error_of_type`] for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorType {
    Error,
    RangeError,
    SyntaxError,
    TypeError,
}

/// An [`Exception`] as plain data.
///
/// ```
/// let mut runtime = glowplug::Runtime::new(Default::default())?;
/// let error = runtime.eval::<()>("main.js", "function fail() { null.x }\nfail()").unwrap_err();
/// assert!(error.message.starts_with("TypeError: Cannot read properties of null (reading 'x')\n    at fail (main.js:1:24)"));
/// assert_eq!(error.location.map(|place| place.line), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    /// What sort of failure it is.
    pub kind: ErrorKind,
    /// An error's `stack`, or any other value as a string. A plain object shows its first properties.
    pub message: String,
    /// Where it was thrown, or where a limit stopped the script. For a rejection, it is where the error was made.
    pub location: Option<Location>,
    object: Option<Box<ThrownObject>>,
}

#[derive(Clone, Debug)]
struct ThrownObject {
    handle: Handle,
    cause: Option<Error>,
}

/// A chain of causes may be a ring.
const MAX_CAUSES: u32 = 8;
const MAX_PROPERTIES_SHOWN: usize = 8;

impl Error {
    /// What was thrown, if that is an object. It lives as long as this does.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let error = runtime.eval::<()>("main.js", "throw { status: 404, cause: new RangeError('far') }").unwrap_err();
    /// let status = runtime.with(|cx| {
    ///     let thrown = cx.open(error.thrown_object().unwrap())?;
    ///     Ok(cx.get(thrown, "status")?.as_number())
    /// })?;
    /// assert_eq!(status, Some(404.0));
    /// assert!(error.cause().is_some_and(|cause| cause.message.starts_with("RangeError: far")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn thrown_object(&self) -> Option<&Handle> {
        Some(&self.object.as_ref()?.handle)
    }

    /// The thrown object's `cause`, which is also this error's `source`. Formatting with `{:#}` shows the whole chain.
    ///
    /// See [`Error::thrown_object`] for an example.
    pub fn cause(&self) -> Option<&Error> {
        self.object.as_ref()?.cause.as_ref()
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Error {
        let message = match kind {
            ErrorKind::Thrown => "a script threw",
            ErrorKind::UnhandledRejection => "a promise was rejected with no handler",
            ErrorKind::Stalled => "the promise is pending, and nothing is left that could settle it",
            ErrorKind::Interrupted => "interrupted",
            ErrorKind::TimedOut => "the deadline has passed",
            ErrorKind::HeapLimit => "out of memory: the heap reached its limit",
            ErrorKind::StackLimit => "the stack reached its limit",
        };
        Error { kind, message: message.into(), location: None, object: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Location { script, line, column, .. }) = &self.location {
            write!(out, "{script}:{line}:{column}: ")?;
        }
        out.write_str(&self.message)?;
        self.cause().filter(|_| out.alternate()).map_or(Ok(()), |cause| write!(out, "\nCaused by: {cause:#}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause()?)
    }
}

/// The engine takes a name or a message to be short, and copies it in a way that cannot fail: one that does not fit would spend
/// the runtime. A host's may be of any length.
#[inline]
pub(crate) fn make_room_for(vm: &mut Vm, text: &str) -> Completion<()> {
    const SHORT: usize = 1 << 10;
    if text.len() <= SHORT {
        return Ok(());
    }
    vm.ensure_room(if text.is_ascii() { text.len() } else { 2 * text.len() })
}

pub(crate) fn throw(vm: &mut Vm, prototype: Intrinsic, message: &str) -> Throw {
    make_room_for(vm, message).map_or_else(|throw| throw, |()| vm.throw_error(prototype, message))
}

pub(crate) fn locate(vm: &mut Vm, script: Script, position: u32) -> Completion<Location> {
    let place = script.line_and_column(vm, position)?;
    let text = script.line_at(vm, position).map(|part| part.to_rust());
    Ok(Location { script: script.name(vm).to_rust(vm), line: place.line, column: place.column, text })
}

impl<'s> Context<'s> {
    /// Takes over the pending exception.
    pub(crate) fn caught(&mut self, _: Throw) -> Exception<'s> {
        let (value, place) = (self.vm.take_exception(), self.vm.thrown_at());
        self.exception(value, place)
    }

    pub(crate) fn exception(
        &mut self,
        value: glowplug_vm::for_builtins::Value,
        place: Option<(Script, u32)>,
    ) -> Exception<'s> {
        if let Some((script, _)) = place {
            self.root(glowplug_vm::for_builtins::Value::cell(script));
        }
        Exception { value: self.root(value), place }
    }

    fn new_error(&mut self, prototype: Intrinsic, message: &str) -> Exception<'s> {
        self.value(|vm| make_room_for(vm, message).and_then(|()| vm.new_error(prototype, message)))
            .map_or_else(|failure| failure, Exception::from)
    }

    /// A new `Error`, for a host function to return.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let check = cx.function("check", |cx, call| match call.arg(0).as_number() {
    ///     None => Err(cx.type_error("not a number")),
    ///     Some(..0.0) => Err(cx.error("negative")),
    ///     Some(_) => Ok(call.arg(0)),
    /// })?;
    /// let attempt = cx.eval("try.js", "(check, value) => { try { check(value) } catch (error) { return `${error}` } }")?;
    /// assert_eq!(cx.apply::<String>(attempt, (check, -1))?, "Error: negative");
    /// assert_eq!(cx.apply::<String>(attempt, (check, "1"))?, "TypeError: not a number");
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn error(&mut self, message: &str) -> Exception<'s> {
        self.new_error(Intrinsic::ErrorPrototype, message)
    }

    /// A new `TypeError`.
    ///
    /// See [`Context::error`] for an example.
    pub fn type_error(&mut self, message: &str) -> Exception<'s> {
        self.new_error(Intrinsic::TypeErrorPrototype, message)
    }

    /// The same, for a `RangeError`.
    ///
    /// See [`Context::error`] for an example.
    pub fn range_error(&mut self, message: &str) -> Exception<'s> {
        self.new_error(Intrinsic::RangeErrorPrototype, message)
    }

    /// A new error whose message is a value. It calls no constructor, so it works while scripts are being terminated.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let message = cx.string("too far")?;
    /// let error = cx.error_of_type(glowplug::ErrorType::RangeError, message)?;
    /// assert_eq!(cx.to_string(error)?, "RangeError: too far");
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn error_of_type(&mut self, class: ErrorType, message: Value<'s>) -> Result<'s> {
        let prototype = match class {
            ErrorType::Error => Intrinsic::ErrorPrototype,
            ErrorType::RangeError => Intrinsic::RangeErrorPrototype,
            ErrorType::SyntaxError => Intrinsic::SyntaxErrorPrototype,
            ErrorType::TypeError => Intrinsic::TypeErrorPrototype,
        };
        self.value(|vm| {
            let (message, error) = (message.raw.to_string(vm)?, Object::of_kind(vm, Kind::Error, prototype)?);
            error.capture_stack(vm, None)?;
            error.define(vm, name::message, message, Attributes::HIDDEN).map(|()| error)
        })
    }

    /// Why scripts are being terminated, if they are. None can run until [`Runtime::with`](crate::Runtime::with) returns.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let outcome = runtime.with(|cx| {
    ///     assert!(cx.eval("deep.js", "(function again() { again() })()").is_err());
    ///     assert_eq!(cx.termination(), Some(glowplug::ErrorKind::StackLimit));
    ///     Ok(())
    /// });
    /// assert!(outcome.is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn termination(&mut self) -> Option<ErrorKind> {
        Some(match self.vm.termination()? {
            Termination::Interrupted if Host::of(self.vm).watch.is_overdue() => ErrorKind::TimedOut,
            Termination::Interrupted | Termination::HostPanic => ErrorKind::Interrupted,
            Termination::HeapLimit => ErrorKind::HeapLimit,
            Termination::StackLimit => ErrorKind::StackLimit,
        })
    }

    /// Where the exception was thrown, or where the syntax error is. For a rejection's reason, it is where the error was made.
    ///
    /// See [`Exception`] for an example.
    pub fn location(&mut self, exception: Exception<'s>) -> Option<Location> {
        let (script, position) = self.best_place(exception)?;
        self.run(|vm| locate(vm, script, position)).ok()
    }

    /// Where the last exception was thrown, even if a script has caught it.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.eval("main.js", "try {\n  throw 1\n} catch {}")?;
    /// assert_eq!(cx.last_throw_location().map(|place| place.line), Some(2));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn last_throw_location(&mut self) -> Option<Location> {
        self.location(Exception { value: Value::UNDEFINED, place: self.vm.thrown_at() })
    }

    /// The exception as plain data. Reading its `stack` or its `cause` may run a script.
    ///
    /// See [`Exception`] for an example.
    pub fn to_error(&mut self, exception: Exception<'s>) -> Error {
        if let Some(kind) = self.termination() {
            return kind.into();
        }
        self.error_with_causes(exception, MAX_CAUSES)
    }

    fn error_with_causes(&mut self, exception: Exception<'s>, most_causes: u32) -> Error {
        let (thrown, location) = (exception.value, self.location(exception));
        let message = self.message_of(thrown).unwrap_or_else(|_| self.display(thrown));
        let object = thrown.is_object().then(|| {
            let cause = self.get(thrown, "cause").ok().filter(|&cause| cause != Value::UNDEFINED && most_causes > 0);
            let cause = cause.map(|cause| self.error_with_causes(cause.into(), most_causes - 1));
            Box::new(ThrownObject { handle: self.keep(thrown), cause })
        });
        Error { kind: ErrorKind::Thrown, message, location, object }
    }

    fn message_of(&mut self, thrown: Value<'s>) -> Result<'s, String> {
        let stack = thrown.is_object().then(|| self.get(thrown, "stack")).transpose()?;
        let text = self.to_string(stack.filter(|stack| stack.is_string()).unwrap_or(thrown))?;
        if text != "[object Object]" || !thrown.is_object() {
            return Ok(text);
        }
        let mut shown = Vec::new();
        for key in self.keys(thrown)?.into_iter().take(MAX_PROPERTIES_SHOWN) {
            let value = self.get_keyed(thrown, key)?;
            shown.push(format!("{}: {}", self.to_string(key)?, value.raw.describe(self.vm)));
        }
        Ok(format!("{{ {} }}", shown.join(", ")))
    }
}
