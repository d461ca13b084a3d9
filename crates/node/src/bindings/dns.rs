//! The system's resolver, and the wire format of DNS. `lib/internal/dns` asks the name servers.

use super::tasks::{Bytes, Lane, Plan, spawn};
use dns_lookup::{AddrInfoHints, LookupError, LookupErrorKind};
use glowplug::{Context, Result, Value};
use hickory_proto::op::{Header, Message, MessageType, OpCode, Query};
use hickory_proto::rr::{Name, RData, Record};
use hickory_proto::serialize::binary::{BinDecodable, BinDecoder};
use std::net::{IpAddr, SocketAddr};

glowplug::bindings! {
    pub(super) static TABLE = {
        // A task, which gives the name of any error, and the addresses. The family is 4, 6, or 0 for both.
        "lookUp" => |cx, host: String, family: u8, flags: i32| spawn(cx, Plan::on(Lane::LookUp), move || split(look_up(&host, family, flags)))?,
        // A task, which gives the name of any error, and the names of the host and the service.
        "lookUpService" => |cx, host: String, port: u16| {
            let address = SocketAddr::new(host.parse::<IpAddr>().map_err(|_| cx.type_error("Expected an IP address"))?, port);
            spawn(cx, Plan::on(Lane::LookUp), move || split(dns_lookup::getnameinfo(&address, libc::NI_NAMEREQD)))?
        },
        // It gives nothing if the name cannot be put in a query.
        "encodeQuery" => |cx, id: u16, labels: Vec<String>, kind: u16| encode_query(id, &labels, kind),
        // Gives the response code, whether it is truncated, and the answers, which are missing if they are malformed. It gives nothing
        // if the bytes are no response to that query.
        "decodeResponse" => |cx, query: Value, response: Value| {
            let query = cx.read_bytes(query, ..)?.into_owned();
            let decoded = decode_response(&query, &cx.read_bytes(response, ..)?);
            match decoded {
                Some((Header { metadata, .. }, answers)) => {
                    let describe_all = |records: Vec<Record>| records.iter().map(|record| describe(cx, record)).collect::<Result<Vec<_>>>();
                    Some((u16::from(metadata.response_code), metadata.truncation, answers.map(describe_all).transpose()?))
                }
                None => None,
            }
        },
    };
}

fn look_up(host: &str, family: u8, flags: i32) -> std::result::Result<Vec<String>, LookupError> {
    let address = match family {
        4 => libc::AF_INET,
        6 => libc::AF_INET6,
        _ => libc::AF_UNSPEC,
    };
    let hints = AddrInfoHints { flags, address, socktype: libc::SOCK_STREAM, protocol: 0 };
    Ok(dns_lookup::getaddrinfo(Some(host), None, Some(hints))?
        .flatten()
        .map(|found| found.sockaddr.ip().to_string())
        .collect())
}

fn split<T>(outcome: std::result::Result<T, LookupError>) -> (Option<&'static str>, Option<T>) {
    let name = outcome.as_ref().err().map(|error| match error.kind() {
        LookupErrorKind::Again => "EAI_AGAIN",
        LookupErrorKind::NoName => "EAI_NONAME",
        LookupErrorKind::NoData => "EAI_NODATA",
        // Only glibc has this one, for a name whose addresses are all of the other family.
        LookupErrorKind::Unknown => "EAI_NODATA",
        _ => "EAI_FAIL",
    });
    (name, outcome.ok())
}

fn encode_query(id: u16, labels: &[String], kind: u16) -> Option<Bytes> {
    let mut message = Message::new(id, MessageType::Query, OpCode::Query);
    message.metadata.recursion_desired = true;
    message.add_query(Query::query(Name::from_labels(labels.iter().map(String::as_bytes)).ok()?, kind.into()));
    message.to_vec().ok().map(Bytes)
}

fn read_question(decoder: &mut BinDecoder) -> Option<(Header, Query)> {
    let header = Header::read(decoder).ok().filter(|header| header.counts.queries == 1)?;
    Some((header, Query::read(decoder).ok()?))
}

/// The sections after the answers are not read, so a fault in them does no harm.
fn decode_response(query: &[u8], response: &[u8]) -> Option<(Header, Option<Vec<Record>>)> {
    let mut decoder = BinDecoder::new(response);
    let ((sent, asked), (header, question)) =
        (read_question(&mut BinDecoder::new(query))?, read_question(&mut decoder)?);
    let is_response = header.metadata.message_type == MessageType::Response
        && header.metadata.id == sent.metadata.id
        && question == asked;
    is_response.then(|| (header, (0..header.counts.answers).map(|_| Record::read(&mut decoder).ok()).collect()))
}

/// With no dot at the end. The escapes are those of RFC 1035's section 5.1, in decimal; `Name::to_ascii` has octal ones.
fn name_text(name: &Name) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'$' | b'(' | b')' | b'.' | b';' | b'@' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03}"),
    };
    name.iter().map(|label| label.iter().map(escape).collect()).collect::<Vec<String>>().join(".")
}

/// Each byte is one character, as in Node.
fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// A record's type, its time to live, and its fields in the order of the wire.
fn describe<'s>(cx: &mut Context<'s>, record: &Record) -> Result<'s, (u16, u32, Value<'s>)> {
    let fields = match &record.data {
        RData::A(address) => cx.to_value(vec![address.0.to_string()]),
        RData::AAAA(address) => cx.to_value(vec![address.0.to_string()]),
        RData::CNAME(name) => cx.to_value(vec![name_text(&name.0)]),
        RData::NS(name) => cx.to_value(vec![name_text(&name.0)]),
        RData::PTR(name) => cx.to_value(vec![name_text(&name.0)]),
        RData::CAA(caa) => cx.to_value((caa.flags(), &*caa.tag, latin1(&caa.value))),
        RData::MX(mx) => cx.to_value((mx.preference, name_text(&mx.exchange))),
        RData::NAPTR(naptr) => {
            let texts = Vec::from([&naptr.flags, &naptr.services, &naptr.regexp].map(|text| latin1(text)));
            cx.to_value((naptr.order, naptr.preference, texts, name_text(&naptr.replacement)))
        }
        RData::SOA(soa) => cx.to_value((
            name_text(&soa.mname),
            name_text(&soa.rname),
            soa.serial,
            (soa.refresh, soa.retry, soa.expire),
            soa.minimum,
        )),
        RData::SRV(srv) => cx.to_value((srv.priority, srv.weight, srv.port, name_text(&srv.target))),
        RData::TLSA(tlsa) => cx.to_value((
            u8::from(tlsa.cert_usage),
            u8::from(tlsa.selector),
            u8::from(tlsa.matching),
            Bytes(tlsa.cert_data.clone()),
        )),
        RData::TXT(txt) => cx.to_value(txt.txt_data.iter().map(|text| latin1(text)).collect::<Vec<_>>()),
        _ => Ok(Value::UNDEFINED),
    };
    Ok((record.record_type().into(), record.ttl, fields?))
}
