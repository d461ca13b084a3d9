// Parses about half a megabyte of real JavaScript with Acorn and serializes the tree.
const acorn = load('acorn/dist/acorn.js');
const sources = [text('lodash/lodash.js'), text('react-dom/umd/react-dom-server.browser.development.js')];

function job(variant) {
  return JSON.stringify(acorn.parse(sources[variant], { ecmaVersion: 'latest', locations: true }));
}
