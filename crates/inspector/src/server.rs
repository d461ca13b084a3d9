//! The protocol's HTTP and WebSocket server. Its threads only pass messages on: the runtime's own thread answers them.

use serde_json::json;
use std::io::{self, Read, Write};
use std::net::{IpAddr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

const MAX_HEAD_SIZE: usize = 16 << 10;
const MAX_MESSAGE_SIZE: usize = 16 << 20;
const MAX_CONNECTIONS: usize = 128;
/// How many of a connection's messages may wait for the runtime.
const QUEUE_LENGTH: usize = 16;
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// A client that takes nothing for this long is dropped.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);

/// Each has the number of its connection.
pub(crate) enum Event {
    Connected(u64, Box<Client>),
    Message(u64, String, PlaceInQueue),
    Disconnected(u64),
}

/// A connection has only so many. While they are all taken, its further messages stay in its socket.
pub(crate) struct PlaceInQueue(SyncSender<()>);

impl Drop for PlaceInQueue {
    fn drop(&mut self) {
        let _ = self.0.try_send(());
    }
}

/// It says whether anything is still there to take events.
type Listener = Box<dyn Fn(Event) -> bool + Send + Sync>;

/// Reads from the socket. Writes go to a thread, so that each arrives whole and none keeps the program waiting.
struct Link {
    socket: Arc<TcpStream>,
    output: Sender<Vec<u8>>,
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.socket).read(buffer)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.send(bytes.into()).map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Dropping it closes the connection, once all that was sent has gone.
pub(crate) struct Client(WebSocket<Link>);

impl Client {
    /// If the client has gone, its reader says so.
    pub(crate) fn send(&mut self, message: String) {
        let _ = self.0.send(Message::text(message));
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.0.close(None);
        let _ = self.0.get_ref().socket.shutdown(Shutdown::Read);
    }
}

/// What `/json` says of the program.
pub struct Target {
    pub title: String,
    pub url: String,
    pub product: String,
}

struct Shared {
    id: String,
    target: Target,
    tell: Listener,
    connection_count: AtomicU64,
    is_closed: AtomicBool,
}

pub(crate) struct Server {
    shared: Arc<Shared>,
    address: SocketAddr,
    acceptor: Option<thread::JoinHandle<()>>,
}

impl Server {
    pub(crate) fn start(host: &str, port: u16, target: Target, tell: Listener) -> io::Result<Server> {
        let listener = TcpListener::bind((host, port))?;
        let (id, address) = (uuid::Uuid::new_v4().to_string(), listener.local_addr()?);
        let shared = Arc::new(Shared {
            id,
            target,
            tell,
            connection_count: AtomicU64::new(0),
            is_closed: AtomicBool::new(false),
        });
        let for_thread = Arc::downgrade(&shared);
        let acceptor = thread::Builder::new().name("inspector".into()).spawn(move || accept(&listener, &for_thread))?;
        Ok(Server { shared, address, acceptor: Some(acceptor) })
    }

    pub(crate) fn url(&self) -> String {
        format!("ws://{}/{}", self.address, self.shared.id)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, SeqCst);
        // A connection of its own is the portable way to end the wait for one.
        if TcpStream::connect_timeout(&self.address, Duration::from_secs(1)).is_ok() {
            self.acceptor.take().map(thread::JoinHandle::join);
        }
    }
}

fn accept(listener: &TcpListener, shared: &Weak<Shared>) {
    for socket in listener.incoming() {
        let Some(shared) = shared.upgrade().filter(|shared| !shared.is_closed.load(SeqCst)) else { return };
        match socket {
            Ok(socket) if Arc::strong_count(&shared) <= MAX_CONNECTIONS => {
                _ = thread::Builder::new().spawn(move || serve(socket, &shared))
            }
            Ok(_) => {}
            // The process may have run out of descriptors.
            Err(_) => thread::sleep(Duration::from_millis(50)),
        }
    }
}

/// A name that DNS resolves could be a web page's, which has since been pointed at this machine.
fn is_local_name(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let address = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name);
    name.eq_ignore_ascii_case("localhost") || address.parse::<IpAddr>().is_ok_and(|address| !address.is_unspecified())
}

struct Request {
    path: String,
    host: String,
    websocket_key: Option<Vec<u8>>,
    /// What came after the head.
    rest: Vec<u8>,
}

fn read_request(mut socket: &TcpStream, start: Instant) -> Option<Request> {
    let (mut bytes, mut len) = (vec![0; MAX_HEAD_SIZE], 0);
    loop {
        socket.set_read_timeout(Some(HEAD_TIMEOUT.checked_sub(start.elapsed())?)).ok()?;
        len += socket.read(&mut bytes[len..]).ok().filter(|&count| count > 0)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(head) = request.parse(&bytes[..len]).ok()? else { continue };
        let header = |name: &str| {
            request
                .headers
                .iter()
                .find(|header| header.name.eq_ignore_ascii_case(name))
                .map(|header| header.value.to_vec())
        };
        let host = String::from_utf8(header("host")?)
            .ok()
            .filter(|host| is_local_name(host) && request.method == Some("GET"))?;
        let path = request.path?.split('?').next()?.trim_end_matches('/').into();
        return Some(Request { path, host, websocket_key: header("sec-websocket-key"), rest: bytes[head..len].into() });
    }
}

fn document(request: &Request, Shared { id, target, .. }: &Shared) -> Option<String> {
    let address = format!("{}/{id}", request.host);
    let frontend =
        |page: &str| format!("devtools://devtools/bundled/{page}.html?experiments=true&v8only=true&ws={address}");
    let list = || {
        json!([{
            "description": "node.js instance",
            "devtoolsFrontendUrl": frontend("js_app"),
            "devtoolsFrontendUrlCompat": frontend("inspector"),
            "id": id,
            "title": target.title,
            "type": "node",
            "url": target.url,
            "webSocketDebuggerUrl": format!("ws://{address}"),
        }])
    };
    match &*request.path {
        "/json" | "/json/list" => Some(list().to_string()),
        "/json/version" => Some(json!({ "Browser": target.product, "Protocol-Version": "1.1" }).to_string()),
        "/json/protocol" => Some(crate::protocol::description().to_string()),
        _ => None,
    }
}

fn respond(mut socket: &TcpStream, json: Option<String>) -> io::Result<()> {
    let (status, kind) =
        if json.is_some() { ("200 OK", "application/json") } else { ("400 Bad Request", "text/plain") };
    let body = json.unwrap_or_else(|| "WebSockets request was expected\r\n".into());
    let head = format!(
        "HTTP/1.0 {status}\r\nContent-Type: {kind}; charset=UTF-8\r\nCache-Control: no-cache\r\nContent-Length: {}",
        body.len()
    );
    socket.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}

fn serve(socket: TcpStream, shared: &Shared) -> io::Result<()> {
    socket.set_write_timeout(Some(WRITE_TIMEOUT))?;
    let start = Instant::now();
    // One that only asks whether the port is open may never read an answer.
    socket.set_read_timeout(Some(HEAD_TIMEOUT))?;
    if socket.peek(&mut [0]).is_ok_and(|count| count == 0) {
        return Ok(());
    }
    let Some(request) = read_request(&socket, start) else { return respond(&socket, None) };
    let Some(key) = request.websocket_key.as_ref().filter(|_| request.path.strip_prefix('/') == Some(&shared.id))
    else {
        return respond(&socket, document(&request, shared));
    };
    socket.set_read_timeout(None)?;
    socket.set_nodelay(true)?;
    let (socket, (output, pending)) = (Arc::new(socket), mpsc::channel::<Vec<u8>>());
    let writing = Arc::clone(&socket);
    thread::Builder::new().spawn(move || {
        let _ = pending.iter().try_for_each(|bytes| (&*writing).write_all(&bytes));
        writing.shutdown(Shutdown::Both)
    })?;
    let link = || Link { socket: Arc::clone(&socket), output: output.clone() };
    let accept = tungstenite::handshake::derive_accept_key(key);
    write!(
        link(),
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
    )?;
    let limits =
        WebSocketConfig::default().max_message_size(Some(MAX_MESSAGE_SIZE)).max_frame_size(Some(MAX_MESSAGE_SIZE));
    let mut reader = WebSocket::from_partially_read(link(), request.rest, Role::Server, Some(limits));

    let (tell, (free_place, free_places)) = (&shared.tell, mpsc::sync_channel(QUEUE_LENGTH));
    (0..QUEUE_LENGTH).for_each(|_| drop(PlaceInQueue(free_place.clone())));
    let number = shared.connection_count.fetch_add(1, SeqCst);
    let mut is_open =
        tell(Event::Connected(number, Box::new(Client(WebSocket::from_raw_socket(link(), Role::Server, None)))));
    while is_open {
        is_open = match reader.read() {
            Ok(Message::Text(text)) => {
                free_places.recv().is_ok()
                    && tell(Event::Message(number, text.as_str().into(), PlaceInQueue(free_place.clone())))
            }
            Ok(Message::Binary(_)) | Err(_) => false,
            Ok(_) => true,
        };
    }
    tell(Event::Disconnected(number));
    Ok(())
}
