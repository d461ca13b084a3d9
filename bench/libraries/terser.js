// Compresses and mangles a real JavaScript library with Terser.
const terser = load('terser/dist/bundle.min.js', { '@jridgewell/source-map': {} });
const sources = [text('marked/lib/marked.esm.js'), text('js-yaml/dist/js-yaml.mjs')];

function job(variant) {
  return terser.minify_sync(sources[variant], { module: true, compress: { passes: 2 } }).code;
}
