// Writes 3,000 records as YAML with js-yaml, and reads them back.
const yaml = load('js-yaml/dist/js-yaml.js');

function job(variant) {
  const services = Array.from({ length: 3000 }, (_, id) => ({
    name: 'service-' + id * (3 + variant), replicas: id % 9, public: id % 2 === 0, ports: [80, 8000 + id],
    env: { REGION: 'zone: ' + id % 5, LIMIT: id / 8 }, notes: `Owned by team ${id % 13}.\nRestart with care.\n`,
  }));
  const written = yaml.dump({ services });
  return written + JSON.stringify(yaml.load(written));
}
