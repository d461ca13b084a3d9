// The global `navigator`.

class Navigator {
  get hardwareConcurrency() {
    return binding("os").parallelism();
  }

  get language() {
    return new Intl.Collator().resolvedOptions().locale;
  }

  get languages() {
    return Object.freeze([this.language]);
  }

  get locks() {
    return require("internal/worker/locks").locks;
  }

  get platform() {
    return process.platform === "darwin" ? "MacIntel" : `${require("os").type()} ${require("os").machine()}`;
  }

  /** Packages test this to learn that Node's modules are there. */
  get userAgent() {
    return `Node.js/${parseInt(process.versions.node)}`;
  }
}

module.exports = { navigator: new Navigator() };
