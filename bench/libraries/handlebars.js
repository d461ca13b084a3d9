// Compiles forty templates with Handlebars, and fills each with two hundred orders.
const handlebars = load('handlebars/dist/handlebars.js');
handlebars.registerHelper('money', cents => (cents / 100).toFixed(2));
handlebars.registerPartial('line', '<li class="{{#if @first}}first{{/if}}">{{name}} &times; {{count}}: {{money cents}}</li>');

function job(variant) {
  const orders = Array.from({ length: 200 }, (_, id) => ({
    id, paid: id % (3 + variant) === 0, customer: { name: `<${id}> & sons` },
    lines: Array.from({ length: id % 5 }, (_, count) => ({ name: 'part ' + count, count, cents: id * 37 + count })),
  }));
  return Array.from({ length: 40 }, (_, page) => handlebars.compile(`
    <h1>Page ${page + variant}</h1>
    {{#each orders}}<section id="o{{id}}">{{#with customer}}{{name}}{{/with}}{{#unless paid}} (due){{/unless}}
    <ul>{{#each lines}}{{> line}}{{else}}<li>none</li>{{/each}}</ul></section>{{/each}}`)({ orders })).join('');
}
