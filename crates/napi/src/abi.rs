//! The types that cross between C and Rust. A value of one comes only from an addon, which has promised that it is valid or null.

use glowplug::{Exception, Value};
use std::ffi::{CStr, c_char, c_void};
use std::num::NonZeroU64;
use std::sync::{Mutex, MutexGuard, PoisonError};

macro_rules! statuses {
    ($($name:ident: $message:expr,)*) => {
        /// `napi_status`, whose numbers follow this order.
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(C)]
        #[allow(dead_code, reason = "those that are never given still have a number")]
        pub(crate) enum Status { Ok, $($name,)* }

        impl Status {
            /// Addons put these in the errors that they throw, and programs compare them.
            pub(crate) fn message(self) -> Option<&'static CStr> {
                match self {
                    Status::Ok => None,
                    $(Status::$name => Some($message),)*
                }
            }
        }
    };
}

statuses! {
    InvalidArgument: c"Invalid argument",
    ObjectExpected: c"An object was expected",
    StringExpected: c"A string was expected",
    NameExpected: c"A string or symbol was expected",
    FunctionExpected: c"A function was expected",
    NumberExpected: c"A number was expected",
    BooleanExpected: c"A boolean was expected",
    ArrayExpected: c"An array was expected",
    GenericFailure: c"Unknown failure",
    PendingException: c"An exception is pending",
    Cancelled: c"The async work item was cancelled",
    EscapeCalledTwice: c"napi_escape_handle already called on scope",
    HandleScopeMismatch: c"Invalid handle scope usage",
    CallbackScopeMismatch: c"Invalid callback scope usage",
    QueueFull: c"Thread-safe function queue is full",
    Closing: c"Thread-safe function handle is closing",
    BigIntExpected: c"A bigint was expected",
    DateExpected: c"A date was expected",
    ArrayBufferExpected: c"An arraybuffer was expected",
    DetachableArrayBufferExpected: c"A detachable arraybuffer was expected",
    WouldDeadlock: c"Main thread would deadlock",
    NoExternalBuffersAllowed: c"External buffers are not allowed",
    CannotRunScripts: c"Cannot run JavaScript",
}

/// Why a function of the API has failed.
pub(crate) enum Failure<'s> {
    Refused(Status),
    /// The exception is left pending.
    Threw(Exception<'s>, Status),
}

pub(crate) type Outcome<'s, T = ()> = Result<T, Failure<'s>>;

impl From<Status> for Failure<'_> {
    #[inline]
    fn from(status: Status) -> Self {
        Failure::Refused(status)
    }
}

impl<'s> From<Exception<'s>> for Failure<'s> {
    #[inline]
    fn from(exception: Exception<'s>) -> Self {
        Failure::Threw(exception, Status::PendingException)
    }
}

/// For the operations whose exceptions come with a status of their own.
pub(crate) fn threw<'s>(status: Status) -> impl FnOnce(Exception<'s>) -> Failure<'s> {
    move |exception| Failure::Threw(exception, status)
}

#[inline]
pub(crate) fn ensure(condition: bool, otherwise: Status) -> Result<(), Status> {
    if condition { Ok(()) } else { Err(otherwise) }
}

#[inline]
pub(crate) fn given<T>(argument: Option<T>) -> Result<T, Status> {
    argument.ok_or(Status::InvalidArgument)
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `napi_value`
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Local(Option<NonZeroU64>);

impl Local {
    pub(crate) const NONE: Local = Local(None);

    #[inline]
    pub(crate) fn optional<'s>(self) -> Option<Value<'s>> {
        // SAFETY: an addon uses a value only in its runtime, and while the scope that it came from is open.
        self.0.map(|word| unsafe { Value::from_word(word) })
    }

    #[inline]
    pub(crate) fn get<'s>(self) -> Result<Value<'s>, Status> {
        given(self.optional())
    }
}

impl From<Value<'_>> for Local {
    #[inline]
    fn from(value: Value) -> Local {
        Local(Some(value.to_word()))
    }
}

/// A `void*` that means something only to the addon.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Data(pub(crate) *mut c_void);

// SAFETY: it is never followed here, only handed back.
unsafe impl Send for Data {}
// SAFETY: as above.
unsafe impl Sync for Data {}

impl Data {
    pub(crate) const NULL: Data = Data(std::ptr::null_mut());

    pub(crate) fn at(address: usize) -> Data {
        Data(std::ptr::with_exposed_provenance_mut(address))
    }

    pub(crate) fn address(self) -> usize {
        self.0.expose_provenance()
    }
}

/// Where the addon wants a result, or an array of them.
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    #[inline]
    pub(crate) fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    /// For a function that must refuse a missing place before it has any effect.
    #[inline]
    pub(crate) fn require(&self) -> Result<(), Status> {
        ensure(self.is_wanted(), Status::InvalidArgument)
    }

    /// Stores a result that the addon need not ask for.
    #[inline]
    pub(crate) fn offer(&self, value: impl Into<T>) {
        if self.is_wanted() {
            // SAFETY: the addon has given a place for a `T`.
            unsafe { self.0.write(value.into()) };
        }
    }

    #[inline]
    pub(crate) fn set<'s>(&self, value: impl Into<T>) -> Outcome<'s> {
        self.require()?;
        self.offer(value);
        Ok(())
    }

    /// # Safety
    /// The parameter is one that the addon fills in before the call.
    #[inline]
    pub(crate) unsafe fn read(&self) -> Result<T, Status> {
        // SAFETY: the caller's promise.
        self.require().map(|()| unsafe { self.0.read() })
    }

    /// # Safety
    /// The addon has said that there is room for `count` items. `T` is plain data.
    #[inline]
    pub(crate) unsafe fn room(&mut self, count: usize) -> &mut [T] {
        // SAFETY: the caller's promise.
        if self.is_wanted() { unsafe { std::slice::from_raw_parts_mut(self.0, count) } } else { &mut [] }
    }
}

/// A pointer and a count. The pointer may be null only if the count is zero.
///
/// # Safety
/// The addon has passed the two together, and the result is used only during that call.
#[inline]
pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize) -> Result<&'a [T], Status> {
    if count == 0 {
        return Ok(&[]);
    }
    ensure(!first.is_null() && count <= i32::MAX as usize, Status::InvalidArgument)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// `NAPI_AUTO_LENGTH`: the text ends at its first zero.
pub(crate) const AUTO_LENGTH: usize = usize::MAX;

/// A `const char*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

impl Text {
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// `length` is the parameter that comes with it, if there is one.
    #[inline]
    pub(crate) fn bytes(&self, length: usize) -> Result<&[u8], Status> {
        if length != AUTO_LENGTH {
            // SAFETY: the addon has said that it is so long.
            return unsafe { items(self.0.cast(), length) };
        }
        ensure(!self.is_null(), Status::InvalidArgument)?;
        // SAFETY: the addon has said that a zero ends it.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    /// What is not UTF-8 becomes U+FFFD.
    #[inline]
    pub(crate) fn utf8(&self, length: usize) -> Result<std::borrow::Cow<'_, str>, Status> {
        let bytes = self.bytes(length)?;
        if bytes.is_ascii() {
            // SAFETY: ASCII is UTF-8.
            return Ok(unsafe { str::from_utf8_unchecked(bytes) }.into());
        }
        Ok(encoding_rs::UTF_8.decode_without_bom_handling(bytes).0)
    }
}

/// A `Box` that the addon keeps until it asks to delete it, such as a `napi_ref`.
#[repr(transparent)]
pub(crate) struct Owned<T>(*mut T);

impl<T> Owned<T> {
    pub(crate) fn new(value: T) -> Owned<T> {
        Owned(Box::into_raw(Box::new(value)))
    }

    /// The same pointer, for an addon that is given it twice. It deletes it once.
    pub(crate) fn alias(&self) -> Owned<T> {
        Owned(self.0)
    }

    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    #[inline]
    pub(crate) fn get(&self) -> Result<&T, Status> {
        // SAFETY: it came from `new`, and the addon has not deleted it.
        given(unsafe { self.0.as_ref() })
    }

    pub(crate) fn take(self) -> Result<Box<T>, Status> {
        ensure(!self.is_null(), Status::InvalidArgument)?;
        // SAFETY: as above, and the addon will not use it again.
        Ok(unsafe { Box::from_raw(self.0) })
    }
}

impl From<Text> for Data {
    fn from(text: Text) -> Data {
        Data(text.0.cast_mut().cast())
    }
}
