// Turns real Markdown into HTML, a page per heading, with marked, which is mostly regular expressions.
const marked = load('marked/lib/marked.umd.js');
const sources = [text('terser/README.md') + text('terser/CHANGELOG.md'), text('acorn/CHANGELOG.md') + text('handlebars/release-notes.md')];

function job(variant) {
  const pages = sources[variant].split(/^(?=#+ )/m);
  let html = '';
  for (let round = 0; round < 5; round++) html += pages.map(page => marked.parse(page)).join('');
  return html;
}
