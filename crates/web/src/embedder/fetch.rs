//! The network behind an embedder's `fetch`.

use super::ENTRY_POINTS;
use futures_util::future::{AbortHandle, BoxFuture, abortable};
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, Stream, StreamExt};
use glowplug::{Context, IntoValue, Result, Runtime, Value};

/// Its text becomes the `cause` of the script's `TypeError`.
pub type FetchError = Box<dyn std::error::Error + Send + Sync>;

/// One request, to an `http:` or `https:` URL. Each step of a redirect is a request of its own.
#[derive(Debug)]
#[non_exhaustive]
pub struct FetchRequest {
    pub method: String,
    pub url: String,
    /// A value's characters are all below U+0100, and each stands for a byte. `Host` and `Content-Length` are left to the host.
    pub headers: Vec<(String, String)>,
    /// All of it, even if the script gave a stream.
    pub body: Option<Vec<u8>>,
}

/// A response as it came: `fetch` itself follows a redirect, and undoes a `Content-Encoding`.
#[derive(Default)]
pub struct FetchResponse {
    pub status: u16,
    pub status_text: String,
    pub headers: Vec<(String, String)>,
    pub body: FetchBody,
}

/// A response's bytes. Make one from a `Vec<u8>` or a `String`, or with [`FetchBody::from_stream`].
pub struct FetchBody(BoxStream<'static, std::result::Result<Vec<u8>, FetchError>>);

impl FetchBody {
    /// The stream is polled only as fast as the script reads, and is dropped if the script cancels.
    pub fn from_stream(
        chunks: impl Stream<Item = std::result::Result<Vec<u8>, FetchError>> + Send + 'static,
    ) -> FetchBody {
        FetchBody(chunks.boxed())
    }
}

impl Default for FetchBody {
    fn default() -> FetchBody {
        FetchBody::from_stream(stream::empty())
    }
}

impl<T: Into<Vec<u8>>> From<T> for FetchBody {
    fn from(bytes: T) -> FetchBody {
        FetchBody::from_stream(stream::iter([Ok(bytes.into())]))
    }
}

type Fetcher =
    Box<dyn FnMut(FetchRequest) -> BoxFuture<'static, std::result::Result<FetchResponse, FetchError>> + Send>;

#[derive(Default)]
struct Network(Option<Fetcher>);

/// Gives the scripts of a [`runtime`](crate::runtime) the global `fetch`. `send` sees every request that would reach the
/// network, so it is also the place to refuse one. Its future is dropped if the script aborts.
///
/// ```
/// use glowplug_web::FetchResponse;
///
/// let mut runtime = glowplug_web::runtime(Default::default(), &[])?;
/// glowplug_web::supply_fetch(&mut runtime, |request| async move {
///     match request.url.strip_prefix("https://greeter.test/") {
///         Some(name) => Ok(FetchResponse { status: 200, body: format!("Hello, {name}").into(), ..Default::default() }),
///         None => Err("that host is not allowed".into()),
///     }
/// })?;
/// let work = runtime.settle::<String>(|cx| cx.eval("main.js", "fetch('https://greeter.test/Ada').then((it) => it.text())"));
/// assert_eq!(pollster::block_on(work)?, "Hello, Ada");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn supply_fetch<F>(
    runtime: &mut Runtime,
    mut send: impl FnMut(FetchRequest) -> F + Send + 'static,
) -> std::result::Result<(), glowplug::Error>
where
    F: Future<Output = std::result::Result<FetchResponse, FetchError>> + Send + 'static,
{
    runtime.with(|cx| {
        let entry_points = cx.stashed(ENTRY_POINTS)?;
        if !entry_points.is_object() {
            return Err(cx.type_error("`supply_fetch` needs a runtime from `glowplug_web::runtime`"));
        }
        *cx.state() = Network(Some(Box::new(move |request| send(request).boxed())));
        cx.invoke(entry_points, "defineFetch", ())
    })
}

/// An `ArrayBuffer` to be.
struct Chunk(Vec<u8>);

impl<'s> IntoValue<'s> for Chunk {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.array_buffer(&self.0)
    }
}

impl<'s> IntoValue<'s> for FetchBody {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.wrap("the body of a response from `fetch`", Some(self))
    }
}

fn take_body<'s>(cx: &mut Context<'s>, holder: Value<'s>) -> Result<'s, FetchBody> {
    cx.with_wrapped(holder, |_, body: &mut Option<FetchBody>| Ok(body.take().unwrap_or_default()))
}

/// Gives a promise of the future's output, and what `abort` takes.
fn start<'s, T: for<'c> IntoValue<'c> + Send + 'static>(
    cx: &mut Context<'s>,
    future: impl Future<Output = T> + Send + 'static,
) -> Result<'s, (Value<'s>, Value<'s>)> {
    let (future, handle) = abortable(future);
    Ok((cx.promise(future)?, cx.wrap("a `fetch` that is under way", handle)?))
}

glowplug::bindings! {
    pub(super) static TABLE = {
        // The promise gives the status, its text, the headers, and the body for `read`.
        "send" => |cx, method: String, url: String, headers: Vec<(String, String)>, body: Option<Value>| {
            let body = body.map(|body| cx.read_bytes(body, ..).map(Vec::from)).transpose()?;
            let sent = cx.state::<Network>().0.as_mut().map(|send| send(FetchRequest { method, url, headers, body }));
            let sent = sent.ok_or_else(|| cx.type_error("The host has not supplied `fetch` since this snapshot was restored"))?;
            start(cx, async { sent.await.map(|it| (it.status, it.status_text, it.headers, it.body)) })?
        },
        // The promise gives a chunk and the rest of the body, or nothing at the end.
        "read" => |cx, body: Value| {
            let mut body = take_body(cx, body)?;
            start(cx, async move { body.0.next().await.transpose().map(|chunk| chunk.map(|chunk| (Chunk(chunk), body))) })?
        },
        "abort" => |cx, step: Value| cx.with_wrapped(step, |_, handle: &mut AbortHandle| {
            AbortHandle::abort(handle);
            Ok(())
        })?,
        "discard" => |cx, body: Value| drop(take_body(cx, body)?),
    };
}
