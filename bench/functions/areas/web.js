"use strict";
const { calls, drain, drainAsync, fill, pairs, records, text } = require("../inputs.js");

exports.fixed = () => {
  const [target, listener, href] = [new EventTarget(), () => {}, "https://example.com/a/b?c=d"];
  const [url, request] = [new URL(href), new Request(href)];
  target.addEventListener("a", listener);
  return {
    globalThis: calls("Event CustomEvent MessageEvent EventTarget AbortController", "new NAME('a')"),
    "Event.prototype": calls("composedPath preventDefault stopPropagation stopImmediatePropagation", "event.NAME()", { event: new Event("a") }),
    "EventTarget.prototype": {
      addEventListener: () => new EventTarget().addEventListener("a", listener),
      removeEventListener: () => (target.addEventListener("b", listener), target.removeEventListener("b", listener)),
      dispatchEvent: () => target.dispatchEvent(new Event("a")),
    },
    "AbortController.prototype": { abort: () => { const controller = new AbortController(); controller.signal.onabort = listener; controller.abort(); } },
    AbortSignal: { abort: () => AbortSignal.abort(), any: () => AbortSignal.any([new AbortController().signal]), timeout: () => AbortSignal.timeout(1) },
    "Performance.prototype": {
      ...calls("now toJSON getEntries getEntriesByName getEntriesByType", "performance.NAME('mark')"),
      mark: () => (performance.mark("a"), performance.clearMarks()),
      measure: () => (performance.measure("a"), performance.clearMeasures()),
    },
    "MessagePort.prototype": {
      postMessage: (i) => new Promise((resolve) => {
        const { port1, port2 } = new MessageChannel();
        port2.onmessage = () => resolve(port2.close());
        port1.postMessage({ i });
      }),
    },
    "URL.prototype": {
      ...calls("toString toJSON", "url.NAME()", { url }),
      ...calls("pathname search hash hostname", "(url.NAME = i & 1 ? 'a' : 'b')", { url }),
      searchParams: () => new URL(href).searchParams.get("c"),
    },
    "Request.prototype": { constructor: () => new Request(href, { headers: { accept: "a" } }), clone: () => request.clone() },
    Response: { error: () => Response.error(), redirect: () => Response.redirect(href) },
  };
};

exports.sized = (n) => {
  const [entries, s, data, href] = [pairs(n / 10 + 3), text(n), records(n / 10), `https://example.com${fill("/src/a.b", n)}?a=b#c`];
  const [json, blob, query] = [JSON.stringify(data), new Blob([s]), String(new URLSearchParams(entries))];
  const appended = (list) => (entries.forEach(([name, value]) => list.append(name, value)), list);
  const listCases = (List, list = appended(new List())) => ({
    append: () => appended(new List()),
    ...calls("get has", "list.NAME('key2')", { list }),
    ...calls("keys values entries", "drain(list.NAME())", { list, drain }),
    set: () => list.set("key2", "a"),
    delete: () => (list.append("other", "a"), list.delete("other")),
    forEach: () => list.forEach((x) => x),
  });
  const [headers, params, form] = [new Headers(entries), new URLSearchParams(entries), appended(new FormData())];
  const readers = "arrayBuffer blob bytes json text";
  return {
    URL: calls("canParse parse", "URL.NAME(href)", { href }),
    "URL.prototype": {
      constructor: () => new URL(href),
      "constructor with a base": () => new URL("../c d", href),
      "searchParams appended to": () => { const url = new URL("https://example.com"); appended(url.searchParams); return url.href; },
    },
    "URLSearchParams.prototype": {
      ...listCases(URLSearchParams),
      constructor: () => new URLSearchParams(query).size,
      getAll: () => params.getAll("key2"),
      sort: () => new URLSearchParams(entries).sort(),
      toString: () => params.toString(),
    },
    "Headers.prototype": { ...listCases(Headers), constructor: () => new Headers(entries), getSetCookie: () => headers.getSetCookie() },
    "FormData.prototype": { ...listCases(FormData), getAll: () => form.getAll("key2") },
    "Blob.prototype": {
      constructor: () => new Blob([s]),
      ...calls("arrayBuffer bytes slice text", "blob.NAME()", { blob }),
      stream: () => drainAsync(blob.stream()),
    },
    globalThis: { File: () => new File([s], "a.txt") },
    Response: { json: () => Response.json(data) },
    "Response.prototype": {
      constructor: () => new Response(s),
      ...calls(readers, "new Response(json).NAME()", { json }),
      body: () => drainAsync(new Response(s).body),
      clone: () => new Response(s).clone().text(),
      formData: () => new Response(form).formData(),
    },
    "Request.prototype": calls(readers, "new Request('https://example.com', { method: 'POST', body: json }).NAME()", { json }),
  };
};
