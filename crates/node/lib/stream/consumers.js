// <https://nodejs.org/api/webstreams.html#utility-consumers>

const { Blob } = require("internal/buffer/blob");
const { Buffer } = require("internal/buffer/buffer");
const { TextDecoder } = require("internal/util/text");

const blob = async (stream) => new Blob(await Array.fromAsync(stream));
const arrayBuffer = async (stream) => (await blob(stream)).arrayBuffer();
const bytes = async (stream) => (await blob(stream)).bytes();
const buffer = async (stream) => Buffer.from(await arrayBuffer(stream));
const json = async (stream) => JSON.parse(await text(stream));

async function text(stream) {
  const decoder = new TextDecoder();
  let all = "";
  for await (const chunk of stream) all += typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
  return all + decoder.decode();
}

module.exports = { arrayBuffer, blob, buffer, bytes, json, text };
