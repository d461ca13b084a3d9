// Turns real Markdown into HTML with markdown-it, which scans by character codes.
const markdown = load('markdown-it/dist/markdown-it.js')({ linkify: true, typographer: true });
const sources = [text('terser/README.md') + text('terser/CHANGELOG.md'), text('acorn/CHANGELOG.md') + text('handlebars/release-notes.md')];

function job(variant) {
  return Array.from({ length: 5 }, () => markdown.render(sources[variant])).join('');
}
