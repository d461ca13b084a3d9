use crate::stressed;
use glowplug::{ErrorKind, Options, Runtime, Serde};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Shape {
    Dot,
    Circle(f64),
    Line(i8, char),
    Box { id: u64, label: Option<String> },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Drawing {
    shapes: Vec<Shape>,
    layers: BTreeMap<u32, bool>,
    names: BTreeMap<String, ()>,
}

#[test]
fn data_goes_there_and_back_unchanged() {
    let drawing = Drawing {
        shapes: vec![
            Shape::Dot,
            Shape::Circle(f64::INFINITY),
            Shape::Line(-1, '€'),
            Shape::Box { id: u64::MAX, label: None },
        ],
        layers: [(7, true)].into(),
        names: [("__proto__".into(), ())].into(),
    };
    let (text, Serde(back)): (String, Serde<Drawing>) = stressed()
        .with(|cx| {
            let show = "(data) => [JSON.stringify(data, (_, v) => (typeof v === 'bigint' || v === Infinity ? `${typeof v} ${v}` : v)), data]";
            let show = cx.eval("show.js", show)?;
            cx.apply(show, (Serde(drawing.clone()),))
        })
        .unwrap();
    let shapes = r#"["Dot",{"Circle":"number Infinity"},{"Line":[-1,"€"]},{"Box":{"id":"bigint 18446744073709551615","label":null}}]"#;
    assert_eq!(text, format!(r#"{{"shapes":{shapes},"layers":{{"7":true}},"names":{{"__proto__":null}}}}"#));
    assert_eq!(back, drawing);
}

#[test]
fn what_would_lose_data_is_refused() {
    for (source, message) in [
        ("({ Line: [300, 'a'] })", "TypeError: invalid value: integer `300`, expected i8"),
        ("({ Line: [1.5, 'a'] })", "TypeError: invalid type: floating point `1.5`, expected i8"),
        ("({ Line: [1, 'a', 2] })", "TypeError: The array is too long"),
        ("({ Box: new Map() })", "TypeError: invalid type: Map"),
        ("({ Box: [].values() })", "TypeError: invalid type"),
        ("({ Line: new Proxy([1, 'a'], {}) })", "TypeError: invalid type: Proxy"),
        ("({ Circle: 1n })", "TypeError: Expected a number"),
        ("({ Box: { id: 2 ** 60 } })", "TypeError: invalid type: floating point"),
        ("({ Box: { get id() { throw 'thrown' } } })", "thrown"),
    ] {
        let error = stressed().eval::<Serde<Shape>>("bad.js", source).unwrap_err();
        assert!(error.message.starts_with(message), "{error}");
    }
}

#[test]
fn keys_are_read_exactly() {
    let Serde(found): Serde<BTreeMap<String, u32>> =
        stressed().eval("keys.js", r"({ '\ud800': 1, absent: undefined })").unwrap();
    assert_eq!(found, [("\u{fffd}".into(), 1)].into());
    assert!(stressed().eval::<Serde<BTreeMap<u32, u32>>>("keys.js", "({ 1: 1, '01': 2 })").is_err());
}

#[test]
fn endless_data_meets_a_limit() {
    for (source, kind) in [
        ("const cycle = {}; cycle.next = cycle", ErrorKind::StackLimit),
        ("let tree = []; for (let n = 0; n < 99; n++) tree = [tree, tree]", ErrorKind::HeapLimit),
    ] {
        let mut runtime = Runtime::new(Options { heap_limit: 4 << 20, ..Options::default() }).unwrap();
        assert_eq!(runtime.eval::<Serde<serde_json::Value>>("endless.js", source).unwrap_err().kind, kind);
    }
}

#[test]
fn large_items_count_at_their_own_size() {
    let mut runtime = Runtime::new(Options { heap_limit: 8 << 20, ..Options::default() }).unwrap();
    let mut copy = |source| runtime.eval::<Serde<Vec<Option<[u64; 32]>>>>("holes.js", source).map(|all| all.0.len());
    assert_eq!((copy("Array(1e5)").unwrap_err().kind, copy("Array(1e3)").unwrap()), (ErrorKind::HeapLimit, 1000));
}

#[test]
fn a_number_does_not_become_an_infinite_f32() {
    let mut runtime = stressed();
    assert!(runtime.eval::<f32>("large.js", "1e300").is_err());
    assert!(runtime.eval::<Serde<f32>>("large.js", "-1e300").is_err());
    assert_eq!(runtime.eval::<Vec<f32>>("fit.js", "[0.1, Infinity]").unwrap(), [0.1, f32::INFINITY]);
}

#[test]
fn a_key_that_is_written_can_be_read() {
    type Map = BTreeMap<Option<u128>, u8>;
    let round_trip =
        |map: Map| stressed().with(|cx| cx.to_value(Serde(map)).and_then(|map| cx.convert::<Serde<Map>>(map)));
    let map = Map::from([(Some(1 << 100), 1)]);
    assert_eq!(round_trip(map.clone()).unwrap(), Serde(map));
    assert!(round_trip([(None, 1)].into()).unwrap_err().message.starts_with("TypeError: A map's key must be"));
}

#[test]
fn an_error_says_where_in_the_value_it_is() {
    type Table = Serde<std::collections::BTreeMap<String, Vec<Shape>>>;
    for (source, ending) in [
        ("({ shapes: ['Dot', { Line: [300, 'a'] }] })", "expected i8, at shapes[1].Line[0]"),
        ("({ 'a b': [{ Circle: null }] })", r#"Expected a number, got null, at ["a b"][0].Circle"#),
    ] {
        let error = stressed().eval::<Table>("bad.js", source).unwrap_err();
        assert!(error.message.lines().next().unwrap().ends_with(ending), "{error}");
    }
}

#[test]
fn dates_convert() {
    use std::time::{Duration, SystemTime};
    let mut runtime = stressed();
    let Serde(texts): Serde<Vec<String>> = runtime.eval("a.js", "[new Date(0), { toJSON: () => 'own' }]").unwrap();
    assert_eq!(texts, ["1970-01-01T00:00:00.000Z", "own"]);
    let early = SystemTime::UNIX_EPOCH - Duration::from_micros(1500);
    let later = runtime.with(|cx| {
        let add = cx.eval("add.js", "(date) => new Date(date.getTime() + 12)")?;
        cx.apply::<SystemTime>(add, (early,))
    });
    assert_eq!(later.unwrap(), SystemTime::UNIX_EPOCH + Duration::from_millis(10));
    assert!(
        runtime.eval::<SystemTime>("bad.js", "new Date(NaN)").unwrap_err().message.contains("Expected a valid Date")
    );
}
