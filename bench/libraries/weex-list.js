// Opens a 600-row Vue list three times in the Weex mobile framework, against a native side that records its calls.
/* global registerModules, registerComponents, createInstance, getRoot, destroyInstance, Vue */
const calls = [];
globalThis.WXEnvironment = { platform: 'android', osVersion: '7', weexVersion: '0.15', deviceWidth: 750, deviceHeight: 1334, scale: 2, logLevel: 'off' };
globalThis.nativeLog = () => {};
globalThis.callNative = (id, tasks) => calls.push(JSON.stringify(tasks));
globalThis.console = {};
globalThis.process = { env: { NODE_ENV: 'production' } };
load('weex-js-framework/index.min.js');
registerModules({ timer: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
registerComponents([{ type: 'list' }, { type: 'cell', append: 'tree' }, { type: 'div' }, { type: 'text' }, { type: 'image' }]);

function page(variant) {
  const rows = Array.from({ length: 600 }, (_, id) => ({ id, title: 'Item ' + (id * (7 + variant)) % 997, price: id * 1.25, sale: id % (3 + variant) === 0 }));
  const row = {
    props: ['item'],
    computed: { label: function () { return this.item.price.toFixed(2) + (this.item.sale ? ' (sale)' : ''); } },
    render: function (h) {
      return h('div', { style: { flexDirection: 'row', padding: 8 }, on: { click: function () {} } }, [
        h('image', { attrs: { src: 'thumb/' + this.item.id + '.png' }, style: { width: 80, height: 80 } }),
        h('text', { style: { color: this.item.sale ? '#c00' : '#222' } }, [this.item.title]),
        h('text', [this.label]),
      ]);
    },
  };
  return new Vue({
    el: 'body',
    data: { rows },
    render: function (h) { return h('list', this.rows.map(item => h('cell', { key: item.id }, [h(row, { props: { item } })]))); },
  });
}

function render(id, variant) {
  createInstance(id, `// { "framework": "Vue" }\n(${page})(${variant})`, {}, {});
  const tree = JSON.stringify(getRoot(id), (key, value) => (key === 'ref' ? undefined : value));
  destroyInstance(id);
  return tree;
}

function job(variant) {
  calls.length = 0;
  const trees = ['1', '2', '3'].map(id => render(variant + id, variant));
  return calls.length + trees.join('');
}
