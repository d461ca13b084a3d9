// Compresses about half a megabyte of text at three levels with pako, and expands it again.
const pako = load('pako/dist/pako.js');
const sources = [text('lodash/lodash.js'), text('react-dom/umd/react-dom-server.browser.development.js')];

function job(variant) {
  const bytes = Uint8Array.from(sources[variant], character => character.charCodeAt(0));
  return [1, 6, 9].map(level => {
    const packed = pako.deflate(bytes, { level });
    return `${packed.length} ${pako.inflate(packed).length}`;
  }).join();
}
