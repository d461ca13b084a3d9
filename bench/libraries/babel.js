// Compiles a real JavaScript library down to ES5 with Babel.
const babel = load('@babel/standalone/babel.js');
const sources = [text('marked/lib/marked.esm.js'), text('js-yaml/dist/js-yaml.mjs')];

function job(variant) {
  return babel.transform(sources[variant], { presets: ['env'], sourceType: 'module' }).code;
}
