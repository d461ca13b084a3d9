// `poll_oneoff`: waiting until a descriptor is ready or a clock's time has come.

const native = binding("handle");
const { now } = binding("process");
const fs = require("fs");
const { check } = require("internal/errors");
const { pauseSync } = require("internal/fs/forms");
const { waitUntilReady } = require("internal/handle");
const { FILE_TYPE, attempt, fail } = require("internal/wasi/abi");
const { clock } = require("internal/wasi/clocks");

const [SUBSCRIPTION_SIZE, EVENT_SIZE] = [48, 32];
/** Where a subscription has its fields. `subject` is the number of a clock or a descriptor. */
const FIELD = { tag: 0, type: 8, subject: 16, time: 24, clockFlags: 40 };
const [CLOCK, READING, WRITING] = [0, 1, 2];
const IS_ABSOLUTE = 1;
const HAS_HUNG_UP = 1;
const FROM_HERE = 1;
/** The system's wait cannot be interrupted, so it pauses after this many milliseconds to let a worker be terminated. */
const LONGEST_WAIT = 100;

/**
 * @typedef {object} Subscription
 * @property {bigint} tag The program's own, which its event repeats.
 * @property {number} type
 * @property {number} error If it is not zero, the event comes at once.
 * @property {number} deadline For a clock, by `now`.
 * @property {import("./descriptors").Descriptor} [descriptor]
 */

/** @returns {Subscription} */
function readSubscription(bytes, descriptors, start) {
  const [type, subject] = [bytes[FIELD.type], bytes.readUInt32LE(FIELD.subject)];
  if (type > WRITING) fail("EINVAL");
  const subscription = { tag: bytes.readBigUInt64LE(FIELD.tag), type, deadline: Infinity };
  subscription.error = attempt(() => {
    if (type !== CLOCK) return void (subscription.descriptor = descriptors.get(subject, "poll_fd_readwrite"));
    const [read] = clock(subject);
    const time = bytes.readBigUInt64LE(FIELD.time);
    subscription.deadline = bytes[FIELD.clockFlags] & IS_ABSOLUTE ? Number(time - read()) / 1e6 + now() : Number(time) / 1e6 + start;
    return undefined;
  });
  return subscription;
}

const bytesLeftInFile = (fd) => Math.max(fs.fstatSync(fd).size - check(binding("fs").seek(fd, 0, FROM_HERE), "lseek"), 0);

/** Gives the event's error, count of bytes and flags, or `undefined` if there is no event yet. */
function outcomeOf({ type, error, deadline, descriptor }) {
  if (error !== 0 || type === CLOCK) return error !== 0 || deadline <= now() ? [error, 0, 0] : undefined;
  let outcome;
  const failure = attempt(() => {
    const [hasHungUp, waiting] = check(native.readiness(descriptor.fd, type === WRITING), "poll") ?? [];
    if (hasHungUp === undefined) return;
    // The system's count has only 32 bits, which is too few for a file.
    const readable = descriptor.type === FILE_TYPE.file ? bytesLeftInFile(descriptor.fd) : waiting;
    outcome = [0, type === READING ? readable : 0, hasHungUp ? HAS_HUNG_UP : 0];
  });
  return failure === 0 ? outcome : [failure, 0, 0];
}

/** It may return before there is an event. */
function wait(subscriptions) {
  const deadline = subscriptions.reduce((soonest, other) => Math.min(soonest, other.deadline), Infinity);
  const hostsFor = (wanted) => [...new Set(subscriptions.filter(({ type }) => type === wanted).map(({ descriptor }) => descriptor.fd))];
  if (subscriptions.every(({ type }) => type === CLOCK)) pauseSync(deadline - now());
  else check(waitUntilReady(hostsFor(READING), hostsFor(WRITING), Math.min(deadline, now() + LONGEST_WAIT)), "poll");
}

/** @param {import("./descriptors").Descriptors} descriptors */
function poll(descriptors, memory, input, output, count, result) {
  if (count === 0) fail("EINVAL");
  const [bytes, start] = [memory.bytes(input, SUBSCRIPTION_SIZE * count), now()];
  const subscriptions = Array.from({ length: count }, (_, index) => readSubscription(bytes.subarray(SUBSCRIPTION_SIZE * index), descriptors, start));
  let eventCount = 0;
  while (eventCount === 0) {
    for (const subscription of subscriptions) {
      const [error, size, flags] = outcomeOf(subscription) ?? [];
      if (error !== undefined) memory.setLongs(output + EVENT_SIZE * eventCount++, subscription.tag, error | (subscription.type << 16), size, flags);
    }
    if (eventCount === 0) wait(subscriptions);
  }
  memory.setWord(result, eventCount);
}

module.exports = { poll };
