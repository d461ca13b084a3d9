// Channels in a snapshot. Their ends are outside the heap, so each channel is emptied before saving, and made again afterwards.

const native = binding("ports");
const { beforeSaving } = require("internal/snapshot/state");
const { CLOSED, EMPTY } = require("internal/worker/link");

/** Every link that the building program has made. */
const made = [];

/** Its messages, each with the ports that it carries. Those become links too. */
function takeMessages(link) {
  const { portFor } = require("internal/worker/port");
  const messages = [];
  for (let attachments, value; (value = link.receive((attachments = []))) !== EMPTY && value !== CLOSED; ) {
    messages.push([value, attachments.filter((item) => item.isPort).map(portFor)]);
  }
  return messages;
}

function save() {
  const [byIdentity, records] = [new Map(), []];
  for (const link of made) {
    if (link.end === undefined) continue;
    const [own, peer] = native.identities(link.end);
    records.push({ link, peer, messages: takeMessages(link), next: undefined });
    byIdentity.set(own, records.at(-1));
  }
  for (const record of records) {
    record.peer = byIdentity.get(record.peer);
    record.link.end = undefined;
  }
  made.length = 0;
  return () => restore(records);
}

function restore(records) {
  const { Link } = require("internal/worker/link");
  const farEnds = new Map();
  for (const record of records) {
    const { link, peer } = record;
    if (link.end !== undefined) continue;
    const [end, farEnd] = native.createPair();
    link.end = end;
    if (peer === undefined) farEnds.set(record, new Link(farEnd, {}));
    else peer.link.end = farEnd;
  }
  for (const { link } of records) link.listen();
  // A port that a message carries was made after the one that the message waits at, and must get its own messages first.
  for (const record of records.toReversed()) {
    for (const [value, ports] of record.messages) (record.peer?.link ?? farEnds.get(record)).post(value, ports);
  }
}

function keepAcrossSnapshot(link) {
  if (made.push(link) === 1) beforeSaving(save);
}

module.exports = { keepAcrossSnapshot };
